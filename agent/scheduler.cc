#include "agent/scheduler.h"

#include "agent/ring.h"

namespace agent {
namespace {

// SplitMix64's finaliser. A choice depends on the turn's number, not on a generator's state, so
// holding the machine between two turns changes nothing.
u64 scramble(u64 seed, u64 turn) {
    u64 bits = seed * 0xd134'2543'de82'ef95 + turn * 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
    return bits ^ bits >> 31;
}

CoreId nth_core(CoreSet cores, u64 n) {
    for (; n > 0; n--) cores &= cores - 1;
    return std::countr_zero(cores);
}

}  // namespace

constinit Scheduler scheduler;

void Scheduler::submit(CoreId core, const Call& call) {
    verify(core < platform::core_count() && (in_calls_ & only(core)) == 0,
           "a call was given to a core that cannot take it", core);
    cores_[core].call = call;
    cores_[core].next_probe = Probe::call_begin;
    in_calls_ |= only(core);
}

void Scheduler::run(const Run& run) {
    if (run.movers == 0) return;
    run_ = run;
    has_moved_ = false;
    filter_.start_run();
    hand_over();
    while (holder_ != bare::agent_cpu()) {
        bare::halt_until_woken();
        // The server has emptied the ring, for which the core with the turn is waiting.
        if (bare::discard_received_bytes()) bare::wake(holder_);
    }
}

const Call& Scheduler::begin_call() {
    await_turn();
    return cores_[bare::current_cpu()].call;
}

void Scheduler::end_call() {
    in_calls_ &= ~only(bare::current_cpu());
    hand_over();
}

bool Scheduler::pass(Probe probe) {
    const CoreId self = bare::current_cpu();
    // The first probe of a call, and those of an interrupt, are what the turn was given for.
    if (probe != Probe::call_begin && !turn_is_for_interrupt_) {
        cores_[self].next_probe = probe;
        hand_over();
        await_turn();
    }
    return filter_.pass(self, probe);
}

void Scheduler::block_on(platform::WaitReason reason, const FunctionRef<bool()>& condition) {
    Core& core = cores_[bare::current_cpu()];
    core.state = CoreState::waiting;
    core.waits_for = reason.kind;
    core.wait_key = reason.key;
    core.awaited = &condition;
}

void Scheduler::set_state(CoreState state) {
    Core& core = cores_[bare::current_cpu()];
    core.state = state;
    core.waits_for = platform::WaitKind::nothing;
    core.wait_key = 0;
    core.awaited = nullptr;
}

// The shootdown of a held call is held too, except on the cores that are moving anyway.
CoreSet Scheduler::cores_due_to_answer() const {
    CoreSet due = 0;
    for (CoreSet rest = in_calls_; rest != 0; rest &= rest - 1) {
        const CoreId asker = std::countr_zero(rest);
        const bool asker_moves = (run_.movers & only(asker)) != 0;
        due |= cores_[asker].interrupts & (asker_moves ? ~CoreSet{0} : run_.movers);
    }
    return due;
}

// A lone call runs until it waits, and then the answers come in order. Calls that overlap, and
// the answers to them, take turns as the seed says.
std::optional<Scheduler::Turn> Scheduler::choose() const {
    const CoreSet moving = in_calls_ & run_.movers;
    CoreSet ready = 0;
    for (CoreSet rest = moving; rest != 0; rest &= rest - 1) {
        const CoreId core = std::countr_zero(rest);
        if (!cores_[core].is_blocked()) ready |= only(core);
    }
    const CoreSet interrupted = cores_due_to_answer();
    if ((ready | interrupted) == 0) return std::nullopt;

    const u64 ready_count = std::popcount(ready);
    const u64 pick = (moving & (moving - 1)) == 0
                         ? 0
                         : scramble(run_.seed, turns_) % (ready_count + std::popcount(interrupted));
    if (pick < ready_count) return Turn{nth_core(ready, pick), false};
    return Turn{nth_core(interrupted, pick - ready_count), true};
}

Scheduler::Turn Scheduler::next_turn() {
    const Turn agents{bare::agent_cpu(), false};
    const std::optional<Turn> turn = choose();
    if (!turn) return agents;

    const Probe probe = turn->is_for_interrupt ? Probe::tlb_answer : cores_[turn->cpu].next_probe;
    if (has_moved_ && run_.stops_before(probe) && filter_.keeps(turn->cpu, probe)) return agents;
    has_moved_ = true;
    mailbox().heartbeat = ++turns_;
    return *turn;
}

void Scheduler::hand_over() {
    const Turn turn = next_turn();
    turn_is_for_interrupt_ = turn.is_for_interrupt;
    holder_.store(turn.cpu, std::memory_order_release);
    if (turn.cpu != bare::current_cpu()) bare::wake(turn.cpu);
}

// Returns when the core's own call may move. Turns for its interrupts are served on the way.
void Scheduler::await_turn() {
    const CoreId self = bare::current_cpu();
    for (;;) {
        while (holder_ != self) bare::halt_until_woken();
        if (!turn_is_for_interrupt_) return;
        for (Core& asker : cores_) asker.interrupts &= ~only(self);
        bare::deliver_interrupt();
        hand_over();
    }
}

}  // namespace agent
