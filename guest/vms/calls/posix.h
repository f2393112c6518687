// The POSIX calls, with Linux's arguments, results and order of checks. Any core may make any.
// One that needs a lock which its caller holds through the kernel API gives EDEADLK.
#pragma once

#include "vms/address_space.h"

namespace vms {

// Only anonymous mappings exist. A hint is ignored. Beyond Linux's errors, ENOMEM also means that
// a fixed range lies in several buckets, or that MAP_POPULATE ran out of frames.
Result<VirtAddr> mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot, u64 flags,
                      u64 offset = 0);

// Removing whole VMAs cannot fail. Splitting one gives ENOMEM once frames and the reserve of nodes
// have both run out.
Result<> munmap(AddressSpace& space, VirtAddr address, u64 length);

// Changes the pages up to the first hole, and gives ENOMEM if there is one.
Result<> mprotect(AddressSpace& space, VirtAddr address, u64 length, u64 prot);

// Acts on every mapped part, and gives ENOMEM if there was a hole.
Result<> madvise(AddressSpace& space, VirtAddr address, u64 length, u64 advice);

Result<VirtAddr> mremap(AddressSpace& space, VirtAddr address, u64 old_length, u64 new_length,
                        u64 flags, VirtAddr new_address = {});

// Writes Linux's byte for each page to `vector`. Without one, it counts the pages that have a
// frame.
Result<u64> mincore(AddressSpace& space, VirtAddr address, u64 length,
                    std::optional<VirtAddr> vector);

Result<VirtAddr> malloc(AddressSpace& space, u64 size);

// EINVAL unless `alignment` is a power of two, and ENOMEM if it is larger than 1 GiB.
Result<VirtAddr> aligned_alloc(AddressSpace& space, u64 alignment, u64 size);

// These give EINVAL for anything but null and what malloc has returned and nobody has freed.
Result<> free(AddressSpace& space, VirtAddr address);
Result<u64> malloc_usable_size(AddressSpace& space, VirtAddr address);

constexpr bool has(u64 flags, u64 any_of) { return (flags & any_of) != 0; }

}  // namespace vms
