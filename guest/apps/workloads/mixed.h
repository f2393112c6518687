// Random calls on a table of allocations that all cores share, so most frees are of another
// core's memory. Each allocation carries a tag, which shows if a frame ever has two users.
#pragma once

#include "apps/workloads/counted_calls.h"

namespace apps {

class Mixed {
public:
    void step(CountedCalls& calls);

    // Several cores may do this at once.
    void clear(CountedCalls& calls);

private:
    enum class Kind : u8 { none, mapping, hugetlb, heap, frames };

    // Belongs to the core that has set `busy`.
    struct Item {
        std::atomic<bool> busy = false;
        Kind kind = Kind::none;
        VirtAddr start;
        u64 size = 0;
        u64 tag = 0;  // what its first word must hold

        Range range() const { return Range::of(start, size); }
    };

    u64 random_below(u64 limit);
    void allocate(CountedCalls& calls, Item& item);
    void change(CountedCalls& calls, Item& item);
    void retag(CountedCalls& calls, Item& item);
    static void release(CountedCalls& calls, Item& item);
    void feed_hog(CountedCalls& calls);

    std::array<Item, 256> items_;
    std::atomic<u64> draws_ = 0;

    // A mapping that grows until no frame is left, stays a while, and goes.
    Item hog_;
    u64 hog_turns_ = 0;
    u64 hog_touched_ = 0;
};

}  // namespace apps
