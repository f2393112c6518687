// One interface for every heap allocator, after Lefeuvre, "Toward Specialization of Memory
// Management in Unikernels". A backend provides three functions, and the rest are adapters.
#pragma once

#include "apps/common/exhibits.h"

namespace apps::heaps {

inline constexpr u64 least_alignment = 16;

template <typename T>
T& object_at(VirtAddr address) {
    return *reinterpret_cast<T*>(address.value);
}

inline VirtAddr address_of(const void* object) { return VirtAddr(Word(object).bits); }

class Allocator {
public:
    // `alignment` is a power of two of at least 16, and neither argument exceeds 2^40.
    virtual Result<VirtAddr> allocate(u64 size, u64 alignment) = 0;

    // These trust that `block` is allocated.
    virtual Result<> free(VirtAddr block) = 0;
    virtual Result<u64> usable_size(VirtAddr block) = 0;

    Result<VirtAddr> malloc(u64 size) { return allocate(size, least_alignment); }
    Result<VirtAddr> calloc(u64 count, u64 size);

    // With ENOMEM, the old block stays as it is.
    Result<VirtAddr> realloc(VirtAddr block, u64 size);

protected:
    ~Allocator() = default;
};

// An allocator that manages one region, and is given that by its constructor. Each constructor also
// takes the memory with which its records are shown, or null.
class Backend : public Allocator {
public:
    // Whether cores must take turns in it.
    virtual bool needs_lock() const { return true; }

    // Follows its own lists of free memory, for the invariants, without trusting them.
    // Returns the address at which one is broken, or 0.
    using FreeVisitor = FunctionRef<void(Range)>;
    virtual u64 for_each_free(FreeVisitor visit) const = 0;

protected:
    ~Backend() = default;
};

// Follows `next` from `first` while that leads to records in `region`, and not round in a circle.
template <typename Record, typename Visit>
u64 for_each_in_list(const Record* first, Range region, Visit visit) {
    const Record* remembered = nullptr;
    u64 seen = 0;
    for (const Record* each = first; each != nullptr; each = each->next) {
        const VirtAddr at = address_of(each);
        if (each == remembered || !at.is_aligned_to(sizeof(u64)) || !region.contains(at) ||
            !region.contains(at + sizeof(Record) - 1) || !visit(*each)) {
            return at.value;
        }
        if (std::has_single_bit(++seen)) remembered = each;
    }
    return 0;
}

}  // namespace apps::heaps
