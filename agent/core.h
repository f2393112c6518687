// What the agent knows of each core.
#pragma once

#include "agent/calls.h"
#include "platform/machine.h"
#include "platform/probe.h"

namespace agent {

enum class CoreState : u8 { idle, running, waiting };

// Counts for one call, or for one run of a workload.
struct Tally {
    u64 probes = 0;
    u64 lock_waits = 0;
    std::array<u32, probe_count> passed{};

    u32 times(Probe probe) const { return passed[static_cast<u16>(probe)]; }
    void count(Probe probe) {
        probes++;
        passed[static_cast<u16>(probe)]++;
    }
};

// The probes that the measures count. A total for every probe would not fit into the kernel's
// image.
inline constexpr std::array measured_probes{
    Probe::tree_visit,     Probe::tree_peek,      Probe::range_try, Probe::range_try_best,
    Probe::range_try_next, Probe::hole_try,       Probe::gap_try,   Probe::tree_rotate,
    Probe::fault_begin,    Probe::shootdown_begin};

// For each probe its place among those, or else the one after them.
inline constexpr auto place_in_totals = [] {
    std::array<u8, probe_count> places{};
    places.fill(measured_probes.size());
    u8 next = 0;
    for (const Probe probe : measured_probes) places[static_cast<u16>(probe)] = next++;
    return places;
}();

// Counts since boot. Only its own core writes them while cores move.
struct Totals {
    u64 calls = 0;
    u64 out_of_memory = 0;
    u64 lock_waits = 0;
    u64 lost_swaps = 0;
    u64 ipis = 0;
    std::array<u64, measured_probes.size() + 1> passed{};

    u64 times(Probe measured) const { return passed[place_in_totals[static_cast<u16>(measured)]]; }
};

struct Core {
    Tracked<CoreState, Field::core_state> state;
    Tracked<platform::WaitKind, Field::core_waits_for> waits_for;
    Tracked<u64, Field::core_wait_key> wait_key;

    Call call;
    Tally tally;
    Totals totals;
    Probe next_probe = Probe::call_begin;
    const FunctionRef<bool()>* awaited = nullptr;
    CoreSet interrupts = 0;  // the cores that this one has interrupted, until they answer

    void count(Probe probe) {
        tally.count(probe);
        totals.passed[place_in_totals[static_cast<u16>(probe)]]++;
    }

    bool is_blocked() const { return awaited != nullptr && !(*awaited)(); }
    u32 next_occurrence() const { return tally.times(next_probe) + 1; }

    // A recorded core then stays at its next probe until `condition` holds. set_state() ends that.
    void block_on(platform::WaitReason reason, const FunctionRef<bool()>& condition) {
        state = CoreState::waiting;
        waits_for = reason.kind;
        wait_key = reason.key;
        awaited = &condition;
        if (reason.kind != platform::WaitKind::lock) return;
        tally.lock_waits++;
        totals.lock_waits++;
    }

    void set_state(CoreState next) {
        state = next;
        waits_for = platform::WaitKind::nothing;
        wait_key = 0;
        awaited = nullptr;
    }
};

inline constinit std::array<Core, max_cores> all_cores;

inline std::span<Core> cores() { return {all_cores.data(), platform::core_count()}; }
inline Core& this_core() { return all_cores[machine::current_cpu()]; }

inline CoreId lowest(CoreSet set) { return std::countr_zero(set); }

inline void wake_all(CoreSet cores) {
    for (; cores != 0; cores &= cores - 1) machine::wake(lowest(cores));
}

// Halts until this core has a call and the turn, and runs the call to its end.
void run_call();

}  // namespace agent
