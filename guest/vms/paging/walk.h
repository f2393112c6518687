// Finding entries in the page table. Nothing here changes one.
#pragma once

#include "vms/paging/entry.h"

namespace vms {

Table& root_table();

// `address` is the first one under the entry that lies in the range walked.
using EntryVisitor = FunctionRef<void(EntrySlot& slot, VirtAddr address, Level level)>;

// Visits the entries under `range` that are not empty, each after those in the table below it.
// The VMA locks of the range must be held.
void walk(Range range, EntryVisitor visit);

// The same, for the entries of pages only, small or huge.
void walk_pages(Range range, EntryVisitor visit);

struct FoundEntry {
    Entry entry;
    Level level = leaf_level;
    EntrySlot* slot = nullptr;  // of use only under the address's VMA lock
};

// Whether the caller holds the address's VMA lock, so that no table can go from under it.
enum class IsLocked : u8 { no, yes };

// These need no lock.

// The entry of the page at `address`, whatever its size. It is empty if there is none.
FoundEntry page_entry(VirtAddr address, IsLocked is_locked = IsLocked::no);

// The entry is empty if the walk ends above `level`.
Entry entry_at(VirtAddr address, Level level);

std::optional<PhysAddr> translate(VirtAddr address);

}  // namespace vms
