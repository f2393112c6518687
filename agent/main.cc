// What the agent's CPU does for ever: serve the server's commands.
#include "agent/benchmarks.h"
#include "agent/churning.h"
#include "agent/debugger.h"
#include "agent/free_run.h"
#include "agent/program.h"
#include "agent/recorder.h"
#include "agent/reports.h"
#include "agent/ring.h"
#include "agent/scheduler.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

void run_cores() {
    watch_changes(mailbox().recording != 0 ? Watch::recording : Watch::digest);
    scheduler.run();
    send_held_cores();
}

// Calls that move run one after the other. One that the mailbox holds back ends the command.
void run_program_calls() {
    watch_changes(Watch::recording);
    while (scheduler.cores_in_calls() == 0 && program.start_next_call()) scheduler.run();
    program.stop();
    send_held_cores();
}

void start_program() {
    watch_changes(Watch::nothing);
    program.run_freely();
}

void reset() {
    watch_changes(Watch::nothing);
    boot_subsystem();
    scheduler.reset();
    reset_digest();
}

void start_workload() {
    watch_changes(Watch::nothing);
    workloads().begin(systems(), mailbox().seed);
    free_run.start(static_cast<Workload>(mailbox().workload), mailbox().workload_count);
}

// All that the workload has done becomes one step.
void pause_workload() {
    if (free_run.is_active()) free_run.pause();
    const u64 calls = free_run.take_count_of_calls();
    is_listening = true;
    scheduler.count_step_of_agent();
    if (mailbox().recording == 0) return;
    emit_step(0, Probe::free_run, {calls}, std::source_location::current());
    const bool is_program = platform::layout().host == platform::Host::osv_with_program;
    send_keyframe(is_program ? Words::too_many : Words::unknown);
}

void serve(Command command) {
    switch (command) {
        case Command::run:
            return run_cores();
        case Command::reset:
            return reset();
        case Command::snapshot:
            return send_snapshot();
        case Command::check:
            return send_violations();
        case Command::start_workload:
            return start_workload();
        case Command::summary:
            return send_summary();
        case Command::pause_workload:
            return pause_workload();
        case Command::start_program:
            return start_program();
        case Command::run_program_calls:
            return run_program_calls();
        case Command::measure:
            return send_measures();
        case Command::plan_churn:
            return plan_churn();
        case Command::run_churn:
            return run_churn();
        case Command::run_benchmark:
            return run_benchmark();
    }
    platform::panic("the server sent an unknown command", Word(command).bits);
}

}  // namespace
}  // namespace agent

void machine::run_agent() {
    using namespace agent;
    publish_trap_address();
    boot_subsystem();
    for (u64 served = 0;; served++) {
        signal(Signal::done);
        while (mailbox().command_number == served) {
            halt_until_woken();
            discard_received_bytes();
        }
        serve(static_cast<Command>(mailbox().command));
    }
}
