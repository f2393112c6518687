// Lets the cores start each phase of a benchmark together, and times it.
#pragma once

#include "bench/system.h"

namespace bench {

inline u64 ticks() { return __builtin_ia32_rdtsc(); }

class Team {
public:
    void begin(unsigned cores);

    // Returns when all cores have come.
    void meet();

    // Every core calls it. `call(i)` makes the i-th of its calls, and says whether that succeeded.
    template <typename Call>
    void time(unsigned core, Timed what, u64 calls, Call call) {
        meet();
        if (core == 0) counts_before_ = system::counts();
        meet();
        const u64 start = ticks();
        repeat(calls, call);
        laps_[core] = {start, ticks(), calls};
        meet();
        if (core == 0) add_laps_to(report_.costs[static_cast<u64>(what)]);
        meet();
    }

    // The same for calls that only prepare or clean up.
    template <typename Call>
    void repeat(u64 calls, Call call) {
        for (u64 i = 0; i < calls; i++) {
            if (!call(i)) [[unlikely]]
                failed_calls_++;
        }
    }

    void note_used_bytes(u64 bytes) { report_.used_bytes = bytes; }
    Report report() const;

private:
    struct Lap {
        u64 start;
        u64 end;
        u64 calls;
    };

    void add_laps_to(Cost& cost);

    unsigned cores_ = 0;
    std::atomic<u32> arrived_ = 0;
    std::atomic<u32> meetings_ = 0;
    std::atomic<u64> failed_calls_ = 0;
    std::array<Lap, 64> laps_{};
    Counts counts_before_;
    Report report_;
};

}  // namespace bench
