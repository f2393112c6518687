// Serves whole pages during boot, before LLFree exists. Only the booting core uses it.
#pragma once

#include <memory>

#include "platform/platform.h"

namespace vms {

class EarlyAllocator {
public:
    // Takes the free regions of a memory map, and writes a list node into each.
    explicit EarlyAllocator(std::span<const platform::MemoryRegion> ram);

    // Zeroed pages from the low end of the first range that fits. Panics if none does.
    PhysRange allocate(u64 bytes);

    // The same without zeroing, which would cost the host all of those pages at once.
    PhysRange allocate_as_it_is(u64 bytes);

    // Visits what is left, in ascending order. `visit` may overwrite the range.
    void for_each_free(FunctionRef<void(PhysRange)> visit) const;

private:
    // Lies in the first bytes of the free range that it describes.
    struct FreeRange {
        u64 size;
        FreeRange* next;
    };

    FreeRange* first_ = nullptr;
};

// Cuts arrays out of one early allocation, each starting on a cache line.
class Arena {
public:
    explicit Arena(PhysRange pages) : left_(pages) {}

    template <typename T>
    static constexpr u64 bytes_for(u64 count) {
        return round_up(count * sizeof(T), alignment);
    }

    // The elements are all-zero bytes, which must be a valid T.
    template <typename T>
    std::span<T> take(u64 count) {
        verify(bytes_for<T>(count) <= left_.size(), "the boot arena is too small", count);
        T* first = platform::linear<T>(left_.start);
        left_.start = left_.start + bytes_for<T>(count);
        return {first, count};
    }

private:
    static constexpr u64 alignment = 64;
    PhysRange left_;
};

}  // namespace vms
