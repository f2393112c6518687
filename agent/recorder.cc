#include "agent/recorder.h"

#include "agent/accesses.h"
#include "agent/application.h"
#include "agent/debugger.h"
#include "agent/free_run.h"
#include "agent/keys.h"
#include "agent/ring.h"
#include "agent/scheduler.h"
#include "agent/subsystem.h"
#include "platform/scramble.h"

namespace agent {
namespace {

constinit Watch watched = Watch::nothing;
constinit u64 state_digest = 0;
constinit std::array<std::source_location, max_cores + 1> latest_probes{};

// The server follows what TLBs may hold, and what frames contain, from these. So they are sent
// even when the probe is not a step.
void emit_evidence(Probe name, u64 first, u64 second, u64 third) {
    switch (name) {
        case Probe::tlb_flush:
        case Probe::tlb_answer:
            return emit_for_core(RecordType::flushed, {first, second});
        case Probe::frames_put:
        case Probe::pool_give:
        case Probe::list_give:
            return emit_for_core(RecordType::freed, {first, second},
                                 this_core().call.function == Function::frames_free ? 1 : 0);
        case Probe::call_refuse:
            return emit_for_core(RecordType::refused, {third}, second);
        case Probe::frame_zero:
            if (watched == Watch::recording) emit_for_core(RecordType::zeroed, {first, second});
            return;
        case Probe::call_begin:
            if (watched != Watch::recording) return;
            return emit_observed(Field::core_stale_access, machine::current_cpu(), 0);
        default:
            return;
    }
}

// No sound call passes more than a few probes for each frame, node and access that succeeds.
void stop_if_endless() {
    constexpr u64 interval = u64{1} << 17;
    const u64 probes = this_core().tally.probes;
    if (probes % interval != 0 || probes == 0) return;
    u64 nodes = 0;
    for (const vms::Bucket& bucket : space().buckets) nodes += bucket.nodes.capacity();
    const u64 limit = 4 * interval + 24 * vms::PhysicalMemory::frame_count() + 256 * nodes +
                      4 * u64{this_core().tally.times(Probe::access_done)};
    if (probes < limit) return;
    const std::source_location where =
        application::looping_at_or(latest_probes[machine::current_cpu()]);
    report_failure(Signal::endless, "the number of probes passed is", probes, where);
    for (;;) machine::halt_until_woken();
}

}  // namespace

void watch_changes(Watch watch) { watched = watch; }

u64 digest() { return state_digest; }
void reset_digest() { state_digest = 0; }

}  // namespace agent

constinit bool is_listening = true;

void pass_probe(Probe name, Word first, Word second, Word third, std::source_location where) {
    using namespace agent;
    const machine::CpuId cpu = machine::current_cpu();
    if (cpu == machine::agent_cpu()) return;  // booting
    latest_probes[cpu] = where;
    application::report_accesses(watched == Watch::recording);
    if (free_run.is_active()) return free_run.pass(name);

    AccessEvidence access;
    if (name == Probe::access_done || name == Probe::access_refused) {
        access = {VirtAddr(first.bits), static_cast<Access>(second.bits),
                  name == Probe::access_done ? std::optional(third.bits) : std::nullopt,
                  watched == Watch::recording};
    }
    const bool is_step = scheduler.pass(name);
    if (watched == Watch::recording) {
        if (is_step) emit_step(cpu, name, {first.bits, second.bits, third.bits}, where);
        access.send_observations();
    }
    emit_evidence(name, first.bits, second.bits, third.bits);
    stop_if_endless();
    if (is_step) trap_if_asked(scheduler.steps(), __builtin_return_address(0));
}

std::source_location machine::latest_probe_or(std::source_location fallback) {
    const std::source_location latest = agent::latest_probes[current_cpu()];
    return latest.line() != 0 ? latest : fallback;
}

[[gnu::noinline]] void report_lost_swap() {
    if (machine::current_cpu() != machine::agent_cpu()) agent::this_core().totals.lost_swaps++;
}

void report_use(Range part_of_page, Access access) {
    using namespace agent;
    if (watched != Watch::nothing)
        report_direct_access(part_of_page, access, watched == Watch::recording);
}

void report_contents(PhysRange bytes) {
    using namespace agent;
    if (watched == Watch::recording) send_words(bytes);
}

void report_change(Field field, const void* location, u64 before, u64 after) {
    using namespace agent;
    if (watched == Watch::nothing || before == after) return;
    const std::optional<u64> found = key_of(space(), field, location);
    if (!found) return;
    const u64 key = *found;
    if (field == Field::pte_value) {
        constexpr u64 marks = vms::Entry::set_by_mmu;
        if (watched == Watch::recording && ((before ^ after) & marks) != 0) {
            emit_observed(Field::pte_marks, key, after & marks);
        }
        before &= ~marks;
        after &= ~marks;
    }
    // The digest is the XOR of a hash of each value, so a change takes one out and puts one in.
    if (const u64 salt = field_salts[static_cast<u16>(field)]) {
        const u64 place = scramble(salt, key);
        state_digest ^= scramble(place, before) ^ scramble(place, after);
    }
    if (watched == Watch::recording && before != after) emit_change(field, key, before, after);
}
