#include "vms/frames/lower.h"

namespace vms {
namespace {

constexpr ChildWord wholly_free{.free = child_frames};
constexpr ChildWord huge{.huge = 1};

u64 children_in(Order order) { return std::max<u64>(order.frames() / child_frames, 1); }

}  // namespace

u64 Lower::metadata_bytes(u64 trees) {
    return Arena::bytes_for<TreeChildren>(trees) +
           Arena::bytes_for<Bitfields::Row>(trees * tree_rows);
}

Lower::Lower(u64 trees, Arena& metadata)
    : trees_(metadata.take<TreeChildren>(trees)),
      bits_(metadata.take<Bitfields::Row>(trees * tree_rows)) {
    for (TreeChildren& tree : trees_) {
        for (Child& each : tree.children) std::construct_at(&each, wholly_free);
    }
}

HOT_PATH std::optional<Frame> Lower::get(RowIndex start, Order order) {
    const ChildIndex first = start / tree_rows * tree_children;
    const u64 stride = children_in(order);
    const ChildIndex hint = round_down(start / child_rows, stride);
    for (u64 i = 0; i < tree_children; i += stride) {
        const ChildIndex index = first + (hint + i) % tree_children;
        if (child(index).load().free < std::min(order.frames(), child_frames)) continue;
        if (auto frame = get_in_child(index, start, order)) return frame;
    }
    return std::nullopt;
}

HOT_PATH std::optional<Frame> Lower::get_in_child(ChildIndex index, RowIndex hint, Order order) {
    if (order.is_huge()) {
        if (!take_whole(index, order)) return std::nullopt;
        return Frame{index * child_frames};
    }
    if (!decrement(index, order)) return std::nullopt;
    const auto frame = bits_.take_any(index, hint, order);
    if (!frame) increment(index, order, Probe::child_undo);
    return frame;
}

bool Lower::get_at(Frame first, Order order) {
    if (order.is_huge()) return take_whole(first.child(), order);
    if (!decrement(first.child(), order)) return false;
    if (bits_.take(first, order)) return true;
    increment(first.child(), order, Probe::child_undo);
    return false;
}

bool Lower::put(Frame first, Order order) {
    if (order.is_huge()) {
        probe(Probe::huge_free, first.child(), children_in(order));
        return swap_whole(first.child(), order, huge, wholly_free);
    }
    if (child(first.child()).load().huge) split(first.child());
    if (!bits_.release(first, order)) return false;
    increment(first.child(), order, Probe::child_increment);
    return true;
}

// A huge child counts no free frames, so this fails for it too.
bool Lower::decrement(ChildIndex index, Order order) {
    probe(Probe::child_decrement, index, order.frames());
    const auto lowered = counter(index).try_update([&](ChildWord& word) {
        if (word.free < order.frames()) return false;
        word.free -= order.frames();
        return true;
    });
    return lowered.has_value();
}

void Lower::increment(ChildIndex index, Order order, Probe reason) {
    probe(reason, index, order.frames());
    counter(index).update([&](ChildWord& word) { word.free += order.frames(); });
}

bool Lower::take_whole(ChildIndex index, Order order) {
    probe(Probe::huge_take, index, children_in(order));
    return swap_whole(index, order, wholly_free, huge);
}

bool Lower::swap_whole(ChildIndex index, Order order, ChildWord from, ChildWord to) {
    if (children_in(order) == 2) return counter(index).compare_and_swap_pair(from, to);
    return counter(index).compare_and_swap(from, to);
}

// The splitter is elected in the child's word. Electing by row 0 would let a delayed core win
// again, after another had split the child and freed that row.
void Lower::split(ChildIndex index) {
    probe(Probe::split_elect, index);
    if (!counter(index).compare_and_swap(huge, {.huge = 1, .splitting = 1})) {
        platform::wait_until({platform::WaitKind::frame_tree, index / tree_children},
                             [&] { return !child(index).load().splitting; });
        return;
    }
    probe(Probe::split_fill, index);
    bits_.fill(index);
    probe(Probe::split_commit, index);
    counter(index).store({});
    platform::wake_waiters({platform::WaitKind::frame_tree, platform::any_key});
}

Lower::Supply Lower::supply(TreeIndex tree, Order order) const {
    Supply best = Supply::none;
    const u64 stride = children_in(order);
    for (ChildIndex index = tree * tree_children; index < (tree + 1) * tree_children;
         index += stride) {
        Supply here = supply_in_child(index, order);
        if (stride == 2) here = std::min(here, supply_in_child(index + 1, order));
        best = std::max(best, here);
    }
    return best;
}

Lower::Supply Lower::supply_in_child(ChildIndex index, Order order) const {
    const ChildWord word = child(index).load();
    if (word.huge || !bits_.has_free_block(index, order)) return Supply::none;
    return word.free >= std::min(order.frames(), child_frames) ? Supply::ready : Supply::uncounted;
}

}  // namespace vms
