#include "vms/calls/mapping.h"
#include "vms/calls/placement.h"
#include "vms/calls/posix.h"

namespace vms {
namespace {

using namespace linux_abi;

Result<Attributes> attributes_for(u64 prot, u64 flags) {
    const u64 type = flags & map_type;
    if (type != map_private && type != map_shared && type != map_droppable) {
        return fail(Error::einval);
    }
    if (type != map_private && has(flags, map_growsdown)) return fail(Error::einval);
    if (type == map_droppable && has(flags, map_locked)) return fail(Error::einval);
    if (has(flags, map_hugetlb) && (type == map_droppable || has(flags, map_growsdown))) {
        return fail(Error::einval);
    }
    return Attributes{Protection::from_argument(prot),
                      {.shared = type == map_shared,
                       .locked = has(flags, map_locked),
                       .hugetlb = has(flags, map_hugetlb)}};
}

Result<u64> page_size_for(u64 flags) {
    if (!has(flags, map_hugetlb)) return page_size;
    const u64 chosen = flags & map_huge_mask << map_huge_shift;
    if (chosen != 0 && chosen != map_huge_2mb) return fail(Error::einval);
    return huge_page_size;
}

Populate populate_for(u64 flags) {
    const bool wanted = has(flags, map_populate) && !has(flags, map_nonblock);
    return wanted || has(flags, map_locked) ? Populate::yes : Populate::no;
}

// The VMA comes last, so that a failure leaves no trace of the mapping.
Result<VirtAddr> finish_locked(AddressSpace& space, Bucket& bucket, Range range,
                               Attributes attributes, Populate populate) {
    if (populate == Populate::yes && !space.populate(range, range, attributes)) {
        abandon_locked(space, bucket, range);
        return fail(Error::enomem);
    }
    if (attributes.flags.hugetlb) space.has_seen_hugetlb = true;
    bucket.vmas.insert(range, attributes);
    return range.start;
}

Result<VirtAddr> map_fixed_range(AddressSpace& space, Range range, u64 prot, u64 flags) {
    for (;;) {
        Bucket& bucket = *TRY(bucket_for_fixed(space, range));
        const LockedBuckets locked = TRY(LockedBuckets::lock(space, bucket));
        const Replaces replaces =
            has(flags, map_fixed_noreplace) ? Replaces::nothing : Replaces::anything;
        if (replaces == Replaces::nothing && is_in_use_locked(bucket, range)) {
            return fail(Error::eexist);
        }
        const Attributes attributes = TRY(attributes_for(prot, flags));
        TRY(locked.check_cuts(range));
        TRY(bucket.nodes.stock(nodes_to_place));
        if (take_fixed_locked(space, locked, bucket, range, replaces)) {
            return finish_locked(space, bucket, range, attributes, populate_for(flags));
        }
    }
}

}  // namespace

Result<VirtAddr> map_anywhere(AddressSpace& space, u64 size, Attributes attributes,
                              Populate populate, u64 alignment) {
    // Do not fill all of memory, or claim superblocks, for a call that cannot succeed.
    if (populate == Populate::yes && !attributes.prot.is_none() &&
        size > PhysicalMemory::total_bytes()) {
        return fail(Error::enomem);
    }
    Bucket& bucket = space.own_bucket();
    LockedBuckets locked = TRY(LockedBuckets::lock(space, bucket));
    TRY(bucket.nodes.stock(2));
    const Segment place = TRY(take_anywhere_locked(space, locked, bucket, size, alignment));
    return finish_locked(space, *place.bucket, place.range, attributes, populate);
}

Result<VirtAddr> mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot, u64 flags,
                      u64 offset) {
    if (offset % page_size != 0) return fail(Error::einval);
    if (!has(flags, map_anonymous)) return fail(Error::ebadf);
    if (length == 0) return fail(Error::einval);
    if (length > platform::layout().mappable.end.value) return fail(Error::enomem);

    const u64 unit = TRY(page_size_for(flags));
    const u64 size = round_up(length, unit);
    if (!has(flags, map_fixed | map_fixed_noreplace)) {
        return map_anywhere(space, size, TRY(attributes_for(prot, flags)), populate_for(flags),
                            unit);
    }
    const Range range = TRY(fixed_range(address, size));
    if (!address.is_aligned_to(unit)) return fail(Error::einval);
    return map_fixed_range(space, range, prot, flags);
}

}  // namespace vms
