// The calls as the application reaches them. To replace one, it assigns a function of its own,
// which may use the kernel API, or the original from posix.h. guest/apps/guard_pages.cc does both.
#pragma once

#include "platform/platform.h"

namespace vms {

class AddressSpace;

struct Calls {
    Result<VirtAddr> (*mmap)(AddressSpace&, VirtAddr, u64 length, u64 prot, u64 flags, u64 offset);
    Result<> (*munmap)(AddressSpace&, VirtAddr, u64 length);
    Result<> (*mprotect)(AddressSpace&, VirtAddr, u64 length, u64 prot);
    Result<> (*madvise)(AddressSpace&, VirtAddr, u64 length, u64 advice);
    Result<VirtAddr> (*mremap)(AddressSpace&, VirtAddr, u64 old_length, u64 new_length, u64 flags,
                               VirtAddr new_address);
    Result<u64> (*mincore)(AddressSpace&, VirtAddr, u64 length, std::optional<VirtAddr> vector);
    Result<VirtAddr> (*malloc)(AddressSpace&, u64 size);
    Result<> (*free)(AddressSpace&, VirtAddr);
    Result<VirtAddr> (*aligned_alloc)(AddressSpace&, u64 alignment, u64 size);
    Result<u64> (*malloc_usable_size)(AddressSpace&, VirtAddr);
};

Calls original_calls();

// Where an application has a say in the middle of a call. With no answer, the kernel decides.
struct Hooks {
    std::optional<Result<>> (*fault)(VirtAddr, Access) = nullptr;
    // Asked next, except for a page of an anonymous mapping that needs only a frame.
    std::optional<Result<>> (*unusual_fault)(VirtAddr, Access) = nullptr;
    std::optional<VirtAddr> (*place)(u64 size, u64 alignment) = nullptr;
};

}  // namespace vms
