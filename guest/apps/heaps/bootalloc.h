// bootalloc: raises a pointer, and never frees. Nothing starts sooner, or wastes more.
#pragma once

#include "apps/heaps/allocator.h"

namespace apps::heaps::bootalloc {

// Stands before each block, since realloc must know the size.
struct alignas(least_alignment) Header {
    static constexpr Fields fields{Field::boot_block_size, Field::boot_block_size};
    Tracked<u64, Field::boot_block_size> size;
};

class Bump final : public Backend {
public:
    Bump(Range region, vms::Arena* showing);

    Result<VirtAddr> allocate(u64 size, u64 alignment) override;
    Result<> free(VirtAddr block) override;
    Result<u64> usable_size(VirtAddr block) override;
    bool needs_lock() const override { return false; }
    u64 for_each_free(FreeVisitor visit) const override;

private:
    struct State {
        static constexpr Fields fields{Field::bootalloc_top, Field::bootalloc_top};
        TrackedAtomic<VirtAddr, Field::bootalloc_top> top;
    };

    Range region_;
    State state_;
    Scattered<Header> headers_;
    Shown shown_;
};

}  // namespace apps::heaps::bootalloc
