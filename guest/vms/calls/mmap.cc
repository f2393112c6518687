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
    return Attributes{Protection::from_argument(prot),
                      {.shared = type == map_shared, .locked = has(flags, map_locked)}};
}

bool wants_frames(u64 flags) {
    return has(flags, map_locked) || (has(flags, map_populate) && !has(flags, map_nonblock));
}

// The VMA comes last, so that a failure leaves no trace of the mapping.
Result<VirtAddr> finish_locked(AddressSpace& space, Bucket& bucket, Range range,
                               Attributes attributes, u64 flags) {
    if (wants_frames(flags) && !space.populate(range, attributes.prot)) {
        abandon_locked(space, bucket, range);
        return fail(Error::enomem);
    }
    bucket.vmas.insert(range, attributes);
    return range.start;
}

Result<VirtAddr> map_anywhere(AddressSpace& space, u64 size, u64 prot, u64 flags) {
    const Attributes attributes = TRY(attributes_for(prot, flags));
    // Do not fill all of memory, or claim superblocks, for a call that cannot succeed.
    if (wants_frames(flags) && !attributes.prot.is_none() && size > PhysicalMemory::total_bytes()) {
        return fail(Error::enomem);
    }
    Bucket& bucket = space.own_bucket();
    const LockedBuckets locked(space, bucket);
    TRY(bucket.nodes.stock(2));
    const Range range = TRY(take_anywhere_locked(space, bucket, size));
    return finish_locked(space, bucket, range, attributes, flags);
}

Result<VirtAddr> map_fixed_range(AddressSpace& space, Range range, u64 prot, u64 flags) {
    for (;;) {
        Bucket& bucket = *TRY(bucket_for_fixed(space, range));
        const LockedBuckets locked(space, bucket);
        if (has(flags, map_fixed_noreplace) && bucket.vmas.first_in(range) != nullptr) {
            return fail(Error::eexist);
        }
        const Attributes attributes = TRY(attributes_for(prot, flags));
        TRY(bucket.nodes.stock(nodes_to_place));
        if (take_fixed_locked(space, locked, bucket, range)) {
            return finish_locked(space, bucket, range, attributes, flags);
        }
    }
}

}  // namespace

Result<VirtAddr> mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot, u64 flags,
                      u64 offset) {
    if (offset % page_size != 0) return fail(Error::einval);
    if (!has(flags, map_anonymous)) return fail(Error::ebadf);
    if (length == 0) return fail(Error::einval);
    if (length > platform::layout().mappable.end.value) return fail(Error::enomem);

    const u64 size = round_up(length, page_size);
    if (!has(flags, map_fixed | map_fixed_noreplace)) return map_anywhere(space, size, prot, flags);
    return map_fixed_range(space, TRY(fixed_range(address, size)), prot, flags);
}

}  // namespace vms
