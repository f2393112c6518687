#include "agent/accesses.h"

#include "agent/core.h"
#include "agent/inspect/structures.h"
#include "agent/reports.h"
#include "agent/ring.h"
#include "agent/subsystem.h"

namespace agent {
namespace {

using platform::is_ram;

bool is_mappable(VirtAddr address) { return space().manages(Range::of(address, 1)); }

void observe_marks(VirtAddr address) {
    if (!vms::is_canonical(address)) return;
    PhysAddr table = platform::layout().page_table_root;
    for (vms::Level level = vms::root_level; level >= vms::leaf_level && is_ram(table); level--) {
        const vms::EntrySlot& slot = vms::table_at(table)[vms::entry_index(address, level)];
        const vms::Entry entry = slot.load();
        if (!entry.is_present()) return;
        emit_observed(Field::pte_marks, platform::physical(&slot).value,
                      entry.bits & vms::Entry::set_by_mmu);
        if (entry.is_huge()) return;
        table = entry.frame();
    }
}

// Then the translation came from the TLB: the table has none, or one that leads to other bytes.
bool contradicts_table(VirtAddr address, Access access, u64 value) {
    if (!is_mappable(address)) return false;
    if (!vms::page_entry(address).entry.permits(access)) return true;
    const PhysAddr physical = vms::translate(address).value_or(PhysAddr());
    const bool is_comparable = this_core().call.function != Function::touch && is_ram(physical) &&
                               address.value % page_size <= page_size - sizeof(u64);
    u64 in_frame = value;
    if (is_comparable) __builtin_memcpy(&in_frame, platform::linear<u8>(physical), sizeof(u64));
    return in_frame != value;
}

// Most allocators keep their headers among the blocks, where a program can overwrite them.
bool has_record_of_heap(PhysRange bytes) {
    if (!space().lent_at_boot.overlaps(bytes)) return false;
    for (PhysAddr word = bytes.start; word < bytes.end; word = word + sizeof(u64)) {
        if (apps::exhibits.key_of(platform::linear<u8>(word))) return true;
    }
    return false;
}

// Whether a store there cannot have touched the kernel's own structures.
bool is_applications(VirtAddr address, PhysAddr physical) {
    if (is_mappable(address) && !vms::page_entry(address).entry.is_by_hand()) return true;
    if (apps::exhibits.key_of(platform::linear<u8>(physical))) return false;
    return space().memory.lent.contains(vms::Frame::at(physical)) ||
           is_heap_page(space().heap, platform::layout().linear_base + physical.value);
}

void report_cached(VirtAddr address, PhysAddr physical) {
    if (!is_mappable(address) || !vms::page_entry(address).entry.is_present()) return;
    emit_for_core(RecordType::cached,
                  {address.rounded_down(page_size).value, physical.rounded_down(page_size).value});
}

}  // namespace

AccessEvidence::AccessEvidence(VirtAddr address, Access access, std::optional<u64> value,
                               bool recording) {
    const bool has_stored =
        value && access == Access::write && this_core().call.function != Function::touch;
    if (value && contradicts_table(address, access, *value)) {
        stale_ = address;
        emit_for_core(RecordType::stale, {address.value});
    }
    // A store through a stale translation may have gone to any frame.
    bool is_raw = has_stored && stale_;

    const VirtAddr first = address.rounded_down(sizeof(u64));
    for (; count_ < (first == address ? 1 : 2); count_++) {
        const VirtAddr word = first + count_ * sizeof(u64);
        const std::optional<PhysAddr> physical = value ? vms::translate(word) : std::nullopt;
        words_[count_] = {word, physical};
        if (!physical) continue;
        report_cached(word, *physical);
        if (has_stored && recording && !is_applications(word, *physical)) {
            emit_for_core(RecordType::raw_write, {physical->value});
            is_raw = true;
        }
    }
    if (is_raw && recording) send_keyframe(Words::known);
}

void AccessEvidence::send_observations() const {
    if (stale_) emit_observed(Field::core_stale_access, machine::current_cpu(), stale_->value);
    for (const auto& [address, physical] : std::span(words_).first(count_)) {
        observe_marks(address);
        if (physical && is_ram(*physical)) {
            emit_observed(Field::word_value, physical->value, *platform::linear<u64>(*physical));
        }
    }
}

void report_direct_access(Range range, Access access, bool recording) {
    const VirtAddr first = range.start.rounded_down(sizeof(u64));
    const std::optional<PhysAddr> physical = vms::translate(first);
    if (!physical || !is_ram(*physical)) return;
    report_cached(first, *physical);
    if (!recording) return;
    observe_marks(first);
    if (access == Access::read) return;
    const PhysRange bytes = PhysRange::of(*physical, range.end - first);
    if (!is_applications(first, *physical) || has_record_of_heap(bytes)) {
        emit_for_core(RecordType::raw_write, {physical->value});
        return send_keyframe(Words::known);
    }
    send_words(bytes);
}

void send_words(PhysRange bytes) {
    for (PhysAddr word = bytes.start; word < bytes.end; word = word + sizeof(u64)) {
        emit_observed(Field::word_value, word.value, *platform::linear<u64>(word));
    }
}

}  // namespace agent
