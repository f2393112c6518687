#include "agent/inspect/check.h"

namespace agent {
namespace {

using vms::Node;

class TreeCheck {
public:
    TreeCheck(const vms::RbTree& tree, vms::NodeKind kind, Report report)
        : tree_(tree), kind_(kind), report_(report) {}

    // Returns whether the links are sound.
    bool run() {
        black_height(tree_.root(), nullptr, 0);
        if (links_hold_ && nodes_ != tree_.count()) report_(Violation::tree_count, key(), nodes_);
        return links_hold_;
    }

private:
    static constexpr unsigned deepest = 96;  // twice the height of any tree that fits in memory

    u64 key() const { return tree_.lock().key(); }
    void flag(Violation violation, const Node* node) { report_(violation, key(), Word(node).bits); }

    // A child must name its parent, so no cycle is followed and no node is visited twice.
    u64 black_height(const Node* node, const Node* parent, unsigned depth) {
        if (node == nullptr) return 0;
        if (!is_node(node) || node->parent != parent || depth > deepest ||
            (node->left != nullptr && node->left.get() == node->right.get())) {
            flag(Violation::tree_link, node);
            links_hold_ = false;
            return 0;
        }
        const u64 left = black_height(node->left, node, depth + 1);
        check_node(*node, parent);
        const u64 right = black_height(node->right, node, depth + 1);
        if (links_hold_ && left != right) flag(Violation::tree_black_height, node);
        if (links_hold_) check_largest(*node);
        return left + (node->colour == vms::Colour::black ? 1 : 0);
    }

    void check_node(const Node& node, const Node* parent) {
        nodes_++;
        if (node.kind != kind_ || node.range().empty() || !node.start.get().is_page_aligned() ||
            !node.end().is_page_aligned()) {
            flag(Violation::node_shape, &node);
        }
        if (node.start.get() < end_of_previous_) flag(Violation::tree_order, &node);
        end_of_previous_ = node.end();
        if (node.colour == vms::Colour::red &&
            (parent == nullptr || parent->colour == vms::Colour::red)) {
            flag(Violation::tree_red, &node);
        }
    }

    void check_largest(const Node& node) {
        if (kind_ != vms::NodeKind::free || !vms::tuned(Tuning::gap_tree)) return;
        u64 largest = node.size;
        for (const Node* child : {node.left.get(), node.right.get()}) {
            if (child != nullptr) largest = std::max(largest, child->largest.get());
        }
        if (node.largest != largest) flag(Violation::tree_largest, &node);
    }

    const vms::RbTree& tree_;
    vms::NodeKind kind_;
    Report report_;
    bool links_hold_ = true;
    u64 nodes_ = 0;
    VirtAddr end_of_previous_;
};

// Is given a bucket's addresses in ascending order, and walks its three trees alongside.
class TilingCheck {
public:
    TilingCheck() = default;
    TilingCheck(const vms::Bucket& bucket, Design design)
        : bucket_(&bucket), gaps_are_free_(design == Design::global) {
        std::ranges::transform(trees_of(bucket), next_.begin(), &vms::RbTree::first);
    }

    void expect(Range owned, Report report) {
        bool after_free = false;
        VirtAddr at = owned.start;
        while (!failed_ && at < owned.end) {
            const Node*& node = lowest_left(report);
            if (gaps_are_free_ && (node == nullptr || node->start.get() >= owned.end)) return;
            if (gaps_are_free_) at = std::max(at, node->start.get());
            if (node == nullptr || node->start.get() != at || node->range().empty() ||
                node->end() > owned.end) {
                return fail_at(at, report);
            }
            const bool is_free = node->kind == vms::NodeKind::free;
            if (is_free && after_free) report(Violation::free_ranges_touch, bucket_->id, at.value);
            after_free = is_free;
            at = node->end();
            node = vms::RbTree::next(*node);
        }
    }

