#include "vms/calls/locked_buckets.h"
#include "vms/calls/posix.h"

namespace vms {
namespace {

using namespace linux_abi;

// Changes VMAs from `range.start` on, and moves `done` past each, until a hole or an error.
Result<> protect_vmas_locked(PageTable& page_table, const LockedBuckets& buckets, Range range,
                             Protection prot, VirtAddr& done) {
    TRY(buckets.for_each_vma(range, [&](Bucket& bucket, Node& vma) -> Result<> {
        if (vma.start.get() > done) return fail(Error::enomem);
        const VirtAddr end = std::min(vma.end(), range.end);
        if (vma.prot.get() != prot) {
            TRY(page_table.split_at_ends({done, end}));
            const u64 splits = Vmas::splits_to_fit(vma, range);
            if (splits > 0) TRY(bucket.nodes.stock(splits));
            Node& inside = bucket.vmas.fit(vma, range);
            probe(Probe::vma_protect, inside.start.get(), prot, &inside);
            inside.prot = prot;
        }
        done = end;
        return {};
    }));
    if (done < range.end) return fail(Error::enomem);
    return {};
}

// No mapping here grows by itself, which Linux notices only after it has found one.
Error error_for_growing_locked(const LockedBuckets& buckets, Range range, u64 prot) {
    if (has(prot, prot_growsup)) range.end = range.start + page_size;
    const auto refuse = [](Bucket&, Node&) -> Result<> { return fail(Error::einval); };
    return buckets.for_each_vma(range, refuse) ? Error::enomem : Error::einval;
}

}  // namespace

Result<> mprotect(AddressSpace& space, VirtAddr address, u64 length, u64 prot) {
    constexpr u64 grows = prot_growsdown | prot_growsup;
    if ((prot & grows) == grows || !address.is_page_aligned()) return fail(Error::einval);
    if (length == 0) return {};
    const Range range = Range::of(address, round_up(length, page_size));
    if (range.empty()) return fail(Error::enomem);
    if (has(prot, ~(prot_read | prot_write | prot_exec | prot_sem | grows))) {
        return fail(Error::einval);
    }

    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, range, FreeLocks::not_needed));
    if (has(prot, grows)) return fail(error_for_growing_locked(buckets, range, prot));
    TRY(buckets.check_cuts(range));
    const Protection protection = Protection::from_argument(prot);
    Range changed{range.start, range.start};
    const Result<> result =
        protect_vmas_locked(space.page_table, buckets, range, protection, changed.end);
    if (!changed.empty() && PageTable::protect(changed, protection) == Tlbs::stale) {
        space.shootdowns.flush_everywhere(changed);
    }
    return result;
}

}  // namespace vms
