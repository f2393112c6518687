// The addresses of a bucket that nothing uses. No two free ranges touch.
#pragma once

#include "vms/space/node_pool.h"
#include "vms/space/rb_tree.h"

namespace vms {

// Every method needs lock() held for writing. give() and carve() each need one stocked node.
class FreeRanges {
public:
    FreeRanges(u64 key, NodePool& nodes) : tree_(key), nodes_(nodes) {}

    RwLock& lock() { return tree_.lock(); }
    const RbTree& tree() const { return tree_; }

    // Cuts `size` bytes from the upper end of the lowest range that is large enough.
    std::optional<Range> take_first_fit(u64 size);

    // Takes whatever is free inside `range`.
    void carve(Range range);

    // Adds a range of which nothing is free so far, merging it with both neighbours.
    void give(Range range);

private:
    void remove(Node& node);

    RbTree tree_;
    NodePool& nodes_;
};

}  // namespace vms
