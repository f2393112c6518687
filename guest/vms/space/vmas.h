// The mappings of a bucket. VMAs split when a call covers part of one, and are never merged.
#pragma once

#include "vms/space/node_pool.h"
#include "vms/space/rb_tree.h"
#include "vms/tunings.h"

namespace vms {

// Searching needs lock() held; every other method needs it held for writing.
class Vmas {
public:
    Vmas(u64 key, NodePool& nodes) : tree_(key), nodes_(nodes) {}

    RwLock& lock() { return tree_.lock(); }
    const RbTree& tree() const { return tree_; }

    Node* find(VirtAddr address) const { return first_in(Range::of(address, 1)); }
    Node* first_in(Range range) const { return tree_.first_in(range); }
    static Node* next_in(Range range, const Node& vma) { return RbTree::next_in(range, vma); }

    // Needs no lock, but the fault gate must have let the address in. Gives nothing if no VMA is
    // there, or if the tree has changed during the search.
    std::optional<Attributes> peek_at(VirtAddr address) const;

    // Needs one stocked node.
    void insert(Range range, Attributes attributes);
    void erase(Node& vma);

    // The same for a loose VMA, whose handle the application holds. The handle of an erased one
    // stays valid until 16 more have been erased here, since the API has no call to delete it.
    void insert_loose(Node& vma);
    void erase_to_loose(Node& vma);

    // How many splits, each needing a stocked node, it takes to fit `vma` into `range`.
    static u64 splits_to_fit(const Node& vma, Range range);

    // Splits off what lies outside `range`, and returns the VMA that is left inside.
    Node& fit(Node& vma, Range range);

private:
    Node& split(Node& vma, VirtAddr at);
    Node& link_new(Range range, Attributes attributes);

    void link(Node& vma);
    void unlink(Node& vma);

    RbTree tree_;
    std::atomic<u64> version_ = 0;  // for peek_at(): odd while the tree changes its shape
    NodePool& nodes_;
    std::array<Node*, 16> lately_erased_{};
    u64 erased_count_ = 0;
};

}  // namespace vms