    void expect_no_more(Report report) {
        const Node* left_over = lowest_left(report);
        if (!failed_ && left_over != nullptr) fail_at(left_over->start, report);
    }

private:
    // A VMA whose range has been returned covers nothing. That is sound only under its lock.
    const Node*& lowest_left(Report report) {
        const Node*& vma = next_.front();
        for (; vma != nullptr && vma->flags.get().range_returned; vma = vms::RbTree::next(*vma)) {
            if (bucket_->vmas.tree().lock().state().writer_plus_one != 0) continue;
            report(Violation::range_returned, bucket_->id, vma->start.get().value);
        }
        return *std::ranges::min_element(next_, {}, [](const Node* node) {
            return node != nullptr ? node->start.get().value : ~u64{0};
        });
    }

    void fail_at(VirtAddr at, Report report) {
        report(Violation::tiling, bucket_->id, at.value);
        failed_ = true;
    }

    const vms::Bucket* bucket_ = nullptr;
    bool gaps_are_free_ = false;
    std::array<const Node*, 3> next_{};
    bool failed_ = false;
};

void check_tiling(const vms::AddressSpace& space, Report report) {
    std::array<TilingCheck, vms::bucket_count> tilings;
    for (const vms::Bucket& bucket : space.buckets)
        tilings[bucket.id] = TilingCheck(bucket, space.design);

    const auto owners = space.superblocks.owners();
    const u64 size = space.superblocks.size();
    for (u64 first = 0, end = 0; first < owners.size(); first = end) {
        const u8 byte = owners[first].load();
        while (end < owners.size() && owners[end].load() == byte) end++;
        if (byte < platform::core_count()) {
            const VirtAddr start = space.superblocks.area().start + first * size;
            tilings[byte].expect(Range::of(start, (end - first) * size), report);
        } else if (byte != vms::Superblocks::free) {
            report(Violation::superblock_byte, first, byte);
        }
    }
    for (const Range& zone : space.outside_zones()) {
        tilings[vms::outside_bucket].expect(zone, report);
    }
    for (TilingCheck& tiling : tilings) tiling.expect_no_more(report);
}

// For all buckets together, since a VMA from new_vma may come from another bucket's slab.
void check_no_node_is_lost(const vms::AddressSpace& space, Report report) {
    u64 in_use = 0;
    u64 linked = 0;
    for (const vms::Bucket& bucket : space.buckets) {
        const vms::Slab* broken = for_each_slab(bucket, [&](const vms::Slab& slab) {
            in_use += std::ranges::count_if(slab.nodes, [](const Node& node) {
                return node.kind != vms::NodeKind::spare && node.kind != vms::NodeKind::loose;
            });
        });
        if (broken != nullptr) report(Violation::slab_list, bucket.id, Word(broken).bits);
        for (const vms::RbTree* tree : trees_of(bucket)) linked += tree->count();
    }
    if (in_use != linked) report(Violation::node_lost, in_use, linked);
}

void check_lock(const vms::RwLock& lock, Report report) {
    const vms::LockWord word = lock.state();
    const CoreSet by_hand = lock.held_by_hand();
    const u64 holders = u64{word.readers} + (word.writer_plus_one != 0 ? 1 : 0);
    if (lock.holders() != by_hand || holders != static_cast<u64>(std::popcount(by_hand))) {
        report(Violation::lock_held, lock.key(), Word(word).bits);
    }
}

}  // namespace

bool check_trees(const vms::AddressSpace& space, Report report) {
    bool links_hold = true;
    for (const vms::Bucket& bucket : space.buckets) {
        links_hold &= TreeCheck(bucket.vmas.tree(), vms::NodeKind::vma, report).run();
        links_hold &= TreeCheck(bucket.free_ranges.tree(), vms::NodeKind::free, report).run();
        links_hold &= TreeCheck(bucket.taken.tree(), vms::NodeKind::taken, report).run();
    }
    return links_hold;
}

bool check_buckets(const vms::AddressSpace& space, Report report) {
    for_each_lock(space, [&](const vms::RwLock& lock) { check_lock(lock, report); });
    const bool links_hold = check_trees(space, report);
    check_no_node_is_lost(space, report);
    if (links_hold) check_tiling(space, report);
    return links_hold;
}

}  // namespace agent
