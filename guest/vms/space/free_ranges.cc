#include "vms/space/free_ranges.h"

namespace vms {

Range FreeRanges::cut_from(Node& node, const Wanted& wanted) {
    const VirtAddr end = node.end().rounded_down(wanted.alignment);
    const Range taken{end - wanted.size, end};
    probe(Probe::range_cut, taken.start, wanted.size, &node);
    trim_locked(node, taken);
    return taken;
}

void FreeRanges::carve(Range range) {
    probe(Probe::range_carve, range.start, range.size());
    cut_out_locked(range);
}

void FreeRanges::give(Range range) {
    probe(Probe::range_return, range.start, range.size());
    // One search finds the neighbour below if it touches, and otherwise the one above.
    Node* found = tree().first_ending_after(range.start - 1);
    Node* below = found != nullptr && found->end() == range.start ? found : nullptr;
    Node* above = below != nullptr ? RbTree::next(*below) : found;
    verify(above == nullptr || range.end <= above->start, "freeing free addresses at",
           range.start.value);
    const bool touches_above = above != nullptr && above->start.get() == range.end;

    if (below != nullptr) {
        probe(Probe::range_merge_below, below, range.start);
        below->size = below->size + range.size();
    }
    if (touches_above) {
        probe(Probe::range_merge_above, above, range.end);
        if (below == nullptr) {
            above->set_range({range.start, above->end()});
        } else {
            const VirtAddr end = above->end();
            remove_locked(*above);
            below->set_range({below->start, end});
        }
    }
    if (below == nullptr && !touches_above) add_locked(range);
}

}  // namespace vms
