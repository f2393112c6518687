#include "vms/baseline/holes.h"

namespace vms {

Result<Range> find_hole_locked(Bucket& bucket, Range area, u64 size, u64 alignment) {
    probe(Probe::hole_search, size);
    VirtAddr start = area.start;
    const Node* vma = bucket.vmas.tree().first();
    for (;;) {
        for (; vma != nullptr; vma = RbTree::next(*vma)) {
            const u64 gap = vma->start.get() > start ? vma->start.get() - start : 0;
            probe(Probe::hole_try, vma, gap, size);
            if (gap >= size) break;
            start = std::max(start, vma->end().rounded_up(alignment));
        }
        if (start > area.end || size > area.end - start) return fail(Error::enomem);

        const std::optional<Range> taken = bucket.taken.first_overlapping(Range::of(start, size));
        if (!taken) return Range::of(start, size);
        start = taken->end.rounded_up(alignment);
    }
}

}  // namespace vms
