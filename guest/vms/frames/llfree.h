// The page-frame allocator, after Wrenger et al., "LLFree: Scalable and Optionally-Persistent
// Page-Frame Allocation". It takes no lock.
//
// An allocation subtracts from the top down (reservation or tree, child, bits) and a free adds from
// the bottom up. So a counter can only understate, and passing it is a ticket to search below.
#pragma once

#include "vms/frames/lower.h"
#include "vms/frames/trees.h"

namespace vms {

enum class Mobility : u8 { fixed, movable };

// Whether a core reserves a tree that it keeps freeing into. The thesis kernel does not.
enum class ReserveOnFree : u8 { no, yes };

class LLFree {
public:
    static u64 metadata_bytes(u64 frames, unsigned cores);

    // Frames 0 to `frames` start out free.
    LLFree(u64 frames, unsigned cores, Arena& metadata,
           ReserveOnFree reserve_on_free = ReserveOnFree::no);

    // Gives ENOMEM only if no such block is free anywhere, and EINVAL for an order above 10.
    Result<Frame> get(CoreId core, Order order, Mobility mobility = Mobility::fixed);

    // Takes exactly this block. Gives ENOMEM if part of it is used, and EINVAL if it is no block.
    Result<> get_at(Frame first, Order order);

    // Frees a block, or an aligned part of one. Gives EINVAL, changing nothing, unless it is used.
    Result<> put(CoreId core, Frame first, Order order);

    // For boot: marks frames that are free so far as used, in blocks as large as possible.
    void mark_used(Frame first, Frame end);

    u64 frame_count() const { return frame_count_; }
    u64 free_frames() const { return trees_.free_frames(); }
    const Trees& trees() const { return trees_; }
    const Lower& lower() const { return lower_; }

private:
    bool reserves_trees() const { return trees_.count() > cores_; }
    bool is_block(Frame first, Order order) const;
    TreeKind kind_for(Order order, Mobility mobility) const;
    TreeIndex search_start(Slot slot) const;

    std::optional<Frame> try_get(Slot slot, Order order);
    std::optional<Frame> get_from_reservation(Slot slot, Order order);
    std::optional<Frame> search(Slot slot, Order order);
    std::optional<Frame> reserve_and_get(Slot slot, TreeIndex tree, FreeBetween wanted,
                                         Order order);
    std::optional<Frame> steal(Slot slot, Order order);
    std::optional<Frame> take_over(Slot thief, Slot victim, Order order);
    std::optional<Frame> get_from_any_tree(Slot slot, Order order);
    bool await_free_block(Order order);
    bool take_count_from(TreeIndex tree, u64 count);
    void reserve_if_freeing_often(CoreId core, TreeIndex tree);

    u64 frame_count_;
    unsigned cores_;
    ReserveOnFree reserve_on_free_;
    Trees trees_;
    Lower lower_;
};

}  // namespace vms
