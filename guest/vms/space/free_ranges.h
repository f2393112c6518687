// The addresses of a bucket that nothing uses. No two free ranges touch.
#pragma once

#include "vms/space/fits.h"
#include "vms/space/range_set.h"
#include "vms/tunings.h"

namespace vms {

// Every method needs lock() held for writing, and those that change anything one stocked node.
class FreeRanges : public RangeSet {
public:
    FreeRanges(u64 key, NodePool& nodes)
        : RangeSet(key, NodeKind::free, nodes,
                   tuned(Tuning::gap_tree) ? KeepsLargest::yes : KeepsLargest::no) {}

    bool covers(Range range) const { return covers_locked(range); }

    // Cuts what is wanted from the upper end of a range that one of the fits has found.
    Range cut_from(Node& node, const Wanted& wanted);

    // Takes whatever is free inside `range`.
    void carve(Range range);

    // What cut_from() does if no alignment is wanted.
    Range cut_top(Node& node, u64 size);

    // Adds a range of which nothing is free so far, merging it with both neighbours.
    // Returns the free range that it has become a part of.
    Range give(Range range);
};

}  // namespace vms
