#include "vms/space/range_set.h"

namespace vms {

bool RangeSet::covers_locked(Range range) const {
    VirtAddr covered = range.start;
    for (const Node* node = tree_.first_in(range); node != nullptr && node->start.get() <= covered;
         node = RbTree::next_in(range, *node)) {
        covered = node->end();
    }
    return covered >= range.end;
}

void RangeSet::remove_locked(Node& node) {
    tree_.erase(node);
    nodes_.give(node);
}

void RangeSet::cut_out_locked(Range range) {
    for (Node* node = tree_.first_in(range); node != nullptr;) {
        Node* following = RbTree::next_in(range, *node);
        probe(Probe::range_trim, node);
        trim_locked(*node, range);
        node = following;
    }
}

void RangeSet::trim_locked(Node& node, Range range) {
    const Range below{node.start, range.start};
    const Range above{range.end, node.end()};
    if (below.empty() && above.empty()) {
        remove_locked(node);
    } else if (below.empty()) {
        resize_locked(node, above);
    } else {
        resize_locked(node, below);
        if (!above.empty()) add_locked(above);
    }
}

}  // namespace vms
