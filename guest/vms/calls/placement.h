// Where a mapping goes, and how its addresses are taken and given back, in either design.
// A function that ends in _locked needs the VMA lock of its bucket, held for writing, and
// its nodes stocked.
#pragma once

#include "vms/calls/locked_buckets.h"

namespace vms {

// The most nodes that placing one mapping takes: two for the rests of new superblocks, three for
// unmapping what was there, one each for carving free and taken ranges, and the VMA itself.
inline constexpr u64 nodes_to_place = 8;

// Linux's checks of a fixed address. `size` is in whole pages.
Result<Range> fixed_range(VirtAddr address, u64 size);

// The bucket that a mapping of exactly `range` belongs to: the one that owns part of it, or else
// the caller's. ENOMEM if it would span buckets, or addresses that the kernel keeps.
Result<Bucket*> bucket_for_fixed(AddressSpace& space, Range range);

// Whether a VMA, or a range that the application has taken, overlaps `range`.
bool is_in_use_locked(Bucket& bucket, Range range);

// Takes `size` aligned bytes, wherever the design and the fit put them. If they overflow from
// `bucket` into the outside bucket, that one is then locked and stocked as well.
Result<Segment> take_anywhere_locked(AddressSpace& space, LockedBuckets& locked, Bucket& bucket,
                                     u64 size, u64 alignment = page_size);

enum class Replaces : bool { nothing, anything };

// Takes exactly `range`: claims its free superblocks in the bucket's name, and unmaps what is
// there. Fails, changing nothing, if another core has claimed one since bucket_for_fixed(). A call
// that replaces nothing also fails if a part was taken by hand since is_in_use_locked(), for which
// no VMA lock is needed.
[[nodiscard]] bool take_fixed_locked(AddressSpace& space, const LockedBuckets& locked,
                                     Bucket& bucket, Range range, Replaces replaces);

// Undoes the taking of a range that has no VMA yet, and frees any frames behind it.
void abandon_locked(AddressSpace& space, Bucket& bucket, Range range);

// The parts of those that the kernel API shares. They need no VMA lock, only stocked nodes.

// By the machine's fit. If nothing fits, a core's bucket claims superblocks; the outside bucket
// has only the overflow zone. The free-range lock must be held.
Result<Range> take_from_free_ranges(AddressSpace& space, Bucket& bucket, u64 size, u64 alignment);

// Takes the free-range lock itself.
void return_range(const AddressSpace& space, Bucket& bucket, Range range);

}  // namespace vms
