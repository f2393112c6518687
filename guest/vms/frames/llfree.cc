#include "vms/frames/llfree.h"

namespace vms {
namespace {

u64 trees_for(u64 frames) { return round_up(frames, tree_frames) / tree_frames; }

// The i-th tree of the order 0, -1, +1, -2, +2, ... around `centre`, wrapping.
TreeIndex alternating(TreeIndex centre, u64 i, u64 trees) {
    const u64 distance = (i + 1) / 2;
    return (i % 2 == 0 ? centre + distance : centre + trees - distance) % trees;
}

}  // namespace

u64 LLFree::metadata_bytes(u64 frames, unsigned cores) {
    return Trees::metadata_bytes(trees_for(frames), cores) +
           Lower::metadata_bytes(trees_for(frames));
}

LLFree::LLFree(u64 frames, unsigned cores, Arena& metadata, ReserveOnFree reserve_on_free)
    : frame_count_(trees_for(frames) * tree_frames),
      cores_(cores),
      reserve_on_free_(reserve_on_free),
      trees_(trees_for(frames), cores, metadata),
      lower_(trees_for(frames), metadata) {
    // The last tree's frames beyond the end stay used for good.
    mark_used({frames}, {frame_count_});
    frame_count_ = frames;
}

HOT_PATH Result<Frame> LLFree::get(CoreId core, Order order, Mobility mobility) {
    if (order.value > max_order.value) return fail(Error::einval);
    probe(Probe::frames_get, order.frames());
    const Slot slot{core, kind_for(order, mobility)};
    do {
        const auto frame = try_get(slot, order);
        platform::wake_waiters({platform::WaitKind::frame_tree, platform::any_key});
        if (frame) return *frame;
    } while (await_free_block(order));
    return fail(Error::enomem);
}

HOT_PATH std::optional<Frame> LLFree::try_get(Slot slot, Order order) {
    if (reserves_trees()) {
        if (auto frame = get_from_reservation(slot, order)) return frame;
        if (auto frame = search(slot, order)) return frame;
        if (auto frame = steal(slot, order)) return frame;
    }
    return get_from_any_tree(slot, order);
}

HOT_PATH std::optional<Frame> LLFree::get_from_reservation(Slot slot, Order order) {
    const auto reserved = trees_.take_local(slot, order.frames());
    if (!reserved) return std::nullopt;

    const auto frame = lower_.get(reserved->row, order);
    if (!frame) {
        // The reservation may name another tree by now, so the count goes back to the tree itself.
        trees_.add_global(reserved->tree(), order.frames(), Probe::tree_undo);
    } else if (frame->row() != reserved->row) {
        trees_.remember_row(slot, frame->row());
    }
    return frame;
}

// Prefers partly used trees nearby, so that wholly free ones stay whole for huge blocks.
RARE_PATH std::optional<Frame> LLFree::search(Slot slot, Order order) {
    struct Pass {
        FreeBetween wanted;
        u64 first_probe;
        u64 end_probe;
    };
    constexpr u64 trees_per_cache_line = cache_line / sizeof(TreeWord);
    const u64 trees = trees_.count();
    const u64 near = std::clamp<u64>(trees / cores_ / 4, 8, 64);
    const std::array<Pass, 4> passes{{
        {{tree_frames / 16, tree_frames / 2}, 1, near},
        {{tree_frames / 64, tree_frames - tree_frames / 16}, 1, 2 * near},
        {{0, tree_frames - 1}, 1, near},
        {{0, tree_frames}, 0, trees},
    }};

    probe(Probe::frames_search);
    const TreeIndex centre = round_down(search_start(slot), trees_per_cache_line);
    for (const Pass& pass : passes) {
        const FreeBetween wanted{std::max(pass.wanted.least, order.frames()), pass.wanted.most};
        for (u64 i = pass.first_probe; i < std::min(pass.end_probe, trees); i++) {
            const TreeIndex tree = alternating(centre, i, trees);
            if (auto frame = reserve_and_get(slot, tree, wanted, order)) return frame;
        }
    }
    return std::nullopt;
}

std::optional<Frame> LLFree::reserve_and_get(Slot slot, TreeIndex tree, FreeBetween wanted,
                                             Order order) {
    const auto count = trees_.reserve(tree, wanted, slot.kind);
    if (!count) return std::nullopt;

    const auto frame = lower_.get(tree * tree_rows, order);
    if (frame) {
        trees_.assign(slot, frame->row(), *count - order.frames());
    } else {
        trees_.release(tree, *count);
    }
    return frame;
}

RARE_PATH std::optional<Frame> LLFree::steal(Slot slot, Order order) {
    probe(Probe::frames_steal);
    for (unsigned i = 0; i < cores_; i++) {
        for (unsigned kind = 0; kind < tree_kinds; kind++) {
            const Slot victim{(slot.core + i) % cores_, static_cast<TreeKind>(kind)};
            const auto frame = victim.kind <= slot.kind ? get_from_reservation(victim, order)
                                                        : take_over(slot, victim, order);
            if (frame) return frame;
        }
    }
    return std::nullopt;
}

// A lower kind of block would spoil a tree for its holder, so the whole tree changes hands.
std::optional<Frame> LLFree::take_over(Slot thief, Slot victim, Order order) {
    const ReservationWord seen = trees_.reservation(victim);
    if (!seen.present || trees_.reachable_frames(seen.tree()) < order.frames()) return std::nullopt;

    const auto tree = trees_.take_over(victim, thief.kind);
    if (!tree) return std::nullopt;
    return reserve_and_get(thief, *tree, {order.frames(), tree_frames}, order);
}

RARE_PATH std::optional<Frame> LLFree::get_from_any_tree(Slot slot, Order order) {
    const TreeIndex start = search_start(slot);
    for (u64 i = 0; i < trees_.count(); i++) {
        const TreeIndex tree = (start + i) % trees_.count();
        if (!trees_.take_global(tree, order.frames(), slot.kind)) continue;
        if (auto frame = lower_.get(tree * tree_rows, order)) return frame;
        trees_.add_global(tree, order.frames(), Probe::tree_undo);
    }
    return std::nullopt;
}

// A core in the middle of a call may hold a whole tree's count, so a failed search proves nothing.
// If the bits show a free block, this waits until it is counted or gone, and asks for another try.
// The core that holds the count waits for nothing meanwhile, so the wait ends.
RARE_PATH bool LLFree::await_free_block(Order order) {
    probe(Probe::frames_recheck);
    for (TreeIndex tree = 0; tree < trees_.count(); tree++) {
        if (lower_.supply(tree, order) == Lower::Supply::none) continue;
        platform::wait_until({platform::WaitKind::frame_tree, tree}, [&] {
            const Lower::Supply supply = lower_.supply(tree, order);
            return supply == Lower::Supply::none ||
                   (supply == Lower::Supply::ready &&
                    trees_.reachable_frames(tree) >= order.frames());
        });
        return true;
    }
    return false;
}

Result<> LLFree::get_at(Frame first, Order order) {
    if (!is_block(first, order)) return fail(Error::einval);
    if (!take_count_from(first.tree(), order.frames())) return fail(Error::enomem);

    const bool taken = lower_.get_at(first, order);
    if (!taken) trees_.add_global(first.tree(), order.frames(), Probe::tree_undo);
    platform::wake_waiters({platform::WaitKind::frame_tree, platform::any_key});
    if (!taken) return fail(Error::enomem);
    return {};
}

bool LLFree::take_count_from(TreeIndex tree, u64 count) {
    if (trees_.take_global(tree, count, TreeKind::fixed)) return true;
    const auto holder = trees_.holder_of(tree);
    const auto reserved = holder ? trees_.take_local(*holder, count) : std::nullopt;
    if (!reserved) return false;
    if (reserved->tree() == tree) return true;
    trees_.add_global(reserved->tree(), count, Probe::tree_undo);
    return false;
}

Result<> LLFree::put(CoreId core, Frame first, Order order) {
    if (!is_block(first, order)) return fail(Error::einval);
    probe(Probe::frames_put, first.address(), order.frames());
    if (!lower_.put(first, order)) return fail(Error::einval);
    trees_.add_global(first.tree(), order.frames(), Probe::tree_increment);
    if (reserve_on_free_ == ReserveOnFree::yes && reserves_trees()) {
        reserve_if_freeing_often(core, first.tree());
    }
    platform::wake_waiters({platform::WaitKind::frame_tree, platform::any_key});
    return {};
}

void LLFree::reserve_if_freeing_often(CoreId core, TreeIndex tree) {
    constexpr u64 often = 4;
    if (trees_.note_free(core, tree) < often) return;
    const Slot slot{core, static_cast<TreeKind>(trees_.word(tree).kind)};
    if (const auto count = trees_.reserve(tree, {tree_frames / 16, tree_frames}, slot.kind)) {
        trees_.assign(slot, tree * tree_rows, *count);
    }
}

void LLFree::mark_used(Frame first, Frame end) {
    while (first.number < end.number) {
        Order order = max_order;
        while (first.number % order.frames() != 0 || first.number + order.frames() > end.number) {
            order.value--;
        }
        verify(get_at(first, order).has_value(), "a boot frame is used twice", first.number);
        first.number += order.frames();
    }
}

bool LLFree::is_block(Frame first, Order order) const {
    return order.value <= max_order.value && first.number % order.frames() == 0 &&
           first.number < frame_count_ && order.frames() <= frame_count_ - first.number;
}

// With few trees, a reservation of each kind on each core would take them all.
TreeKind LLFree::kind_for(Order order, Mobility mobility) const {
    if (trees_.count() < u64{tree_kinds} * cores_) return TreeKind::fixed;
    if (order.is_huge()) return TreeKind::huge;
    return mobility == Mobility::movable ? TreeKind::movable : TreeKind::fixed;
}

TreeIndex LLFree::search_start(Slot slot) const {
    const ReservationWord previous = trees_.reservation(slot);
    return previous.present ? previous.tree() : trees_.count() * slot.core / cores_;
}

}  // namespace vms
