// Reads the subsystem's structures without trusting them: users can corrupt the kernel on purpose.
// Nothing here locks or allocates, follows a pointer out of RAM, or goes round a cycle for ever.
// The cores must stand still meanwhile.
#pragma once

#include "apps/common/exhibits.h"
#include "vms/address_space.h"

namespace agent {

// Whether `node` can be read as a node. Null cannot.
bool is_node(const vms::Node* node);

// These three return the pointer at which the list is broken, or null.
const vms::Slab* for_each_slab(const vms::Bucket& bucket,
                               FunctionRef<void(const vms::Slab&)> visit);
const vms::HeapSlab* for_each_heap_slab(const vms::Pools& heap,
                                        FunctionRef<void(const vms::HeapSlab&)> visit);
const vms::FreeList::Block* for_each_free_block(
    const vms::FreeList& list, FunctionRef<void(const vms::FreeList::Block&)> visit);

bool is_heap_page(const vms::Pools& heap, VirtAddr address);

inline std::array<const vms::RbTree*, 3> trees_of(const vms::Bucket& bucket) {
    return {&bucket.vmas.tree(), &bucket.free_ranges.tree(), &bucket.taken.tree()};
}

void for_each_lock(const vms::AddressSpace& space, FunctionRef<void(const vms::RwLock&)> visit);

void for_each_lent_frame(const vms::PhysicalMemory& memory, FunctionRef<void(PhysAddr)> visit);

enum class IsHole : u8 { no, yes };

// The physical memory that was never free, apart from the first slabs.
void for_each_boot_range(const vms::AddressSpace& space,
                         FunctionRef<void(PhysRange, IsHole)> visit);

struct EntryInTable {
    const vms::EntrySlot& slot;
    vms::Entry entry;
    VirtAddr address;
    vms::Level level;
};

// Visits each entry that is not empty, and the table below it if `visit` returns true.
void for_each_entry(FunctionRef<bool(const EntryInTable&)> visit);

}  // namespace agent
