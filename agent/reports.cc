#include "agent/reports.h"

#include "agent/inspect/check.h"
#include "agent/inspect/measures.h"
#include "agent/inspect/snapshot.h"
#include "agent/ring.h"
#include "agent/scheduler.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

constexpr auto send = [](Field field, u64 key, Word value) {
    emit_change(field, key, 0, value.bits);
};

void send_cores() {
    CoreId id = 0;
    for (const Core& core : cores()) {
        send(Field::core_state, id, core.state.get());
        send(Field::core_waits_for, id, core.waits_for.get());
        send(Field::core_wait_key, id++, core.wait_key.get());
    }
}

// The records that stay small however large a system is.
void send_totals_of_systems() {
    constexpr std::array firsts{
        Field::disk_blocks,  Field::page_cache_limit, Field::vmcache_start,
        Field::btree_fanout, Field::exmap_start,      Field::exmap_interface_free,
        Field::region_start, Field::snapshot_start,   Field::heap_kind};
    for (const apps::Exhibit& exhibit : apps::exhibits.list) {
        if (std::ranges::find(firsts, exhibit.fields.first) == firsts.end()) continue;
        exhibit.for_each_word(
            [](Field field, const void*, u64 key, u64 value) { send(field, key, value); });
    }
}

CoreSet awaited_cores(const Core& core) {
    CoreSet cores = 0;
    if (core.waits_for == platform::WaitKind::shootdown) {
        cores = core.interrupts;
    } else if (core.waits_for == platform::WaitKind::fault) {
        cores = only(core.wait_key);
    } else if (core.waits_for == platform::WaitKind::page) {
        const apps::Database* database = systems().database.peek();
        if (database != nullptr) cores = database->cache.holders_of(core.wait_key);
    } else if (core.waits_for == platform::WaitKind::lock) {
        for_each_lock(space(), [&](const vms::RwLock& lock) {
            if (lock.key() == core.wait_key) cores = lock.holders();
        });
    }
    return cores;
}

void add_totals(const Totals& totals, Measures& measures) {
    measures[Measure::calls] += totals.calls;
    measures[Measure::out_of_memory] += totals.out_of_memory;
    measures[Measure::nodes_visited] +=
        totals.times(Probe::tree_visit) + totals.times(Probe::tree_peek);
    for (const Probe attempt : {Probe::range_try, Probe::range_try_best, Probe::range_try_next,
                                Probe::hole_try, Probe::gap_try}) {
        measures[Measure::ranges_tried] += totals.times(attempt);
    }
    measures[Measure::rotations] += totals.times(Probe::tree_rotate);
    measures[Measure::faults] += totals.times(Probe::fault_begin);
    measures[Measure::shootdowns] += totals.times(Probe::shootdown_begin);
    measures[Measure::lock_waits] += totals.lock_waits;
    measures[Measure::ipis] += totals.ipis;
}

}  // namespace

void send_snapshot() {
    snapshot(space(), send);
    send_cores();
}

void send_violations() {
    const auto send_violation = [](Violation violation, u64 first, u64 second) {
        emit({.type = RecordType::violation,
              .id = static_cast<u16>(violation),
              .words = {first, second}});
    };
    check_invariants(space(), send_violation, &systems());
}

void send_measures() {
    std::optional<Measures> measures = measure_state(space());
    if (!measures) return;
    for (const Core& core : cores()) add_totals(core.totals, *measures);
    (*measures)[Measure::churn_alive] = workloads().churn.alive();
    (*measures)[Measure::churn_cut_short] = workloads().churn.cut_short();
    u16 id = 0;
    for (const u64 value : measures->values()) {
        emit({.type = RecordType::measure, .id = id++, .words = {value}});
    }
}

void send_held_cores() {
    for (CoreSet rest = scheduler.cores_in_calls(); rest != 0; rest &= rest - 1) {
        const Core& core = all_cores[lowest(rest)];
        Record record{.type = RecordType::held,
                      .core = static_cast<u8>(lowest(rest)),
                      .id = static_cast<u16>(core.next_probe),
                      .count = core.next_occurrence()};
        if (core.is_blocked()) {
            record.words = {Word(core.waits_for.get()).bits, core.wait_key, awaited_cores(core)};
        }
        record.words[3] = core.interrupts;
        emit(record);
    }
}

void send_summary() {
    summary(space(), send);
    send_totals_of_systems();
    send_cores();
    for (CoreId id = 0; id < platform::core_count(); id++) {
        const Tally& tally = all_cores[id].tally;
        const apps::Score& score = workloads().scores()[id];
        send(Field::tally_calls, id, score.calls.load());
        send(Field::tally_faults, id, tally.times(Probe::fault_begin));
        send(Field::tally_lock_waits, id, tally.lock_waits);
        send(Field::tally_shootdowns, id, tally.times(Probe::shootdown_begin));
        send(Field::tally_out_of_memory, id, score.out_of_memory.load());
        send(Field::tally_surprises, id, score.surprises.load());
    }
    mailbox().free_bytes = space().memory.free_bytes();
}

void send_keyframe(Words words) {
    emit({.type = RecordType::keyframe, .id = 1});
    send_snapshot();
    if (words == Words::unknown) data_words(space(), send);
    emit({.type = RecordType::keyframe, .id = 0, .count = words == Words::known ? 0U : 1U});
}

}  // namespace agent
