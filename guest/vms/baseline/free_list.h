// The baseline's list of free frames: runs in address order, each with its node in its first frame.
#pragma once

#include <atomic>

#include "platform/platform.h"
#include "platform/probe.h"
#include "vms/frames/geometry.h"

namespace vms {

// Its owner locks it.
class FreeList {
public:
    struct Block {
        Tracked<u64, Field::free_block_size> size;
        Block* next = nullptr;

        PhysRange range() const { return PhysRange::of(platform::physical(this), size); }
    };

    // An aligned block from the upper end of the first run that has one.
    std::optional<Frame> take(Order order);

    // Adds a run and merges it with its neighbours. `below` may name any block that lies lower,
    // to shorten the search. Returns the block that the run has become part of.
    Block* give(PhysRange run, Block* below = nullptr);

    u64 frames() const { return frames_; }
    const Block* first() const { return first_; }

private:
    static Block* make_block(PhysRange run, Block* next);

    Block* first_ = nullptr;
    std::atomic<u64> frames_ = 0;
};

}  // namespace vms
