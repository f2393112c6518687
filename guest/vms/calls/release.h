// With `release-superblocks`, a bucket gives back the superblocks that a call has emptied.
// That happens last in the call, since MAP_FIXED and mremap take again what they have just freed.
#pragma once

#include "vms/address_space.h"

namespace vms {

// Both need the bucket's VMA lock, held for writing.

// `free_range` is what returned addresses have merged into.
void note_if_empty_locked(const Superblocks& superblocks, Bucket& bucket, Range free_range);

void release_emptied_locked(Superblocks& superblocks, Bucket& bucket);

}  // namespace vms
