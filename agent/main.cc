// What the agent's CPU and the cores do for ever: serve commands, and run calls.
#include "agent/inspect/check.h"
#include "agent/inspect/snapshot.h"
#include "agent/recorder.h"
#include "agent/ring.h"
#include "agent/scheduler.h"

namespace agent {
namespace {

alignas(vms::AddressSpace) constinit std::array<std::byte, sizeof(vms::AddressSpace)> storage{};
constinit vms::AddressSpace* space = nullptr;

CoreSet holders_of(const vms::RwLock& lock) {
    const u32 writer_plus_one = lock.state().writer_plus_one;
    return lock.reader_cores() | (writer_plus_one != 0 ? only(writer_plus_one - 1) : 0);
}

CoreSet awaited_cores(const Core& core) {
    CoreSet cores = 0;
    if (core.waits_for == platform::WaitKind::shootdown) {
        cores = space->shootdowns.requests()[core.wait_key].pending.load();
    } else if (core.waits_for == platform::WaitKind::lock) {
        for_each_lock(*space, [&](const vms::RwLock& lock) {
            if (lock.key() == core.wait_key) cores = holders_of(lock);
        });
    }
    return cores;
}

void report_held_cores() {
    for (CoreSet rest = scheduler.cores_in_calls(); rest != 0; rest &= rest - 1) {
        const auto id = static_cast<u8>(std::countr_zero(rest));
        const Core& core = scheduler.cores()[id];
        Record record{
            .type = RecordType::held, .core = id, .id = static_cast<u16>(core.next_probe)};
        if (core.is_blocked()) {
            record.words = {Word(core.waits_for.get()).bits, core.wait_key, awaited_cores(core)};
        }
        emit(record);
    }
}

template <std::size_t size>
std::array<u64, size> copy_of(const volatile u64 (&words)[size]) {
    std::array<u64, size> copy{};
    for (std::size_t i = 0; i < size; i++) copy[i] = words[i];
    return copy;
}

void run_cores(const volatile Mailbox& command) {
    record_changes_of(command.recording != 0 ? space : nullptr);
    if (command.start_core != 0) {
        scheduler.submit(command.start_core - 1,
                         {static_cast<Function>(command.function), copy_of(command.args)});
    }
    scheduler.run({command.movers, command.seed, copy_of(command.stop_before)});
    report_held_cores();
}

void send_snapshot() {
    const auto send = [](Field field, u64 key, Word value) {
        emit_change(field, key, 0, value.bits);
    };
    snapshot(*space, send);
    for (CoreId id = 0; id < platform::core_count(); id++) {
        const Core& core = scheduler.cores()[id];
        send(Field::core_state, id, core.state.get());
        send(Field::core_waits_for, id, core.waits_for.get());
        send(Field::core_wait_key, id, core.wait_key.get());
    }
}

void send_violations() {
    check_invariants(*space, [](Violation violation, u64 first, u64 second) {
        emit({.type = RecordType::violation,
              .id = static_cast<u16>(violation),
              .words = {first, second}});
    });
}

void serve(const volatile Mailbox& command) {
    switch (static_cast<Command>(command.command)) {
        case Command::run:
            return run_cores(command);
        case Command::snapshot:
            return send_snapshot();
        case Command::check:
            return send_violations();
    }
    platform::panic("the server sent an unknown command", command.command);
}

}  // namespace
}  // namespace agent

void bare::run_agent() {
    using namespace agent;
    space = new (storage.data()) vms::AddressSpace;
    for (u64 served = 0;; served++) {
        signal(Signal::done);
        while (mailbox().command_number == served) {
            halt_until_woken();
            discard_received_bytes();
        }
        serve(mailbox());
    }
}

void bare::run_core() {
    using namespace agent;
    for (;;) {
        const Call& call = scheduler.begin_call();
        probe(Probe::call_begin);
        scheduler.set_state(CoreState::running);

        const Result<u64> result = execute(*space, call);

        const u64 value = result.value_or(0);
        const u64 error = result ? 0 : static_cast<u64>(result.error());
        probe(Probe::call_end, value, error);
        scheduler.set_state(CoreState::idle);
        emit({.type = RecordType::finished,
              .core = static_cast<u8>(current_cpu()),
              .words = {value, error}});
        scheduler.end_call();
    }
}

void platform::interrupt(CoreId core) { agent::scheduler.interrupt(core); }

void platform::wait_until(WaitReason reason, FunctionRef<bool()> condition,
                          std::source_location where) {
    if (condition()) return;
    probe(Probe::wait_begin, {}, {}, {}, where);
    agent::scheduler.block_on(reason, condition);
    probe(Probe::wait_end, {}, {}, {}, where);
    agent::scheduler.set_state(agent::CoreState::running);
}

// The scheduler tests every waiting core's condition before each turn.
void platform::wake_waiters() {}
