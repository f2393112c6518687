#include "vms/frames/early_allocator.h"

namespace vms {

EarlyAllocator::EarlyAllocator(std::span<const platform::MemoryRegion> ram) {
    FreeRange** tail = &first_;
    for (const platform::MemoryRegion& region : ram) {
        if (region.use != platform::MemoryRegion::Use::free) continue;
        *tail = std::construct_at(platform::linear<FreeRange>(region.range.start),
                                  FreeRange{region.range.size(), nullptr});
        tail = &(*tail)->next;
    }
}

PhysRange EarlyAllocator::allocate(u64 bytes) {
    const PhysRange pages = allocate_as_it_is(bytes);
    __builtin_memset(platform::linear<void>(pages.start), 0, pages.size());
    return pages;
}

PhysRange EarlyAllocator::allocate_as_it_is(u64 bytes) {
    const u64 size = round_up(bytes, page_size);
    for (FreeRange** link = &first_; *link != nullptr; link = &(*link)->next) {
        const FreeRange found = **link;
        if (found.size < size) continue;

        const PhysRange pages = PhysRange::of(platform::physical(*link), size);
        if (found.size == size) {
            *link = found.next;
        } else {
            *link = std::construct_at(platform::linear<FreeRange>(pages.end),
                                      FreeRange{found.size - size, found.next});
        }
        __builtin_memset(platform::linear<void>(pages.start), 0, sizeof(FreeRange));
        return pages;
    }
    platform::panic("too little memory to boot; bytes wanted", bytes);
}

void EarlyAllocator::for_each_free(FunctionRef<void(PhysRange)> visit) const {
    for (const FreeRange* range = first_; range != nullptr;) {
        const FreeRange copy = *range;
        visit(PhysRange::of(platform::physical(range), copy.size));
        range = copy.next;
    }
}

}  // namespace vms
