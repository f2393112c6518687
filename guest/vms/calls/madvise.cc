#include "vms/calls/locked_buckets.h"
#include "vms/calls/posix.h"
#include "vms/refusal.h"

namespace vms {
namespace {

using namespace linux_abi;

bool is_defined(u64 advice) {
    return advice <= madv_dontneed || (madv_free <= advice && advice <= madv_collapse) ||
           (madv_hwpoison <= advice && advice <= madv_guard_remove);
}

// Whether Linux accepts this advice for such a mapping.
bool suits(u64 advice, Attributes vma) {
    switch (advice) {
        case madv_dontneed:
            return !vma.flags.locked || vma.flags.hugetlb;
        case madv_cold:
        case madv_pageout:
            return !vma.flags.locked && !vma.flags.hugetlb;
        case madv_free:
            return !vma.flags.locked && !vma.flags.shared && !vma.flags.hugetlb;
        case madv_remove:
            return !vma.flags.locked && vma.flags.shared;
        case madv_wipeonfork:
            return !vma.flags.shared && !vma.flags.hugetlb;
        case madv_populate_read:
            return vma.prot.is_readable();
        case madv_populate_write:
            return vma.prot.is_writable();
        default:
            return true;
    }
}

bool populates(u64 advice) { return advice == madv_populate_read || advice == madv_populate_write; }

// A shared mapping keeps its contents, and here its frames are the only copy. MADV_FREE lets the
// kernel take frames once memory is short, which this one never does.
bool discards(u64 advice, Attributes vma) {
    const bool not_needed = advice == madv_dontneed || advice == madv_dontneed_locked;
    return advice == madv_remove || (not_needed && !vma.flags.shared);
}

// Pages that exist keep their size. The advice is for faults to come.
Result<> choose_page_size(Bucket& bucket, Node& vma, Range range, u64 advice) {
    VmaFlags flags = vma.flags;
    if (flags.hugetlb || flags.prefers_huge == (advice == madv_hugepage)) return {};
    if (const u64 splits = Vmas::splits_to_fit(vma, range)) TRY(bucket.nodes.stock(splits));
    Node& inside = bucket.vmas.fit(vma, range);
    probe(Probe::vma_advise, inside.start.get(), &inside);
    flags = inside.flags;
    flags.prefers_huge = advice == madv_hugepage;
    inside.flags = flags;
    return {};
}

// MAP_HUGETLB pages go whole or not at all.
Result<Range> part_to_discard(const Node& vma, Range part) {
    if (!vma.flags.get().hugetlb) return part;
    if (!part.start.is_aligned_to(huge_page_size)) {
        return refuse(Refusal::inside_huge_page, part.start);
    }
    return Range{part.start, part.end.rounded_down(huge_page_size)};
}

}  // namespace

Result<> madvise(AddressSpace& space, VirtAddr address, u64 length, u64 advice) {
    advice = static_cast<u32>(advice);  // an int in C
    if (!is_defined(advice) || !address.is_page_aligned()) return fail(Error::einval);
    if (length == 0) return {};
    const Range range = Range::of(address, round_up(length, page_size));
    if (range.empty()) return fail(Error::einval);

    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, range, FreeLocks::not_needed));
    u64 mapped = 0;
    // Neighbouring VMAs are discarded together, so that they share one shootdown.
    Range pending;
    const auto discard_pending = [&] {
        if (!pending.empty()) space.discard_pages(pending);
    };
    const Result<> result = buckets.for_each_vma(range, [&](Bucket& bucket, Node& vma) -> Result<> {
        const Range part = vma.range().clipped_to(range);
        const bool after_hole = part.start > range.start + mapped;
        mapped += part.size();
        if (populates(advice) && after_hole) return fail(Error::enomem);
        if (!suits(advice, vma.attributes())) return fail(Error::einval);
        if (populates(advice)) return space.populate(part, vma.range(), vma.attributes());
        if (advice == madv_hugepage || advice == madv_nohugepage) {
            return choose_page_size(bucket, vma, range, advice);
        }
        if (discards(advice, vma.attributes())) {
            if (pending.end != part.start) {
                discard_pending();
                pending = {part.start, part.start};
            }
            pending.end = TRY(part_to_discard(vma, part)).end;
        }
        return {};
    });
    discard_pending();
    if (result && mapped < range.size()) return fail(Error::enomem);
    return result;
}

}  // namespace vms
