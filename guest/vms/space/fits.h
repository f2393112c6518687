// Which free range a mapping is cut from. A machine has one of three fits, chosen at boot.
// baseline/holes.cc has the same three for the design that keeps no free ranges.
#pragma once

#include "vms/space/rb_tree.h"
#include "wire/options.h"

namespace vms {

// What a mapping needs of its addresses, if it may lie anywhere in `area`.
struct Wanted {
    Range area;
    u64 size;
    u64 alignment = page_size;
};

// Each gives a free range that holds what is wanted, or null. The tree's lock must be held.

// The lowest. It passes the same small ranges again and again.
Node* first_fit(const RbTree& free_ranges, const Wanted& wanted);

// The same range, in a tree that keeps its largest. It enters only the subtrees that have room.
Node* first_fit_by_gaps(const RbTree& free_ranges, const Wanted& wanted);

// The smallest, and of those the lowest. It spares the large ranges, but must look at all.
Node* best_fit(const RbTree& free_ranges, const Wanted& wanted);

// The first from `rover` upwards, and else from the bottom. It is quick, but cuts into every range.
Node* next_fit(const RbTree& free_ranges, const Wanted& wanted, VirtAddr rover);

}  // namespace vms
