// Decides which probes become steps, so that a trace stays in proportion to what a person can use.
// A probe that is left out is still a place where another core may move.
#pragma once

#include <array>

#include "platform/platform.h"
#include "wire/agent_ids.h"
#include "wire/probe_ids.h"

namespace agent {

class StepFilter {
public:
    // A move starts with a step, so that its changes belong to none that the server has closed.
    void start_move() { move_has_step_ = false; }

    bool keeps(CoreId core, Probe probe) const {
        if (!move_has_step_ || is_always_kept(probe)) return true;
        const ProbeTraits traits = probe_traits[static_cast<u16>(probe)];
        if (traits.folds && probe == latest_probe_ && repeats_ >= most_repeats) return false;
        return steps_in_call_[core] < (traits.is_phase ? most_steps : most_detailed_steps);
    }

    // Notes that `core` passes `probe`, and returns whether that is a step.
    bool pass(CoreId core, Probe probe) {
        const bool kept = keeps(core, probe);
        if (probe == Probe::call_begin) steps_in_call_[core] = 0;
        if (kept && probe != Probe::tlb_answer) steps_in_call_[core]++;
        repeats_ = core == latest_core_ && probe == latest_probe_ ? repeats_ + 1 : 1;
        move_has_step_ = true;
        latest_core_ = core;
        latest_probe_ = probe;
        return kept;
    }

private:
    static constexpr u64 most_repeats = 8;
    static constexpr u64 most_detailed_steps = 500;
    static constexpr u64 most_steps = 1000;

    static bool is_always_kept(Probe probe) {
        return probe == Probe::call_begin || probe == Probe::call_end ||
               probe == Probe::wait_begin || probe == Probe::wait_end ||
               probe == Probe::tlb_answer || probe == Probe::call_refuse;
    }

    bool move_has_step_ = false;
    CoreId latest_core_ = 0;
    Probe latest_probe_ = Probe::call_begin;
    u64 repeats_ = 0;
    std::array<u64, max_cores> steps_in_call_{};
};

}  // namespace agent
