// Allocations with random sizes and lifetimes, as a long-running program makes them.
//
// They are numbered, and dealt to the cores in turn. Size, lifetime and touched pages follow from
// the seed and the number alone, so every kind of machine is asked for the same.
#pragma once

#include "apps/workloads/counted_calls.h"
#include "apps/workloads/distribution.h"

namespace apps {

struct ChurnPlan {
    static constexpr u64 every_page = 1 << 16;

    u64 count = 0;
    Distribution sizes;
    Distribution lifetimes;  // in later allocations of the same core
    u64 touched = 0;         // the share of each allocation's pages, out of `every_page`
    bool uses_malloc = false;
    unsigned cores = 1;
    u64 seed = 0;
    bool is_parallel = false;
};

class Churn {
public:
    // Shared out equally among the machine's cores. The table lies in the kernel's image, so it
    // takes no address and no frame from what is being measured.
    static constexpr u64 most_alive = 65536;

    // While no core works. What earlier plans have left alive dies during this one.
    void begin(const ChurnPlan& plan);

    // These three are about the calling core. It may step only while it has work, and the turn.
    bool has_work() const;
    bool has_turn() const;
    void step(CountedCalls& calls);

    // The core that may step next, unless the plan is parallel.
    CoreId whose_turn() const { return (planned_before_ + done_) % plan_.cores; }

    // Frees one of the calling core's allocations. False once it has none.
    bool clear_one(CountedCalls& calls);

    u64 done() const { return done_; }
    u64 alive() const;
    u64 cut_short() const { return cut_short_; }

private:
    struct Allocation {
        VirtAddr start;
        u32 pages = 0;  // 0 for a block of malloc's
        u32 due = 0;    // it dies when its core has made this many allocations
    };

    struct alignas(vms::cache_line) Worker {
        u64 next = 0;  // within the plan
        u64 made = 0;
        u64 alive = 0;
        Range untouched;
    };

    enum class Draw : u8 { size, lifetime, pages };

    u64 random_bits(const Worker& worker, Draw draw) const;
    static std::span<Allocation> own_table();

    void allocate(CountedCalls& calls, Worker& worker);
    static void touch_some(CountedCalls& calls, Worker& worker);
    static void free_earliest(CountedCalls& calls, Worker& worker);

    // Each core's part is a heap with the earliest death on top. A reset need not clear it.
    static std::array<Allocation, most_alive> table;

    ChurnPlan plan_;
    u64 planned_before_ = 0;
    std::atomic<u64> done_ = 0;
    std::atomic<u64> cut_short_ = 0;
    std::array<Worker, max_cores> workers_;
};

}  // namespace apps
