#include "bench/team.h"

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

void Team::add_laps_to(Cost& cost) {
    u64 first_start = laps_[0].start;
    u64 last_end = laps_[0].end;
    for (unsigned core = 0; core < cores_; core++) {
        const Lap& lap = laps_[core];
        cost.calls += lap.calls;
        cost.core_ticks += lap.end - lap.start;
        first_start = std::min(first_start, lap.start);
        last_end = std::max(last_end, lap.end);
    }
    cost.wall_ticks += last_end - first_start;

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
