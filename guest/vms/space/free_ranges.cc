#include "vms/space/free_ranges.h"

namespace vms {

Range FreeRanges::cut_from(Node& node, const Wanted& wanted) {
    const VirtAddr end = node.end().rounded_down(wanted.alignment);
    const Range taken{end - wanted.size, end};
    probe(Probe::range_cut, taken.start, wanted.size, &node);
    trim_locked(node, taken);
    return taken;
}

HOT_PATH Range FreeRanges::cut_top(Node& node, u64 size) {
    const Range taken{node.end() - size, node.end()};
    if (node.size == size) [[unlikely]] {
        remove_locked(node);
    } else {
        resize_locked(node, {node.start, taken.start});
    }
    return taken;
}

void FreeRanges::carve(Range range) {
    probe(Probe::range_carve, range.start, range.size());
    cut_out_locked(range);
}

HOT_PATH Range FreeRanges::give(Range range) {
    probe(Probe::range_return, range.start, range.size());
    // One search finds the neighbour below if it touches, and otherwise the one above.
    Node* found = tree().first_ending_after(range.start - 1);
    Node* below = found != nullptr && found->end() == range.start ? found : nullptr;
    Node* above = below != nullptr ? RbTree::next(*below) : found;
    verify(above == nullptr || range.end <= above->start, "freeing free addresses at",
           range.start.value);
    const bool touches_above = above != nullptr && above->start.get() == range.end;

    const Range merged{below != nullptr ? below->start.get() : range.start,
                       touches_above ? above->end() : range.end};
    if (below != nullptr) {
        probe(Probe::range_merge_below, below, range.start);
        resize_locked(*below, {merged.start, range.end});
    }
    if (touches_above) {
        probe(Probe::range_merge_above, above, range.end);
        if (below != nullptr) remove_locked(*above);
        resize_locked(below != nullptr ? *below : *above, merged);
    }
    if (below == nullptr && !touches_above) add_locked(range);
    return merged;
}

}  // namespace vms
