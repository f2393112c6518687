// The commonest mmap, munmap and fault, without the decisions that the general ones make on their
// way.
//
// They take the same locks and leave the same state, but they show no steps. So only the optimised
// kernels use them, and only while nobody watches. Whatever is unusual, such as a lock that is
// taken, they leave to the general ones.
#pragma once

#include "vms/address_space.h"

namespace vms::fast {

// Quick for a private mapping at any address that first fit finds in the caller's own bucket.
Result<VirtAddr> mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot, u64 flags,
                      u64 offset = 0);

// Quick for exactly one VMA in a core's bucket.
Result<> munmap(AddressSpace& space, VirtAddr address, u64 length);

// Serves the first use of a small page that its VMA permits. False for any other fault.
[[nodiscard]] bool try_to_serve_fault(AddressSpace& space, VirtAddr address, Access access);

}  // namespace vms::fast
