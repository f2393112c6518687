// What each core does for ever: run calls. Also how it waits, in either way of running.
#include "agent/free_run.h"
#include "agent/program.h"
#include "agent/recorder.h"
#include "agent/ring.h"
#include "agent/scheduler.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

struct Restart {
    std::array<void*, 5> jump_buffer{};
    u64 resets_seen = 0;
};

constinit std::array<Restart, max_cores> restarts;

void report_end(u64 value, u64 error) {
    Totals& totals = this_core().totals;
    totals.calls++;
    if (static_cast<Error>(error) == Error::enomem) totals.out_of_memory++;

    const Tally& tally = this_core().tally;
    emit_for_core(RecordType::tally, {tally.probes, tally.times(Probe::fault_begin),
                                      tally.lock_waits, tally.times(Probe::shootdown_begin)});
    emit_for_core(RecordType::finished, {value, error, digest()});
}

}  // namespace

[[gnu::noinline]] void run_call() {
    const Call& call = scheduler.begin_call();
    probe(Probe::call_begin);
    this_core().set_state(CoreState::running);

    const Result<u64> result = execute(space(), space().calls, call);

    const u64 value = result.value_or(0);
    const u64 error = result ? 0 : static_cast<u64>(result.error());
    probe(Probe::call_end, value, error);
    this_core().set_state(CoreState::idle);
    report_end(value, error);
    program.note_result(result);
    scheduler.end_call();
}

// Dropping the stack is enough: a fault's frame lies on it too, and all locks have been rebuilt.
void restart_if_reset() {
    Restart& restart = restarts[machine::current_cpu()];
    if (restart.resets_seen == scheduler.resets()) return;
    restart.resets_seen = scheduler.resets();
    platform::flush_tlb();
    __builtin_longjmp(restart.jump_buffer.data(), 1);
}

}  // namespace agent

void machine::run_core() {
    __builtin_setjmp(agent::restarts[current_cpu()].jump_buffer.data());
    for (;;) agent::run_call();
}

// In a recorded run, the target answers in a turn of its own, whether it is idle, waiting or held.
void platform::interrupt(CoreId core) {
    agent::this_core().totals.ipis++;
    if (agent::free_run.is_active()) return agent::free_run.interrupt(core);
    agent::this_core().interrupts |= only(core);
}

RARE_PATH void platform::wait_until(WaitReason reason, FunctionRef<bool()> condition,
                                    std::source_location where) {
    if (condition()) return;
    if (agent::free_run.is_active()) return agent::free_run.wait_until(reason, condition);
    probe(Probe::wait_begin, {}, {}, {}, where);
    agent::this_core().block_on(reason, condition);
    if (reason.kind == WaitKind::shootdown && vms::tuned(Tuning::narrow_shootdowns)) {
        // Also the cores whose interrupt it shares with another shootdown owe it a turn.
        agent::this_core().interrupts = agent::space().shootdowns.pending_of(current_core());
    }
    probe(Probe::wait_end, {}, {}, {}, where);
    agent::this_core().set_state(agent::CoreState::running);
}

// In a recorded run nobody sleeps: the scheduler tests each waiting core before every turn.
void platform::wake_waiters(WaitReason reason) { agent::free_run.wake_waiters(reason); }
