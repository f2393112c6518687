#include "vms/space/rb_tree.h"

#include "vms/bugs.h"

namespace vms {
namespace {

// Damaged links can form a cycle, and a panic says more than a search that never ends.
class Descent {
public:
    void go_down_to(const Node* node) {
        constexpr unsigned deepest = 96;
        verify(++depth_ <= deepest, "a tree is deeper than any can be, at node", Word(node).bits);
    }

private:
    unsigned depth_ = 0;
};

bool is_red(const Node* node) { return node != nullptr && node->colour == Colour::red; }

// `child` may be missing, as long as its sibling is not.
Side side_of(const Node* child, const Node& parent) {
    return parent.left == child ? Side::left : Side::right;
}

void link(Node& parent, Side side, Node* child) {
    if (side == Side::left) {
        parent.left = child;
    } else {
        parent.right = child;
    }
    if (child != nullptr) child->parent = &parent;
}

Node* leftmost(Node* node) {
    while (node != nullptr && node->left != nullptr) node = node->left;
    return node;
}

Node* if_overlapping(Node* node, Range range) {
    return node != nullptr && node->range().overlaps(range) ? node : nullptr;
}

}  // namespace

Node* RbTree::first_ending_after(VirtAddr address) const {
    Node* found = nullptr;
    Descent descent;
    for (Node* node = root_; node != nullptr;) {
        descent.go_down_to(node);
        probe(Probe::tree_visit, node, address, key());
        if (node->range().contains(address)) return node;
        if (address < node->start) {
            found = node;
            node = node->left;
        } else {
            node = node->right;
        }
    }
    return found;
}

Node* RbTree::first() const { return leftmost(root_); }

Node* RbTree::next(const Node& node) {
    if (node.right != nullptr) return leftmost(node.right);
    const Node* child = &node;
    while (child->parent != nullptr && child->parent.get()->right == child) child = child->parent;
    return child->parent;
}

Node* RbTree::first_in(Range range) const {
    return if_overlapping(first_ending_after(range.start), range);
}

Node* RbTree::next_in(Range range, const Node& node) { return if_overlapping(next(node), range); }

void RbTree::verify_locked() const {
    if (planted(Bug::unlocked_vma_tree)) return;
    verify(lock_.is_written_by_caller(), "changing a tree without its write lock, of key", key());
}

void RbTree::insert(Node& node) {
    verify_locked();
    Node* parent = nullptr;
    Side side = Side::left;
    Descent descent;
    for (Node* below = root_; below != nullptr; below = below->child(side)) {
        descent.go_down_to(below);
        probe(Probe::tree_visit, below, node.start.get(), key());
        verify(!below->range().overlaps(node.range()), "ranges overlap at", node.start.get().value);
        parent = below;
        side = node.start.get() < below->start ? Side::left : Side::right;
    }

    probe(Probe::tree_link, &node, key());
    node.colour = Colour::red;
    if (parent == nullptr) {
        root_ = &node;
    } else {
        link(*parent, side, &node);
    }
    count_.store(count() + 1);
    repair_red_parent(&node);
}

// `node` is red, and its parent may be too.
void RbTree::repair_red_parent(Node* node) {
    while (is_red(node->parent)) {
        Node* parent = node->parent;
        Node* grandparent = parent->parent;
        const Side side = side_of(parent, *grandparent);

        Node* uncle = grandparent->child(opposite(side));
        if (is_red(uncle)) {
            // The grandparent hands its black to both children, and the problem moves up.
            probe(Probe::tree_recolour, grandparent, key());
            parent->colour = Colour::black;
            uncle->colour = Colour::black;
            grandparent->colour = Colour::red;
            node = grandparent;
            continue;
        }
        if (side_of(node, *parent) != side) {
            // Straighten a zigzag first.
            rotate(*parent, side);
        }
        rotate_and_swap_colours(*grandparent, opposite(side));
        return;
    }
    if (node->parent == nullptr) {
        probe(Probe::tree_recolour, node, key());
        node->colour = Colour::black;
    }
}

void RbTree::erase(Node& node) {
    verify_locked();
    // One position with at most one child goes: the node's own, or else its successor's.
    const bool has_both = node.left != nullptr && node.right != nullptr;
    Node& leaving = has_both ? *leftmost(node.right) : node;
    Node* orphan = leaving.left != nullptr ? leaving.left.get() : leaving.right.get();
    Node* orphans_parent = leaving.parent;
    const Colour lost = leaving.colour;

    probe(Probe::tree_unlink, &node, key());
    replace(leaving, orphan);

    if (has_both) {
        replace(node, &leaving);
        link(leaving, Side::left, node.left);
        link(leaving, Side::right, node.right);
        leaving.colour = node.colour;
        if (orphans_parent == &node) orphans_parent = &leaving;
    }
    node.parent = nullptr;
    node.left = nullptr;
    node.right = nullptr;
    node.colour = Colour::black;
    count_.store(count() - 1);

    if (lost == Colour::black) repair_missing_black(orphan, orphans_parent);
}

// The paths through `node`, which may be a missing child, are one black node short.
void RbTree::repair_missing_black(Node* node, Node* parent) {
    while (parent != nullptr && !is_red(node)) {
        const Side side = side_of(node, *parent);
        const Side far = opposite(side);

        if (is_red(parent->child(far))) {
            // Get a black sibling.
            rotate_and_swap_colours(*parent, side);
        }
        Node* sibling = parent->child(far);
        if (!is_red(sibling->left) && !is_red(sibling->right)) {
            // Shorten the sibling's paths too, and the problem moves up.
            probe(Probe::tree_recolour, sibling, key());
            sibling->colour = Colour::red;
            node = parent;
            parent = node->parent;
            continue;
        }
        if (!is_red(sibling->child(far))) {
            // Get the sibling's red child to its far side.
            rotate_and_swap_colours(*sibling, far);
        }
        // The parent comes down as the missing black, and the red child turns black in its place.
        node = parent->child(far)->child(far);
        rotate_and_swap_colours(*parent, side);
        break;
    }
    if (is_red(node)) {
        probe(Probe::tree_recolour, node, key());
        node->colour = Colour::black;
    }
}

// Turning down to the left, node(a, child(b, c)) becomes child(node(a, b), c).
// In both, the address order is a, node, b, child, c.
void RbTree::rotate(Node& node, Side down_to) {
    probe(Probe::tree_rotate, &node, key());
    Node& child = *node.child(opposite(down_to));
    replace(node, &child);
    link(node, opposite(down_to), child.child(down_to));
    link(child, down_to, &node);
}

void RbTree::rotate_and_swap_colours(Node& node, Side down_to) {
    rotate(node, down_to);
    Node& risen = *node.parent;
    const Colour colour = risen.colour;
    if (colour == node.colour) return;
    probe(Probe::tree_recolour, &risen, key());
    risen.colour = node.colour;
    node.colour = colour;
}

// Puts `with` where `old` hangs. The links of `old` itself stay as they are.
void RbTree::replace(const Node& old, Node* with) {
    if (Node* parent = old.parent) {
        link(*parent, side_of(&old, *parent), with);
        return;
    }
    root_ = with;
    if (with != nullptr) with->parent = nullptr;
}

}  // namespace vms
