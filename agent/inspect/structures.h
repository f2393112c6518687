// Reads the subsystem's structures without trusting them: users can corrupt the kernel on purpose.
// Nothing here locks or allocates, follows a pointer out of RAM, or goes round a cycle for ever.
// The cores must stand still meanwhile.
#pragma once

#include "vms/address_space.h"

namespace agent {

bool is_ram(PhysAddr address);

// Whether `node` can be read as a node. Null cannot.
bool is_node(const vms::Node* node);

// Returns the pointer at which the list is broken, or null.
const vms::Slab* for_each_slab(const vms::Bucket& bucket,
                               FunctionRef<void(const vms::Slab&)> visit);

void for_each_lock(const vms::AddressSpace& space, FunctionRef<void(const vms::RwLock&)> visit);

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
