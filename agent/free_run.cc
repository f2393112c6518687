#include "agent/free_run.h"

#include "agent/ring.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

void wake_all(CoreSet cores) {
    for (; cores != 0; cores &= cores - 1) bare::wake(lowest(cores));
}

}  // namespace

constinit FreeRun free_run;

void FreeRun::start(Workload workload, u64 count) {
    for (Core& core : cores()) {
        core.tally = {};
        core.set_state(CoreState::running);
    }
    for (apps::Score& score : workloads().scores()) std::construct_at(&score);
    workload_ = workload;
    count_ = count;
    is_pausing_ = false;
    parked_ = 0;
    working_ = platform::all_cores();
    is_active_ = true;
    invited_ = platform::all_cores();
    wake_all(platform::all_cores());
}

void FreeRun::pause() {
    is_pausing_ = true;
    wake_waiters();
    while (parked_ != platform::all_cores()) {
        bare::halt_until_woken();
        bare::discard_received_bytes();
    }
    is_active_ = false;
}

bool FreeRun::join_if_invited() {
    const CoreSet self = only(bare::current_cpu());
    if ((invited_ & self) == 0) return false;
    invited_ &= ~self;

    while (!is_pausing_ && workloads().step(space(), workload_, count_)) {
        mailbox().heartbeat = mailbox().heartbeat + 1;
        take_interrupts();
    }
    this_core().set_state(CoreState::idle);
    if (working_.fetch_and(~self) == self) wake_waiters();
    // Those still at work need this core's answers.
    sleep_until([this] { return is_pausing_ && working_ == 0; });

    platform::flush_tlb();
    if ((parked_.fetch_or(self) | self) == platform::all_cores()) bare::wake(bare::agent_cpu());
    return true;
}

void FreeRun::pass(Probe probe) {
    this_core().tally.count(probe);
    if (probe != Probe::tlb_answer) take_interrupts();
}

void FreeRun::wait_until(platform::WaitReason reason, FunctionRef<bool()> condition) {
    this_core().block_on(reason, condition);
    sleep_until(condition);
    this_core().set_state(CoreState::running);
}

void FreeRun::wake_waiters() {
    if (sleeping_ != 0) wake_all(sleeping_.exchange(0));
}

void FreeRun::interrupt(CoreId core) {
    interrupted_ |= only(core);
    bare::wake(core);
}

// The core says that it sleeps before it looks, so that no wake-up gets between look and halt.
void FreeRun::sleep_until(FunctionRef<bool()> condition) {
    const CoreSet self = only(bare::current_cpu());
    for (;;) {
        take_interrupts();
        sleeping_ |= self;
        if (condition()) break;
        bare::halt_until_woken();
    }
    sleeping_ &= ~self;
}

void FreeRun::take_interrupts() {
    const CoreSet self = only(bare::current_cpu());
    if ((interrupted_.load(std::memory_order_relaxed) & self) == 0) return;
    interrupted_ &= ~self;
    bare::deliver_interrupt(platform::all_cores());
}

}  // namespace agent
