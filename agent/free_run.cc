#include "agent/free_run.h"

#include "agent/application.h"
#include "agent/ring.h"
#include "agent/subsystem.h"

namespace agent {

constinit FreeRun free_run;

void FreeRun::start(Workload workload, u64 count) { invite(workload, count); }

void FreeRun::start_churn() { invite(std::nullopt, 0); }

void FreeRun::run_once(void (*task)(CoreId)) {
    task_ = task;
    invite(std::nullopt, 0);
    while (is_working()) {
        machine::halt_until_woken();
        machine::discard_received_bytes();
    }
    pause();
    task_ = nullptr;
}

void FreeRun::invite(std::optional<Workload> workload, u64 count) {
    workload_ = workload;
    count_ = count;
    begin();
    invited_ = platform::all_cores();
    wake_all(platform::all_cores());
}

void FreeRun::begin() {
    for (Core& core : cores()) {
        core.tally = {};
        core.set_state(CoreState::running);
    }
    for (apps::Score& score : workloads().scores()) std::construct_at(&score);
    is_pausing_ = false;
    working_ = platform::all_cores();
    parked_ = 0;
    is_active_ = true;
}

void FreeRun::pause() {
    is_pausing_ = true;
    wake_all(platform::all_cores());
    while (parked_ != platform::all_cores()) {
        machine::halt_until_woken();
        machine::discard_received_bytes();
    }
    is_active_ = false;
    for (CoreId id = 0; id < platform::core_count(); id++) {
        const apps::Score& score = workloads().scores()[id];
        calls_ += score.calls;
        all_cores[id].totals.calls += score.calls;
        all_cores[id].totals.out_of_memory += score.out_of_memory;
    }
}

bool FreeRun::join_if_invited() {
    const CoreSet self = only(machine::current_cpu());
    if ((invited_ & self) == 0) return false;
    invited_ &= ~self;

    while (!is_pausing_ && take_step()) {
        mailbox().heartbeat = mailbox().heartbeat + 1;
        take_interrupts();
    }
    park();
    return true;
}

bool FreeRun::take_step() {
    if (task_ != nullptr) {
        task_(machine::current_cpu());
        return false;
    }
    if (workload_ == Workload::app) return application::work(count_);
    return workload_ ? workloads().step(space(), *workload_, count_) : take_step_of_churn();
}

bool FreeRun::take_step_of_churn() {
    apps::Churn& churn = workloads().churn;
    if (!churn.has_work()) return false;
    doze_until([&] { return is_pausing_ || churn.has_turn(); });
    if (is_pausing_) return false;

    const CoreId self = machine::current_cpu();
    apps::CountedCalls calls(space(), workloads().scores()[self]);
    churn.step(calls);
    if (!churn.has_turn() && churn.whose_turn() != self) machine::wake(churn.whose_turn());
    return true;
}

void FreeRun::attend() {
    // In this order, so that a core which has parked never takes the last pause for the next.
    if (!is_active() || (parked_ & only(machine::current_cpu())) != 0) return;
    take_interrupts();
    if (is_pausing_) park();
}

void FreeRun::park() {
    const CoreSet self = only(machine::current_cpu());
    this_core().set_state(CoreState::idle);
    if (working_.fetch_and(~self) == self) {
        wake_all(platform::all_cores());
        machine::wake(machine::agent_cpu());
    }
    // Those still at work need this core's answers.
    doze_until([this] { return is_pausing_ && working_ == 0; });
    take_interrupts();  // or one that was answered early would be left for the next run

    platform::flush_tlb();
    if ((parked_.fetch_or(self) | self) == platform::all_cores())
        machine::wake(machine::agent_cpu());
}

void FreeRun::pass(Probe probe) {
    this_core().count(probe);
    if (probe != Probe::tlb_answer) take_interrupts();
}

void FreeRun::wait_until(platform::WaitReason reason, FunctionRef<bool()> condition) {
    // Most locks are held for less time than a halt and its wake-up take.
    constexpr unsigned looks_before_halting = 200;
    this_core().block_on(reason, condition);
    unsigned looks = 0;
    for (; looks < looks_before_halting && !condition(); looks++) take_interrupts();
    if (looks == looks_before_halting) sleep_until(condition);
    this_core().set_state(CoreState::running);
}

// A sleeper has written its reason before it said that it sleeps.
[[gnu::noinline]] void FreeRun::wake_sleepers(platform::WaitReason reason) {
    for (CoreSet rest = sleeping_; rest != 0; rest &= rest - 1) {
        const CoreId id = lowest(rest);
        const Core& core = all_cores[id];
        if (core.waits_for != reason.kind) continue;
        if (reason.key != platform::any_key && core.wait_key != reason.key) continue;
        if ((sleeping_.fetch_and(~only(id)) & only(id)) == 0) continue;
        machine::wake(id);
    }
}

void FreeRun::interrupt(CoreId core) {
    interrupted_ |= only(core);
    machine::wake(core);
}

// The core says that it sleeps before it looks, so that no wake-up gets between look and halt.
void FreeRun::sleep_until(FunctionRef<bool()> condition) {
    const CoreSet self = only(machine::current_cpu());
    for (;;) {
        take_interrupts();
        sleeping_ |= self;
        if (condition()) break;
        machine::halt_until_woken();
    }
    sleeping_ &= ~self;
}

// For a condition whose maker wakes this very core. Not every release of a lock then wakes it too.
void FreeRun::doze_until(FunctionRef<bool()> condition) {
    for (take_interrupts(); !condition(); take_interrupts()) machine::halt_until_woken();
}

[[gnu::noinline]] void FreeRun::answer() {
    interrupted_ &= ~only(machine::current_cpu());
    machine::deliver_interrupt(platform::all_cores());
}

}  // namespace agent
