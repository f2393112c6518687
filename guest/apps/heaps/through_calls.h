// Whatever heap a table of calls leads to. With the kernel's own calls, that is the pools.
#pragma once

#include "apps/heaps/allocator.h"
#include "vms/address_space.h"

namespace apps::heaps {

class ThroughCalls final : public Allocator {
public:
    ThroughCalls(vms::AddressSpace& space, const vms::Calls& calls)
        : space_(space), calls_(calls) {}

    Result<VirtAddr> allocate(u64 size, u64 alignment) override {
        if (alignment <= least_alignment) return calls_.malloc(space_, size);
        return calls_.aligned_alloc(space_, alignment, size);
    }
    Result<> free(VirtAddr block) override { return calls_.free(space_, block); }
    Result<u64> usable_size(VirtAddr block) override {
        return calls_.malloc_usable_size(space_, block);
    }

private:
    vms::AddressSpace& space_;
    const vms::Calls& calls_;
};

}  // namespace apps::heaps
