// Where a mapping goes, and how its addresses are taken and given back.
// A function that ends in _locked needs the VMA lock of its bucket, held for writing, and
// its nodes stocked.
#pragma once

#include "vms/calls/locked_buckets.h"

namespace vms {

// The most nodes that placing one mapping takes: two for the rests of new superblocks, three for
// unmapping what was there, one for carving, and the VMA itself.
inline constexpr u64 nodes_to_place = 7;

// Linux's checks of a fixed address. `size` is in whole pages.
Result<Range> fixed_range(VirtAddr address, u64 size);

// The bucket that a mapping of exactly `range` belongs to: the one that owns part of it, or else
// the caller's. ENOMEM if it would span buckets, or addresses that the kernel keeps.
Result<Bucket*> bucket_for_fixed(AddressSpace& space, Range range);

// Takes `size` bytes by first fit, claiming superblocks if nothing fits.
Result<Range> take_anywhere_locked(AddressSpace& space, Bucket& bucket, u64 size);

// Takes exactly `range`: claims its free superblocks in the bucket's name, and unmaps what is
// there. Fails, changing nothing, if another core has claimed one since bucket_for_fixed().
[[nodiscard]] bool take_fixed_locked(AddressSpace& space, const LockedBuckets& locked,
                                     Bucket& bucket, Range range);

// Undoes the taking of a range that has no VMA yet, and frees any frames behind it.
void abandon_locked(AddressSpace& space, Bucket& bucket, Range range);

}  // namespace vms
