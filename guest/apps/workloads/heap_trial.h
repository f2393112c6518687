// A seeded property test of whatever heap the machine has. Anything wrong counts as a surprise.
//
// For `count` rounds each core allocates, resizes and frees at random, also blocks of other cores.
// A block must be aligned, and keep the marks that were written all over it: an overlap would spoil
// them, and so would a realloc that loses contents. Then core 0 uses the heap up, which must end in
// ENOMEM and harm no block, and frees it all.
#pragma once

#include "apps/heaps/through_calls.h"
#include "apps/workloads/counted_calls.h"

namespace apps {

class HeapTrial {
public:
    bool step(CountedCalls& calls, u64 seed, u64 count);

    // Frees one of the blocks that a paused trial has left. False if there is none.
    bool clear_one(CountedCalls& calls);
    void begin();

private:
    struct Slot {
        std::atomic<bool> is_busy = false;
        VirtAddr block;
        u64 size = 0;
        u64 tag = 0;
    };

    static void act(CountedCalls& calls, Slot& slot, u64 dice);
    static void allocate(CountedCalls& calls, Slot& slot, u64 dice);
    static void mark(CountedCalls& calls, Slot& slot, u64 tag);
    static void check(CountedCalls& calls, const Slot& slot, u64 up_to);
    bool grow_chain(CountedCalls& calls);

    std::array<Slot, 128> slots_;
    std::array<u64, max_cores> rounds_{};
    std::atomic<unsigned> cores_done_ = 0;
    bool is_exhausted_ = false;
    VirtAddr chain_;  // each block's first word leads to the one before
    u64 chain_length_ = 0;
};

}  // namespace apps
