// An intrusive red-black tree of disjoint ranges, ordered by address, with the lock that guards it.
//
// Two rules keep its height within twice the least possible: a red node has no red child, and
// every path from the root down to a missing child has equally many black nodes.
#pragma once

#include "vms/rw_lock.h"
#include "vms/space/node.h"

namespace vms {

class RbTree {
public:
    explicit RbTree(u64 key) : lock_(key) {}

    RwLock& lock() { return lock_; }
    const RwLock& lock() const { return lock_; }

    // The lock must be held, for reading at least.
    Node* first_ending_after(VirtAddr address) const;
    Node* first() const;
    static Node* next(const Node& node);
    Node* first_in(Range range) const;
    static Node* next_in(Range range, const Node& node);

    // The lock must be held for writing. A node's range may also be changed in place, as long as
    // it stays between its neighbours.
    void insert(Node& node);
    void erase(Node& node);

    const Node* root() const { return root_; }
    u64 count() const { return count_.load(); }  // needs no lock

private:
    u64 key() const { return lock_.key(); }
    void verify_locked() const;
    void replace(const Node& old, Node* with);
    void rotate(Node& node, Side down_to);
    void rotate_and_swap_colours(Node& node, Side down_to);
    void repair_red_parent(Node* node);
    void repair_missing_black(Node* node, Node* parent);

    RwLock lock_;
    Tracked<Node*, Field::tree_root> root_;
    TrackedAtomic<u64, Field::tree_count> count_;
};

}  // namespace vms
