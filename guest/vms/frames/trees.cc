#include "vms/frames/trees.h"

namespace vms {
namespace {

constexpr unsigned sync_attempts = 8;

u16 bits_of(TreeKind kind) { return static_cast<u16>(kind); }

}  // namespace

u64 Trees::metadata_bytes(u64 trees, unsigned cores) {
    return Arena::bytes_for<Tree>(trees) + Arena::bytes_for<Local>(cores);
}

Trees::Trees(u64 trees, unsigned cores, Arena& metadata)
    : trees_(metadata.take<Tree>(trees)), locals_(metadata.take<Local>(cores)) {
    for (Tree& tree : trees_) std::construct_at(&tree, TreeWord{.free = tree_frames});
}

std::optional<ReservationWord> Trees::take_local(Slot slot, u64 count) {
    if (!reservation(slot).present) return std::nullopt;
    for (unsigned attempt = 0; attempt < sync_attempts; attempt++) {
        probe(Probe::local_decrement, slot.key(), count);
        const auto found = local(slot).try_update([&](ReservationWord& word) {
            if (word.free < count) return false;
            word.free -= count;
            return true;
        });
        if (found || !sync(slot, count)) return found;
    }
    return std::nullopt;
}

// Moves the frames that were freed into the reserved tree to its reservation, if then there are
// `count`. Returns whether trying again is worthwhile.
RARE_PATH bool Trees::sync(Slot slot, u64 count) {
    const ReservationWord seen = reservation(slot);
    if (!seen.present) return false;
    const TreeIndex tree = seen.tree();

    probe(Probe::sync_take, tree);
    const auto global = trees_[tree].try_update([&](TreeWord& word) {
        if (!word.reserved || seen.free + u64{word.free} < count) return false;
        word.free = 0;
        return true;
    });
    if (!global) return false;

    const u64 taken = global->free;
    probe(Probe::sync_add, slot.key(), taken);
    const auto added = local(slot).try_update([&](ReservationWord& word) {
        if (!word.names(tree)) return false;
        word.free += taken;
        return true;
    });
    if (!added) add_global(tree, taken, Probe::sync_revert);
    return true;
}

void Trees::remember_row(Slot slot, RowIndex row) {
    probe(Probe::row_hint_store, slot.key(), row);
    local(slot).try_update([&](ReservationWord& word) {
        if (!word.names(row / tree_rows)) return false;
        word.row = row;
        return true;
    });
}

bool Trees::take_global(TreeIndex tree, u64 count, TreeKind kind) {
    if (word(tree).free < count) return false;
    probe(Probe::tree_decrement, tree, count);
    const auto taken = trees_[tree].try_update([&](TreeWord& word) {
        if (word.free < count) return false;
        if (word.free == tree_frames || bits_of(kind) < word.kind) word.kind = bits_of(kind);
        word.free -= count;
        return true;
    });
    return taken.has_value();
}

void Trees::add_global(TreeIndex tree, u64 count, Probe reason) {
    probe(reason, tree, count);
    trees_[tree].update([&](TreeWord& word) { word.free += count; });
}

std::optional<u64> Trees::reserve(TreeIndex tree, FreeBetween wanted, TreeKind kind) {
    const auto suits = [&](TreeWord word) {
        return !word.reserved && wanted.least <= word.free && word.free <= wanted.most &&
               (word.kind == bits_of(kind) || word.free == tree_frames);
    };
    probe(Probe::search_probe, tree, wanted.least, wanted.most);
    if (!suits(word(tree))) return std::nullopt;

    probe(Probe::tree_reserve, tree);
    const auto found = trees_[tree].try_update([&](TreeWord& word) {
        if (!suits(word)) return false;
        word = {.free = 0, .reserved = 1, .kind = bits_of(kind)};
        return true;
    });
    if (!found) return std::nullopt;
    return u64{found->free};
}

void Trees::assign(Slot slot, RowIndex row, u64 count) {
    probe(Probe::reservation_swap, slot.key(), row / tree_rows);
    const ReservationWord displaced =
        local(slot).exchange({.free = count, .row = row, .present = 1});
    if (displaced.present) release(displaced.tree(), displaced.free);
}

void Trees::release(TreeIndex tree, u64 count) {
    probe(Probe::tree_release, tree, count);
    trees_[tree].update([&](TreeWord& word) {
        word.free += count;
        word.reserved = 0;
    });
}

std::optional<TreeIndex> Trees::take_over(Slot slot, TreeKind kind) {
    probe(Probe::reservation_drain, slot.key());
    const ReservationWord drained = local(slot).exchange({});
    if (!drained.present) return std::nullopt;
    trees_[drained.tree()].update([&](TreeWord& word) { word.kind = bits_of(kind); });
    release(drained.tree(), drained.free);
    return drained.tree();
}

u64 Trees::note_free(CoreId core, TreeIndex tree) {
    constexpr u64 longest = 0xffff;
    probe(Probe::history_update, tree);
    const HistoryWord before = locals_[core].history.update([&](HistoryWord& word) {
        word.count = word.tree == tree ? std::min(u64{word.count} + 1, longest) : 1;
        word.tree = tree;
    });
    return before.tree == tree ? before.count : 0;
}

std::optional<Slot> Trees::holder_of(TreeIndex tree) const {
    for (CoreId core = 0; core < locals_.size(); core++) {
        for (unsigned kind = 0; kind < tree_kinds; kind++) {
            const Slot slot{core, static_cast<TreeKind>(kind)};
            if (reservation(slot).names(tree)) return slot;
        }
    }
    return std::nullopt;
}

u64 Trees::reachable_frames(TreeIndex tree) const {
    const TreeWord global = word(tree);
    if (!global.reserved) return global.free;
    const auto holder = holder_of(tree);
    return holder ? u64{global.free} + reservation(*holder).free : 0;
}

u64 Trees::free_frames() const {
    u64 sum = 0;
    for (const Tree& tree : trees_) sum += tree.load().free;
    for (const Local& each : locals_) {
        for (const Reservation& reserved : each.reservations) sum += reserved.load().free;
    }
    return sum;
}

}  // namespace vms
