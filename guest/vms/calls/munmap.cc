#include "vms/calls/placement.h"
#include "vms/calls/posix.h"
#include "vms/calls/unmap.h"

namespace vms {
namespace {

// Splits VMAs until those inside `range` lie wholly inside. Returns the first, or null.
Result<Node*> isolate_in(Bucket& bucket, Range range) {
    Node* first = bucket.vmas.first_in(range);
    if (first == nullptr) return nullptr;
    Node* last = first;
    while (Node* following = Vmas::next_in(range, *last)) last = following;

    const u64 splits = u64{first->start.get() < range.start} + u64{last->end() > range.end};
    TRY(bucket.nodes.stock_for_unmap(splits));
    if (last != first) bucket.vmas.fit(*last, range);
    return &bucket.vmas.fit(*first, range);
}

Result<> unmap_in(AddressSpace& space, Bucket& bucket, Range range) {
    bucket.gate.close(range);
    Node* vma = TRY(isolate_in(bucket, range));
    if (vma == nullptr) return {};

    space.discard_pages({vma->start, range.end});
    while (vma != nullptr) {
        Node* following = Vmas::next_in(range, *vma);
        if (!vma->flags.get().range_returned) return_range(space, bucket, vma->range());
        bucket.vmas.erase(*vma);
        vma = following;
    }
    return {};
}

}  // namespace

Result<> isolate_locked(const LockedBuckets& buckets, Range range) {
    return buckets.for_each_segment(range, [](Bucket& bucket, Range part) -> Result<> {
        TRY(isolate_in(bucket, part));
        return {};
    });
}

Result<> unmap_locked(AddressSpace& space, const LockedBuckets& buckets, Range range) {
    // A later bucket must not fail after an earlier one has lost its mappings.
    if (space.first_segment(range).range.end < range.end) TRY(isolate_locked(buckets, range));
    return buckets.for_each_segment(
        range, [&](Bucket& bucket, Range part) { return unmap_in(space, bucket, part); });
}

Result<Range> range_to_unmap(VirtAddr address, u64 length) {
    const VirtAddr limit = platform::layout().mappable.end;
    if (!address.is_page_aligned() || address > limit || length > limit - address || length == 0) {
        return fail(Error::einval);
    }
    return Range::of(address, round_up(length, page_size));
}

Result<> munmap(AddressSpace& space, VirtAddr address, u64 length) {
    const Range range = TRY(range_to_unmap(address, length));
    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, range, FreeLocks::needed));
    TRY(buckets.check_cuts(range));
    return unmap_locked(space, buckets, range);
}

}  // namespace vms
