// LLFree's upper counters. A tree's free frames are counted in its own word and, while a core has
// reserved it, partly in that core's reservation, where no other core normally looks.
#pragma once

#include <array>

#include "platform/probe.h"
#include "vms/frames/early_allocator.h"
#include "vms/frames/geometry.h"

namespace vms {

// Blocks of one kind share trees, so that long-lived small ones do not spoil the huge ones.
// A tree may serve any kind at least as high as its own.
enum class TreeKind : u8 { fixed, movable, huge };
inline constexpr unsigned tree_kinds = 3;

struct TreeWord {
    u16 free : 13 = 0;
    u16 reserved : 1 = 0;
    u16 kind : 2 = 0;
};

struct ReservationWord {
    u64 free : 13 = 0;
    u64 row : 50 = 0;  // names the tree, and where the search resumes
    u64 present : 1 = 0;

    TreeIndex tree() const { return row / tree_rows; }
    bool names(TreeIndex index) const { return present && tree() == index; }
};

struct HistoryWord {
    u64 tree : 48 = 0;
    u64 count : 16 = 0;
};

// One of a core's reservations.
struct Slot {
    CoreId core;
    TreeKind kind;

    u64 key() const { return u64{core} * tree_kinds + static_cast<u64>(kind); }
};

// How many free frames a tree may have for a search to take it.
struct FreeBetween {
    u64 least;
    u64 most;
};

class Trees {
public:
    using Tree = TrackedAtomic<TreeWord, Field::frame_tree_word>;
    using Reservation = TrackedAtomic<ReservationWord, Field::reservation_word>;

    struct alignas(cache_line) Local {
        std::array<Reservation, tree_kinds> reservations;
        TrackedAtomic<HistoryWord, Field::free_history_word> history;
    };

    static u64 metadata_bytes(u64 trees, unsigned cores);

    // Every tree starts out wholly free.
    Trees(u64 trees, unsigned cores, Arena& metadata);

    // Subtracts from a reservation, syncing if it is short. Returns the word that it found.
    std::optional<ReservationWord> take_local(Slot slot, u64 count);
    void remember_row(Slot slot, RowIndex row);

    // Subtracts from a tree's own word, and lowers its kind to `kind`.
    bool take_global(TreeIndex tree, u64 count, TreeKind kind);
    void add_global(TreeIndex tree, u64 count, Probe reason);

    // Marks a tree as reserved and returns its whole count. Follow with assign() or release().
    std::optional<u64> reserve(TreeIndex tree, FreeBetween wanted, TreeKind kind);
    void assign(Slot slot, RowIndex row, u64 count);
    void release(TreeIndex tree, u64 count);

    // Ends a reservation, and gives its tree the kind `kind`. Returns the tree.
    std::optional<TreeIndex> take_over(Slot slot, TreeKind kind);

    // Returns how many of this core's frees in a row, before this one, went to `tree`.
    u64 note_free(CoreId core, TreeIndex tree);

    std::optional<Slot> holder_of(TreeIndex tree) const;
    // What an allocation can get at now: nothing while the tree is changing hands.
    u64 reachable_frames(TreeIndex tree) const;
    u64 free_frames() const;

    ReservationWord reservation(Slot slot) const {
        return locals_[slot.core].reservations[static_cast<u64>(slot.kind)].load();
    }
    TreeWord word(TreeIndex tree) const { return trees_[tree].load(); }
    u64 count() const { return trees_.size(); }
    std::span<const Tree> words() const { return trees_; }
    std::span<const Local> locals() const { return locals_; }

private:
    Reservation& local(Slot slot) {
        return locals_[slot.core].reservations[static_cast<u64>(slot.kind)];
    }
    bool sync(Slot slot, u64 count);

    std::span<Tree> trees_;
    std::span<Local> locals_;
};

}  // namespace vms
