// Removing mappings, for munmap and for the calls that replace or move them.
// The VMA locks of the buckets must be held for writing.
#pragma once

#include "vms/calls/locked_buckets.h"

namespace vms {

// Linux's checks of the arguments of munmap.
Result<Range> range_to_unmap(VirtAddr address, u64 length);

// Splits the VMAs that cross the ends of `range`. Unmapping it afterwards cannot fail.
Result<> isolate_locked(const LockedBuckets& buckets, Range range);

// With ENOMEM, every mapping is still there.
Result<> unmap_locked(AddressSpace& space, const LockedBuckets& buckets, Range range);

}  // namespace vms
