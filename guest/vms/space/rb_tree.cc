#include "vms/space/rb_tree.h"

#include "vms/bugs.h"

namespace vms {
namespace {

constexpr unsigned deepest = 96;

// Damaged links can form a cycle, and a panic says more than a search that never ends.
class Path {
public:
    void go_to(const Node* node) {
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

// The node before or after `node`, in the order of their addresses.
Node* neighbour(const Node& node, Side side) {
    if (Node* below = node.child(side)) {
        while (Node* further = below->child(opposite(side))) below = further;
        return below;
    }
    const Node* child = &node;
    while (child->parent != nullptr && child->parent.get()->child(side) == child) {
        child = child->parent;
    }
    return child->parent;
}

Node* if_overlapping(Node* node, Range range) {
    return node != nullptr && node->range().overlaps(range) ? node : nullptr;
}

void update_largest(Node& node) {
    const u64 left = node.left != nullptr ? node.left.get()->largest.get() : 0;
    const u64 right = node.right != nullptr ? node.right.get()->largest.get() : 0;
    node.largest = std::max({left, node.size.get(), right});
}

}  // namespace

Node* RbTree::first_ending_after(VirtAddr address) const {
    Node* found = nullptr;
    Path path;
    for (Node* node = root_; node != nullptr;) {
        path.go_to(node);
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

// A program mostly faults again in the same mapping, or runs on into the one beside it.
HOT_PATH const Node* RbTree::find_nearby(VirtAddr address) const {
    const Node* node = last_found_.load(std::memory_order_relaxed);
    if (node != nullptr) {
        if (node->range().contains(address)) return node;
        const bool is_beside =
            Range{node->start.get() - page_size, node->end() + page_size}.contains(address);
        node = is_beside ? neighbour(*node, address < node->start ? Side::left : Side::right)
                         : nullptr;
    }
    if (node == nullptr || !node->range().contains(address)) node = first_in(Range::of(address, 1));
    last_found_.store(node, std::memory_order_relaxed);
    return node;
}

// Nodes never leave their slabs, so even an outdated link leads to a node.
const Node* RbTree::guess_at(VirtAddr address) const {
    const Node* node = root_.peek();
    for (unsigned depth = 0; node != nullptr && depth < deepest; depth++) {
        probe(Probe::tree_peek, node, address, key());
        const VirtAddr start = node->start.peek();
        if (address - start < node->size.peek()) return node;
        node = address < start ? node->left.peek() : node->right.peek();
    }
    return nullptr;
}

Node* RbTree::first() const { return leftmost(root_); }

Node* RbTree::next(const Node& node) { return neighbour(node, Side::right); }

Node* RbTree::first_in(Range range) const {
    return if_overlapping(first_ending_after(range.start), range);
}

Node* RbTree::next_in(Range range, const Node& node) {
    return node.end() < range.end ? if_overlapping(next(node), range) : nullptr;
}

void RbTree::verify_locked() const {
    if (planted(Bug::unlocked_vma_tree)) return;
    verify(lock_.is_written_by_caller(), "changing a tree without its write lock, of key", key());
}

RbTree::Vacancy RbTree::search_vacancy(Range range) const {
    Vacancy found;
    Path path;
    for (Node* below = root_; below != nullptr; below = below->child(found.side)) {
        path.go_to(below);
        probe(Probe::tree_visit, below, range.start, key());
        verify(!below->range().overlaps(range), "ranges overlap at", range.start.value);
        found = {below, range.start < below->start ? Side::left : Side::right};
    }
    return found;
}

// Mappings are cut from one end of a free range, so each tends to touch the one before it. Nothing
// lies between two ranges that touch, so a missing child on that side is where a search would end.
HOT_PATH RbTree::Vacancy RbTree::vacancy_for(Range range) const {
    if (!is_watched() && last_linked_ != nullptr) [[likely]] {
        if (range.end == last_linked_->start && last_linked_->left == nullptr)
            return {last_linked_, Side::left};
        if (range.start == last_linked_->end() && last_linked_->right == nullptr)
            return {last_linked_, Side::right};
    }
    return search_vacancy(range);
}

HOT_PATH void RbTree::insert(Node& node) {
    verify_locked();
    const auto [parent, side] = vacancy_for(node.range());
    last_linked_ = &node;

    probe(Probe::tree_link, &node, key());
    node.colour = Colour::red;
    if (parent == nullptr) {
        root_ = &node;
    } else {
        link(*parent, side, &node);
    }
    count_.store_unordered(count() + 1);
    resized(node);
    repair_red_parent(&node);
}

// `node` is red, and its parent may be too.
HOT_PATH void RbTree::repair_red_parent(Node* node) {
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

HOT_PATH void RbTree::erase(Node& node) {
    verify_locked();
    if (last_linked_ == &node) last_linked_ = nullptr;
    last_found_.store(nullptr, std::memory_order_relaxed);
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
    count_.store_unordered(count() - 1);
    if (keeps_largest_) {
        node.largest = 0;
        if (orphans_parent != nullptr) update_largest_from(orphans_parent);
    }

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
    if (keeps_largest_) {
        update_largest(node);
        update_largest(child);
    }
}

void RbTree::update_largest_from(Node* node) {
    probe(Probe::gaps_update, node, key());
    for (Path path; node != nullptr; node = node->parent) {
        path.go_to(node);
        update_largest(*node);
    }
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
