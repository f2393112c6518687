// Which cores can have a translation cached? With `narrow-shootdowns`, the MMU itself tells us.
//
// Each core has its own copy of the root table, and all copies lead to the same tables below.
// A walk sets the accessed bit in each entry that it passes, and so in its own core's copy. A core
// whose bit is clear has never walked into those 512 GiB, and its TLB holds nothing of them.
#pragma once

#include "vms/paging/entry.h"

namespace vms::own_roots {

inline constexpr u64 span = entry_span(root_level);

// A platform may have just the one root. Every core then counts as having walked everywhere.
inline bool exist() { return platform::layout().own_roots.has_value(); }

// Writes an entry of the root table into every copy. Such entries are never removed.
void share(VirtAddr address, Entry entry);

// For a walk in software that holds no lock, and so relies on the shootdown as the MMU does.
void note_walk(VirtAddr address);

// Ask after the entries have changed: a core that is not named will then see the new ones.
CoreSet walkers_of(Range range);

}  // namespace vms::own_roots
