// The step gate. One CPU has the turn and all others halt; the turn changes hands only at a probe.
// The order of steps is therefore total, and follows from the commands and the seed alone.
#pragma once

#include <atomic>
#include <optional>

#include "agent/calls.h"
#include "agent/step_filter.h"
#include "platform/bare/bare.h"
#include "platform/probe.h"

namespace agent {

enum class CoreState : u8 { idle, running, waiting };

struct Core {
    Tracked<CoreState, Field::core_state> state;
    Tracked<platform::WaitKind, Field::core_waits_for> waits_for;
    Tracked<u64, Field::core_wait_key> wait_key;

    Call call;
    Probe next_probe = Probe::call_begin;
    const FunctionRef<bool()>* awaited = nullptr;
    CoreSet interrupts = 0;  // the cores that this one has interrupted, until they answer

    bool is_blocked() const { return awaited != nullptr && !(*awaited)(); }
};

// How far one command lets the cores run.
struct Run {
    CoreSet movers = 0;
    u64 seed = 0;
    std::array<u64, 4> stop_before{};

    bool stops_before(Probe probe) const {
        const auto id = static_cast<u16>(probe);
        return (stop_before[id / 64] >> id % 64 & 1) != 0;
    }
};

static_assert(probe_count <= 8 * sizeof(Run::stop_before));

class Scheduler {
public:
    // On the agent's CPU. run() returns when the turn is back with the agent.
    void submit(CoreId core, const Call& call);
    void run(const Run& run);

    // On a core: halts until it has a call and the turn. end_call() gives the turn away.
    const Call& begin_call();
    void end_call();

    // On a core: holds it until it may pass `probe`. Returns whether the probe is a step.
    bool pass(Probe probe);

    // On a core: makes it wait at its next probe until `condition` holds. set_state() ends that.
    void block_on(platform::WaitReason reason, const FunctionRef<bool()>& condition);
    void set_state(CoreState state);

    // The target answers in a turn of its own, whether it is idle, waiting or held.
    void interrupt(CoreId core) { cores_[bare::current_cpu()].interrupts |= only(core); }

    CoreSet cores_in_calls() const { return in_calls_; }
    std::span<const Core> cores() const { return {cores_.data(), platform::core_count()}; }

private:
    struct Turn {
        bare::CpuId cpu = 0;
        bool is_for_interrupt = false;
    };

    CoreSet cores_due_to_answer() const;
    std::optional<Turn> choose() const;
    Turn next_turn();
    void hand_over();
    void await_turn();

    static constexpr bare::CpuId nobody = max_cores + 1;

    std::atomic<bare::CpuId> holder_ = nobody;
    bool turn_is_for_interrupt_ = false;
    bool has_moved_ = false;
    u64 turns_ = 0;
    CoreSet in_calls_ = 0;
    Run run_;
    StepFilter filter_;
    std::array<Core, max_cores> cores_;
};

extern Scheduler scheduler;

}  // namespace agent
