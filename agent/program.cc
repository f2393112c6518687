#include "agent/program.h"

#include "agent/free_run.h"
#include "agent/ring.h"
#include "agent/scheduler.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

// Only its own core writes a score, so no locked instruction is needed.
void add_one(std::atomic<u64>& count) {
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

Result<u64> serve_freely(const Call& call) {
    const Result<u64> result = execute(space(), space().calls, call);
    apps::Score& score = workloads().scores()[machine::current_cpu()];
    if (call.function != Function::page_fault) add_one(score.calls);
    if (!result && result.error() == Error::enomem) add_one(score.out_of_memory);
    return result;
}

}  // namespace

constinit Program program;

void Program::run_freely() {
    is_listening = false;
    free_run.begin();
    wake_all(platform::all_cores());
}

void Program::stop() {
    is_released_ = false;
    wake_all(platform::all_cores());
}

bool Program::start_next_call() {
    if (!is_released_.exchange(true)) wake_all(platform::all_cores());
    while (arrived_ == 0 && mailbox().gives_up == 0) {
        machine::halt_until_woken();
        machine::discard_received_bytes();
    }
    if (mailbox().gives_up != 0) return false;

    // In turn, so that no thread starves.
    const CoreSet arrived = arrived_;
    const CoreSet later = arrived & ~CoreSet{1} << latest_;
    latest_ = lowest(later != 0 ? later : arrived);
    Arrival& arrival = arrivals_[latest_];
    arrival.is_started = true;
    emit_arrival(latest_, arrival.call);
    scheduler.start_call(latest_, arrival.call);
    return true;
}

Result<u64> Program::serve(const Call& call) {
    const CoreId core = machine::current_cpu();
    while (!free_run.is_active()) {
        Arrival& arrival = arrivals_[core] = {call, false, std::nullopt};
        arrived_ |= only(core);
        machine::wake(machine::agent_cpu());
        attend();
        arrived_ &= ~only(core);
        if (arrival.result) return *arrival.result;
    }
    const Result<u64> result = serve_freely(call);
    if (free_run.wants_attention()) attend();
    return result;
}

void Program::attend() {
    for (;;) {
        free_run.attend();
        if (!free_run.is_active() && scheduler.take_turns()) {
            run_call();
        } else if (lets_core_leave()) {
            return;
        } else {
            machine::halt_until_woken();
        }
    }
}

bool Program::lets_core_leave() const {
    if (free_run.is_active()) return !free_run.is_pausing();
    return is_released_ && (arrived_ & only(machine::current_cpu())) == 0;
}

void Program::note_result(Result<u64> result) {
    Arrival& arrival = arrivals_[machine::current_cpu()];
    if (!std::exchange(arrival.is_started, false)) return;
    arrival.result = result;
    arrived_ &= ~only(machine::current_cpu());
}

}  // namespace agent

Result<u64> machine::serve_program(const Call& call) { return agent::program.serve(call); }

void machine::interrupt_program() { agent::program.attend(); }
