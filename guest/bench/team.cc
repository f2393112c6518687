#include "bench/team.h"

#include <span>

namespace bench {

void Team::begin(unsigned cores) {
    cores_ = cores;
    failed_calls_ = 0;
    report_ = {};
}

void Team::meet() {
    const u32 meeting = meetings_;
    if (++arrived_ < cores_) return system::wait_while(meetings_, meeting);
    arrived_ = 0;
    meetings_++;
    system::wake_all(meetings_);
}

Cost& Team::add_laps_of(Timed what) {
    Cost& cost = report_.costs[static_cast<u64>(what)];
    u64 first_start = ~u64{0};
    u64 last_end = 0;
    for (const Lap& lap : std::span(laps_).first(cores_)) {
        if (lap.what != what || lap.calls == 0) continue;
        cost.calls += lap.calls;
        cost.core_ticks += lap.end - lap.start;
        first_start = std::min(first_start, lap.start);
        last_end = std::max(last_end, lap.end);
    }
    if (last_end != 0) cost.wall_ticks += last_end - first_start;
    return cost;
}

// If core 0 has done something else than the others, the counts are theirs.
void Team::add_laps() {
    const Timed of_the_others = laps_[cores_ - 1].what;
    if (laps_[0].what != of_the_others) add_laps_of(laps_[0].what);
    Cost& cost = add_laps_of(of_the_others);

    const Counts now = system::counts();
    cost.counts.lock_waits += now.lock_waits - counts_before_.lock_waits;
    cost.counts.lost_swaps += now.lost_swaps - counts_before_.lost_swaps;
    cost.counts.ipis += now.ipis - counts_before_.ipis;
}

Report Team::report() const {
    Report report = report_;
    report.failed_calls = failed_calls_;
    report.clock = ticks();
    return report;
}

}  // namespace bench
