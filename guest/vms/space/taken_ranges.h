// The addresses that the application has taken through the kernel API and given no VMA yet.
// Knowing them is what lets the API refuse a double free, and the tiling be checked exactly.
#pragma once

#include "vms/space/range_set.h"

namespace vms {

// Each method takes lock() itself, after all other locks of the bucket. While the set is empty, as
// it is unless the API is used, looking costs no lock and no step.
class TakenRanges : public RangeSet {
public:
    TakenRanges(u64 key, NodePool& nodes) : RangeSet(key, NodeKind::taken, nodes) {}

    std::optional<Range> first_overlapping(Range range);

    // Each needs one stocked node.
    void add(Range range);
    void remove_any_part(Range range);

    // False, with nothing changed, unless all of it is taken. Only then does it stock nodes: one
    // for itself, and one for returning the range.
    Result<bool> remove_whole(Range range);
};

}  // namespace vms
