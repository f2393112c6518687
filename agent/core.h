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

// Counts since boot. Only its own core writes them while cores move.
struct Totals {
    u64 calls = 0;
    u64 out_of_memory = 0;
    u64 lock_waits = 0;
    u64 lost_swaps = 0;
    u64 ipis = 0;
    std::array<u64, probe_count> passed{};

    u64 times(Probe probe) const { return passed[static_cast<u16>(probe)]; }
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
        totals.passed[static_cast<u16>(probe)]++;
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
