#include "agent/recorder.h"

#include "agent/inspect/structures.h"
#include "agent/keys.h"
#include "agent/ring.h"
#include "agent/scheduler.h"

namespace agent {
namespace {

constinit const vms::AddressSpace* recorded = nullptr;
constinit std::array<std::source_location, max_cores + 1> latest_probes{};

void emit_for_core(RecordType type, u64 first, u64 second = 0) {
    emit({.type = type, .core = static_cast<u8>(bare::current_cpu()), .words = {first, second}});
}

void observe(Field field, u64 key, u64 value) {
    emit({.type = RecordType::observed, .id = static_cast<u16>(field), .words = {key, 0, value}});
}

// The MMU sets accessed and dirty bits without a probe, so they are read back after it has run.
void observe_marks(VirtAddr address) {
    if (!vms::is_canonical(address)) return;
    PhysAddr table = platform::layout().page_table_root;
    for (vms::Level level = vms::root_level; level >= vms::leaf_level && is_ram(table); level--) {
        const vms::EntrySlot& slot = vms::table_at(table)[vms::entry_index(address, level)];
        const vms::Entry entry = slot.load();
        if (!entry.is_present()) return;
        observe(Field::pte_marks, platform::physical(&slot).value,
                entry.bits & vms::Entry::set_by_mmu);
        if (entry.is_huge()) return;
        table = entry.frame();
    }
}

// The aligned words under an access: two, if it is not aligned itself.
class AccessedWords {
public:
    AccessedWords() = default;

    // Before the core can be held, since another may change the page's entry meanwhile.
    AccessedWords(VirtAddr address, bool succeeded) {
        const VirtAddr first = address.rounded_down(sizeof(u64));
        for (; count_ < (first == address ? 1 : 2); count_++) {
            const VirtAddr word = first + count_ * sizeof(u64);
            words_[count_] = {word, succeeded ? vms::PageTable::translate(word) : std::nullopt};
            if (succeeded && vms::PageTable::entry_at(word, vms::leaf_level).is_present()) {
                emit_for_core(RecordType::cached, word.rounded_down(page_size).value);
            }
        }
    }

    void observe_all() const {
        for (const auto& [address, physical] : std::span(words_).first(count_)) {
            observe_marks(address);
            if (physical && is_ram(*physical)) {
                observe(Field::word_value, physical->value, *platform::linear<u64>(*physical));
            }
        }
    }

private:
    std::array<std::pair<VirtAddr, std::optional<PhysAddr>>, 2> words_{};
    u64 count_ = 0;
};

// The server derives the `tlb` and `word` entities from these, so they are sent even when the
// probe is not a step.
void emit_evidence(Probe name, u64 first, u64 second) {
    if (name == Probe::tlb_flush || name == Probe::tlb_answer) {
        emit_for_core(RecordType::flushed, first, second);
    } else if (name == Probe::frame_zero) {
        emit_for_core(RecordType::zeroed, first);
    }
}

}  // namespace

void record_changes_of(const vms::AddressSpace* space) { recorded = space; }

}  // namespace agent

void probe(Probe name, Word first, Word second, Word third, std::source_location where) {
    using namespace agent;
    const bare::CpuId cpu = bare::current_cpu();
    if (cpu == bare::agent_cpu()) return;  // booting
    latest_probes[cpu] = where;

    AccessedWords accessed;
    if (recorded != nullptr && (name == Probe::access_done || name == Probe::access_refused)) {
        accessed = {VirtAddr(first.bits), name == Probe::access_done};
    }
    const bool is_step = scheduler.pass(name);
    if (recorded == nullptr) return;
    if (is_step) {
        emit({RecordType::step,
              static_cast<u8>(cpu),
              static_cast<u16>(name),
              where.line(),
              {first.bits, second.bits, third.bits, Word(where.file_name()).bits}});
    }
    accessed.observe_all();
    emit_evidence(name, first.bits, second.bits);
}

std::source_location bare::latest_probe_or(std::source_location fallback) {
    const std::source_location latest = agent::latest_probes[current_cpu()];
    return latest.line() != 0 ? latest : fallback;
}

void report_change(Field field, const void* location, u64 before, u64 after) {
    using namespace agent;
    if (recorded == nullptr || before == after) return;
    const u64 key = key_of(*recorded, field, location);
    if (field == Field::pte_value) {
        constexpr u64 marks = vms::Entry::set_by_mmu;
        if (((before ^ after) & marks) != 0) observe(Field::pte_marks, key, after & marks);
        before &= ~marks;
        after &= ~marks;
    }
    emit_change(field, key, before, after);
}
