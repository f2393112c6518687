#include "agent/scheduler.h"

#include "agent/free_run.h"
#include "agent/ring.h"

namespace agent {

static_assert(probe_count <= 8 * sizeof(Mailbox::stop_before));

constinit Scheduler scheduler;

void Scheduler::run() {
    chooser_.start_run();
    has_moved_ = false;
    hand_over();
    while (holder_ != machine::agent_cpu()) {
        machine::halt_until_woken();
        // The server has emptied the ring, for which the core with the turn is waiting.
        if (machine::discard_received_bytes()) machine::wake(holder_);
    }
}

void Scheduler::reset() {
    for (Core& core : cores()) std::construct_at(&core);
    chooser_ = {};
    filter_ = {};
    steps_ = 0;
    resets_++;
}

const Call& Scheduler::begin_call() {
    await_turn();
    return this_core().call;
}

void Scheduler::end_call() {
    chooser_.end_call(machine::current_cpu());
    hand_over();
}

bool Scheduler::pass(Probe probe) {
    // The first probe of a call, and that of an answer, are what the turn was given for.
    if (!asker_) {
        if (probe != Probe::call_begin) {
            this_core().next_probe = probe;
            hand_over();
            await_turn();
        }
        this_core().count(probe);
    }
    const bool is_step = filter_.pass(machine::current_cpu(), probe);
    if (is_step) steps_++;
    return is_step;
}

bool Scheduler::stops_before(Probe probe) const {
    const auto id = static_cast<u16>(probe);
    if (steps_ >= mailbox().step_limit) return true;
    return has_moved_ && (mailbox().stop_before[id / 64] >> id % 64 & 1) != 0;
}

Turn Scheduler::next_turn() {
    const Turn agents{machine::agent_cpu(), std::nullopt};
    const Turn turn = chooser_.choose().value_or(agents);
    const bool goes_on =
        !turn.asker && turn.cpu == mover_ && chooser_.followed() == followed_at_move_;
    if (!goes_on) end_move();
    if (turn.cpu == machine::agent_cpu()) return agents;

    const Probe probe = turn.asker ? Probe::tlb_answer : all_cores[turn.cpu].next_probe;
    if (stops_before(probe) && filter_.keeps(turn.cpu, probe)) {
        end_move();
        return agents;
    }
    if (!turn.asker) mover_ = turn.cpu;
    followed_at_move_ = chooser_.followed();
    has_moved_ = true;
    log_turn(turn);
    chooser_.take(turn);
    return turn;
}

void Scheduler::end_move() {
    filter_.start_move();
    const std::optional<CoreId> mover = std::exchange(mover_, std::nullopt);
    if (!mover || mailbox().recording == 0) return;
    const Core& core = all_cores[*mover];
    const bool has_ended = (cores_in_calls() & only(*mover)) == 0 || core.tally.probes == 0;
    emit({.type = RecordType::moved,
          .core = static_cast<u8>(*mover),
          .id = static_cast<u16>(core.next_probe),
          .count = has_ended ? 0 : core.next_occurrence()});
}

void Scheduler::log_turn(const Turn& turn) const {
    const auto cpu = static_cast<u8>(turn.cpu);
    const Core& core = all_cores[turn.cpu];
    const auto probe = static_cast<u16>(core.next_probe);
    if (turn.asker) {
        if (mailbox().recording == 0) return;
        emit({.type = RecordType::answered, .core = cpu, .id = static_cast<u16>(*turn.asker)});
    } else if (mailbox().logs_turns != 0 && !probe_traits[probe].is_private) {
        emit({RecordType::turn,
              cpu,
              probe,
              core.next_occurrence(),
              {chooser_.ready_cores(~CoreSet{0})}});
    }
}

void Scheduler::hand_over() {
    const Turn turn = next_turn();
    asker_ = turn.asker;
    holder_.store(turn.cpu, std::memory_order_release);
    if (turn.cpu != machine::current_cpu()) machine::wake(turn.cpu);
}

bool Scheduler::take_turns() {
    for (;;) {
        const bool has_turn = holder_ == machine::current_cpu();
        restart_if_reset();
        if (!has_turn || !asker_) return has_turn;
        machine::deliver_interrupt(only(*asker_));
        hand_over();
    }
}

void Scheduler::await_turn() {
    while (!take_turns()) {
        if (!free_run.join_if_invited()) machine::halt_until_woken();
    }
}

}  // namespace agent
