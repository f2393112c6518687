// LLFree's lower allocator: finds a block inside one tree, with a counter for each child.
#pragma once

#include <array>

#include "vms/frames/bitfields.h"
#include "vms/frames/early_allocator.h"

namespace vms {

struct ChildWord {
    u16 free : 14 = 0;
    u16 huge : 1 = 0;       // used as a whole; its bits stay clear
    u16 splitting : 1 = 0;  // one core is turning it into single frames
};

class Lower {
public:
    using Child = TrackedAtomic<ChildWord, Field::frame_child_word>;

    // A tree's counters have a cache line to themselves, since different cores use different trees.
    struct alignas(cache_line) TreeChildren {
        std::array<Child, tree_children> children;
    };

    // A free block is `uncounted` while a call on another core has the child's counter lowered.
    enum class Supply : u8 { none, uncounted, ready };

    static u64 metadata_bytes(u64 trees);

    // Every frame starts out free.
    Lower(u64 trees, Arena& metadata);

    // Takes a block from the tree that `start` lies in, looking from that row on and wrapping.
    std::optional<Frame> get(RowIndex start, Order order);

    // These expect an aligned block in range, and fail unless it is wholly free, or wholly used.
    bool get_at(Frame first, Order order);
    bool put(Frame first, Order order);

    Supply supply(TreeIndex tree, Order order) const;

    const Child& child(ChildIndex index) const {
        return trees_[index / tree_children].children[index % tree_children];
    }
    std::span<const TreeChildren> trees() const { return trees_; }
    const Bitfields& bits() const { return bits_; }

private:
    Child& counter(ChildIndex index) {
        return trees_[index / tree_children].children[index % tree_children];
    }

    std::optional<Frame> get_in_child(ChildIndex index, RowIndex hint, Order order);
    bool decrement(ChildIndex index, Order order);
    void increment(ChildIndex index, Order order, Probe reason);
    bool swap_whole(ChildIndex index, Order order, ChildWord from, ChildWord to);
    bool take_whole(ChildIndex index, Order order);
    void split(ChildIndex index);
    Supply supply_in_child(ChildIndex index, Order order) const;

    std::span<TreeChildren> trees_;
    Bitfields bits_;
};

}  // namespace vms
