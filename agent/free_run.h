// The other way to run: all cores at once, on a workload, with nothing recorded.
// Interrupts are still taken only at probes and in waits, where the subsystem expects them.
#pragma once

#include <atomic>

#include "agent/core.h"
#include "wire/options.h"

namespace agent {

class FreeRun {
public:
    // On the agent's CPU. No call may be under way.
    void start(Workload workload, u64 count);

    // The same for the churn that has been planned. It goes on from where a pause has left it.
    void start_churn();

    // Calls `task` on every core, and returns when all have parked again.
    void run_once(void (*task)(CoreId));

    // As start(), for cores that find their work by themselves, and call attend() in between.
    void begin();

    // Returns when every core has finished its calls, flushed its TLB and halted.
    void pause();

    // How many calls the cores have made freely since this was last asked, up to a pause.
    u64 take_count_of_calls() { return std::exchange(calls_, 0); }

    bool is_active() const { return is_active_.load(std::memory_order_relaxed); }
    bool is_running(Workload workload) const { return is_active() && workload_ == workload; }
    bool is_working() const { return working_ != 0; }
    bool is_pausing() const { return is_pausing_; }

    // On a core between calls: answers shootdowns, and parks if a pause is wanted.
    void attend();
    bool wants_attention() const { return is_pausing_ || interrupted_ != 0; }

    // On an idle core: works until the pause, if a workload has been started.
    bool join_if_invited();

    // On a core, while active: what the platform's functions of these names do.
    void pass(Probe probe);
    void wait_until(platform::WaitReason reason, FunctionRef<bool()> condition);
    void wake_waiters(platform::WaitReason reason) {
        if (sleeping_ != 0) [[unlikely]]
            wake_sleepers(reason);
    }
    void interrupt(CoreId core);
    void take_interrupts() {
        const CoreSet self = only(machine::current_cpu());
        if ((interrupted_.load(std::memory_order_relaxed) & self) != 0) [[unlikely]]
            answer();
    }

private:
    void invite(std::optional<Workload> workload, u64 count);
    bool take_step();
    bool take_step_of_churn();
    void park();
    void doze_until(FunctionRef<bool()> condition);
    void sleep_until(FunctionRef<bool()> condition);
    void wake_sleepers(platform::WaitReason reason);
    void answer();

    std::optional<Workload> workload_;  // none for a churn or a task
    void (*task_)(CoreId) = nullptr;
    u64 count_ = 0;
    u64 calls_ = 0;
    std::atomic<bool> is_active_ = false;
    std::atomic<bool> is_pausing_ = false;
    std::atomic<CoreSet> invited_ = 0;
    std::atomic<CoreSet> working_ = 0;
    std::atomic<CoreSet> parked_ = 0;
    std::atomic<CoreSet> sleeping_ = 0;
    std::atomic<CoreSet> interrupted_ = 0;
};

extern FreeRun free_run;

}  // namespace agent
