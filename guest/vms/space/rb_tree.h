// An intrusive red-black tree of disjoint ranges, ordered by address, with the lock that guards it.
//
// Two rules keep its height within twice the least possible: a red node has no red child, and
// every path from the root down to a missing child has equally many black nodes.
#pragma once

#include <atomic>

#include "vms/rw_lock.h"
#include "vms/space/node.h"

namespace vms {

// Whether each node knows the size of the largest range in its subtree.
enum class KeepsLargest : u8 { no, yes };

class RbTree {
public:
    explicit RbTree(u64 key, KeepsLargest keeps = KeepsLargest::no)
        : lock_(key), keeps_largest_(keeps == KeepsLargest::yes) {}

    RwLock& lock() { return lock_; }
    const RwLock& lock() const { return lock_; }

    // The lock must be held, for reading at least.
    Node* first_ending_after(VirtAddr address) const;
    Node* first() const;
    static Node* next(const Node& node);
    Node* first_in(Range range) const;
    static Node* next_in(Range range, const Node& node);

    // The node at `address`. It first tries the one that it found last, and the next in that
    // direction.
    const Node* find_nearby(VirtAddr address) const;

    // Needs no lock. The result is a guess, unless the tree has kept its shape meanwhile.
    const Node* guess_at(VirtAddr address) const;

    // The lock must be held for writing.
    void insert(Node& node);
    void erase(Node& node);

    // Follows a change of a node's range in place, which must leave it between its neighbours.
    void resized(Node& node) {
        if (keeps_largest_) update_largest_from(&node);
    }

    Node* root() const { return root_; }
    u64 count() const { return count_.load(); }  // needs no lock

private:
    // Where a new node can be linked. Without a parent, it becomes the root.
    struct Vacancy {
        Node* parent = nullptr;
        Side side = Side::left;
    };

    Vacancy vacancy_for(Range range) const;
    Vacancy search_vacancy(Range range) const;
    u64 key() const { return lock_.key(); }
    void verify_locked() const;
    void replace(const Node& old, Node* with);
    void rotate(Node& node, Side down_to);
    void rotate_and_swap_colours(Node& node, Side down_to);
    void repair_red_parent(Node* node);
    void repair_missing_black(Node* node, Node* parent);
    void update_largest_from(Node* node);

    RwLock lock_;
    bool keeps_largest_;
    // Where the shortcuts start. Both are null or in the tree; readers write the second.
    Node* last_linked_ = nullptr;
    mutable std::atomic<const Node*> last_found_ = nullptr;
    Tracked<Node*, Field::tree_root> root_;
    TrackedAtomic<u64, Field::tree_count> count_;
};

}  // namespace vms
