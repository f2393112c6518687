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
        time_whole(core, what, calls, [&] { repeat(calls, call); });
    }

    // The same for work that counts as `calls`, which may be none. Cores may differ in `what`.
    template <typename Work>
    void time_whole(unsigned core, Timed what, u64 calls, Work work) {
        meet();
        if (core == 0) counts_before_ = system::counts();
        meet();
        const u64 start = ticks();
        work();
        laps_[core] = {what, start, ticks(), calls};
        meet();
        if (core == 0) add_laps();
        meet();
    }

    // Counts a failure, unless `succeeded`, which it returns.
    bool require(bool succeeded) {
        if (!succeeded) [[unlikely]]
            failed_calls_++;
        return succeeded;
    }

    // For calls that only prepare or clean up.
    template <typename Call>
    void repeat(u64 calls, Call call) {
        for (u64 i = 0; i < calls; i++) require(call(i));
    }

    void note_used_bytes(u64 bytes) { report_.used_bytes = bytes; }
    Report report() const;

private:
    struct Lap {
        Timed what;
        u64 start;
        u64 end;
        u64 calls;
    };

    void add_laps();
    Cost& add_laps_of(Timed what);

    unsigned cores_ = 0;
    std::atomic<u32> arrived_ = 0;
    std::atomic<u32> meetings_ = 0;
    std::atomic<u64> failed_calls_ = 0;
    std::array<Lap, 64> laps_{};
    Counts counts_before_;
    Report report_;
};

// Of the benchmark that is running.
inline constinit Plan plan{};
inline constinit Team team;

}  // namespace bench
