// Addresses that have no VMA, as a tree of disjoint ranges.
#pragma once

#include "vms/space/node_pool.h"
#include "vms/space/rb_tree.h"

namespace vms {

class RangeSet {
public:
    RwLock& lock() { return tree_.lock(); }
    const RbTree& tree() const { return tree_; }

protected:
    RangeSet(u64 key, NodeKind kind, NodePool& nodes, KeepsLargest keeps = KeepsLargest::no)
        : tree_(key, keeps), kind_(kind), nodes_(nodes) {}

    NodePool& nodes() { return nodes_; }

    // All need lock() held. add_locked() and cut_out_locked() each need one stocked node.
    bool covers_locked(Range range) const;
    void add_locked(Range range) { tree_.insert(nodes_.take(kind_, range)); }
    void remove_locked(Node& node);
    void cut_out_locked(Range range);
    void resize_locked(Node& node, Range range) {
        node.set_range(range);
        tree_.resized(node);
    }

    // Leaves `node` with only what lies outside `range`.
    void trim_locked(Node& node, Range range);

private:
    RbTree tree_;
    NodeKind kind_;
    NodePool& nodes_;
};

}  // namespace vms
