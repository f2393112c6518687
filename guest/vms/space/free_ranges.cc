#include "vms/space/free_ranges.h"

namespace vms {

std::optional<Range> FreeRanges::take_first_fit(u64 size) {
    for (Node* node = tree_.first(); node != nullptr; node = RbTree::next(*node)) {
        probe(Probe::range_try, node, node->size.get(), size);
        if (node->size < size) continue;

        const Range taken{node->end() - size, node->end()};
        probe(Probe::range_cut, taken.start, size, node);
        if (node->size == size) {
            remove(*node);
        } else {
            node->size = node->size - size;
        }
        return taken;
    }
    return std::nullopt;
}

void FreeRanges::carve(Range range) {
    probe(Probe::range_carve, range.start, range.size());
    Node* node = tree_.first_ending_after(range.start);
    while (node != nullptr && node->range().overlaps(range)) {
        Node* following = RbTree::next(*node);
        const Range below{node->start, range.start};
        const Range above{range.end, node->end()};

        probe(Probe::range_trim, node);
        if (below.empty() && above.empty()) {
            remove(*node);
        } else if (below.empty()) {
            node->set_range(above);
        } else {
            node->set_range(below);
            if (!above.empty()) tree_.insert(nodes_.take(NodeKind::free, above));
        }
        node = following;
    }
}

void FreeRanges::give(Range range) {
    probe(Probe::range_return, range.start, range.size());
    // One search finds the neighbour below if it touches, and otherwise the one above.
    Node* found = tree_.first_ending_after(range.start - 1);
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
            remove(*above);
            below->set_range({below->start, end});
        }
    }
    if (below == nullptr && !touches_above) tree_.insert(nodes_.take(NodeKind::free, range));
}

void FreeRanges::remove(Node& node) {
    tree_.erase(node);
    nodes_.give(node);
}

}  // namespace vms
