#include "agent/chooser.h"

#include "agent/ring.h"
#include "platform/scramble.h"
#include "vms/tunings.h"

namespace agent {
namespace {

CoreId nth_core(CoreSet cores, u64 n) {
    for (; n > 0; n--) cores &= cores - 1;
    return lowest(cores);
}

}  // namespace

void Chooser::start_run() {
    volatile Mailbox& command = mailbox();
    // The server leaves the script alone until the run is over.
    script_ = {
        reinterpret_cast<const Instruction*>(const_cast<const u64*>(command.script)),
        std::min<u64>(+command.script_length, sizeof(command.script) / (sizeof(Instruction)))};
    movers_ = command.movers;
    until_end_of_ = command.until_end_of;
    seed_ = command.seed;
    has_ended_ = false;
    followed_ = 0;
    command.followed = 0;
    command.diverged = 0;
}

std::optional<Turn> Chooser::choose() {
    while (followed_ < script_.size()) {
        const auto turn = follow(script_[followed_]);
        if (turn) return *turn;
        if (turn.error() == Verdict::impossible) {
            mailbox().diverged = 1;
            return std::nullopt;
        }
        mailbox().followed = ++followed_;
    }
    return has_ended_ ? std::nullopt : choose_by_seed();
}

void Chooser::take(const Turn& turn) {
    mailbox().heartbeat = ++turns_;
    if (!turn.asker) return;
    all_cores[*turn.asker].interrupts &= ~only(turn.cpu);
    if (vms::tuned(Tuning::narrow_shootdowns)) {  // then one answer serves every asker
        for (Core& core : cores()) core.interrupts &= ~only(turn.cpu);
    }
    if (followed_ < script_.size() && script_[followed_].operation == Operation::answer) {
        mailbox().followed = ++followed_;
    }
}

void Chooser::end_call(CoreId core) {
    in_calls_ &= ~only(core);
    has_ended_ = has_ended_ || (until_end_of_ & only(core)) != 0;
}

CoreSet Chooser::ready_cores(CoreSet among) const {
    CoreSet ready = 0;
    for (CoreSet rest = in_calls_ & among; rest != 0; rest &= rest - 1) {
        if (!all_cores[lowest(rest)].is_blocked()) ready |= only(lowest(rest));
    }
    return ready;
}

std::expected<Turn, Chooser::Verdict> Chooser::follow(const Instruction& instruction) {
    const auto done = std::unexpected(Verdict::done);
    const auto impossible = std::unexpected(Verdict::impossible);
    const CoreId id = instruction.core;
    if (id >= platform::core_count()) return impossible;
    const Core& core = all_cores[id];
    const bool is_in_call = (in_calls_ & only(id)) != 0;

    if (instruction.operation == Operation::start) {
        if (is_in_call) return impossible;
        start_call(id,
                   {static_cast<Function>(instruction.id), instruction.args, instruction.count});
        return done;
    }
    if (instruction.operation == Operation::answer) {
        const CoreId asker = instruction.id;
        if (asker >= max_cores || (all_cores[asker].interrupts & only(id)) == 0) return impossible;
        return Turn{id, asker};
    }
    const bool has_goal = instruction.operation == Operation::move_to;
    if (!is_in_call) return has_goal ? impossible : done;
    if (has_goal && core.next_probe == static_cast<Probe>(instruction.id) &&
        core.next_occurrence() == instruction.count) {
        return done;
    }
    if (!core.is_blocked()) return Turn{id, std::nullopt};
    if (core.interrupts != 0) return Turn{lowest(core.interrupts), id};
    return has_goal ? impossible : done;
}

void Chooser::start_call(CoreId id, const Call& call) {
    Core& core = all_cores[id];
    core.call = call;
    core.next_probe = Probe::call_begin;
    core.tally = {};
    in_calls_ |= only(id);
}

// The shootdown of a held call is held too, except on the cores that are moving anyway.
CoreSet Chooser::owed_answers(CoreId asker) const {
    return all_cores[asker].interrupts & ((movers_ & only(asker)) != 0 ? ~CoreSet{0} : movers_);
}

// A lone call runs until it waits, and then the answers come in order. Calls that overlap, and
// the answers to them, take turns as the seed says. A choice depends on the turn's number, not on
// a generator's state, so holding the machine between two turns changes nothing.
std::optional<Turn> Chooser::choose_by_seed() const {
    const CoreSet ready = ready_cores(movers_);
    CoreSet answering = 0;
    for (CoreSet rest = in_calls_; rest != 0; rest &= rest - 1)
        answering |= owed_answers(lowest(rest));
    if ((ready | answering) == 0) return std::nullopt;

    const u64 ready_count = std::popcount(ready);
    const u64 pick = std::popcount(in_calls_ & movers_) <= 1
                         ? 0
                         : scramble(seed_, turns_) % (ready_count + std::popcount(answering));
    if (pick < ready_count) return Turn{nth_core(ready, pick), std::nullopt};

    const CoreId core = nth_core(answering, pick - ready_count);
    CoreSet askers = in_calls_;
    while ((owed_answers(lowest(askers)) & only(core)) == 0) askers &= askers - 1;
    return Turn{core, lowest(askers)};
}

}  // namespace agent
