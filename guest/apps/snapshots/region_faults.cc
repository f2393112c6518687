// The faults of the region and its snapshots: a first use, or a write to a shared frame.
#include "apps/common/words.h"
#include "apps/snapshots/region.h"

namespace apps {
namespace {

// In an entry whose new frame must not be written until a shootdown is over. The MMU ignores it.
constexpr u64 being_replaced = u64{1} << 53;

// With the MMU's bits set from the start, it never writes to these entries.
vms::Entry region_entry(PhysAddr frame, Access most) {
    return {entry_by_hand(frame, most).bits | vms::Entry::set_by_mmu};
}

}  // namespace

// Whenever another core gets in between, it just returns, and the access faults again.
Result<> Region::serve_fault(VirtAddr address, Access access) {
    probe(Probe::region_fault, address, access);
    platform::wait_until(for_a_job_to_start, [this] { return wanted_jobs_ == 0; });
    if (has(linux_abi::snapshot_parallel)) help_until_unlocked();
    const vms::ReadGuard guard(tables_);
    const VirtAddr page = address.rounded_down(page_size);
    const bool is_primary = primary().contains(address);
    if (!is_primary) {
        const Snapshot* snapshot = snapshot_at(address);
        const VirtAddr view = snapshot != nullptr ? snapshot->start.load() : VirtAddr();
        if (!Range::of(view, state_.size).contains(address) || access == Access::write) {
            probe(Probe::snapshot_forbid, address, access);
            return fail(Error::sigsegv);
        }
    }

    vms::EntrySlot& slot = slot_of(page);
    probe(Probe::region_look, page, platform::physical(&slot));
    const vms::Entry entry = slot.load();
    if (entry.is_empty()) return back_locked(page, slot, is_primary ? Access::write : Access::read);
    if (entry.permits(access)) {
        vms::api::invlpg(page);
    } else if ((entry.bits & being_replaced) != 0) {
        platform::wait_until(for_a_replacement, [&] { return slot.load() != entry; });
    } else if (counts_.others(entry.frame()) == 0) {
        probe(Probe::region_reuse, page, entry.frame(), platform::physical(&slot));
        slot.compare_and_swap(entry, region_entry(entry.frame(), Access::write));
    } else {
        return copy_locked(page, slot, entry);
    }
    return {};
}

void Region::help_until_unlocked() {
    const auto is_unlocked = [this] { return tables_.state().writer_plus_one == 0; };
    while (!is_unlocked()) {
        platform::wait_until({platform::WaitKind::lock, tables_.key()},
                             [&] { return is_unlocked() || state_.unclaimed.load() != 0; });
        if (state_.unclaimed.load() == 0) continue;
        probe(Probe::snapshot_help);
        while (work_on_a_table()) increase(state_.helped);
    }
}

Result<> Region::back_locked(VirtAddr page, vms::EntrySlot& slot, Access most) {
    const PhysAddr frame = TRY(take_frame(space_));
    probe(Probe::entry_install, page, frame, platform::physical(&slot));
    if (!slot.compare_and_swap({}, region_entry(frame, most))) give_frame(space_, frame);
    return {};
}

// The old frame cannot go meanwhile: a snapshot has it, and none is destroyed under our lock.
Result<> Region::copy_locked(VirtAddr page, vms::EntrySlot& slot, vms::Entry shared) {
    const PhysAddr frame = TRY(frame_for_copy());
    probe(Probe::region_copy, page, frame, shared.frame());
    copy_frame(frame, shared.frame());

    const bool shoots_down = !has(linux_abi::snapshot_reader_invalidation);
    const vms::Entry writable = region_entry(frame, Access::write);
    const vms::Entry waiting{region_entry(frame, Access::read).bits | being_replaced};
    probe(Probe::region_remap, page, frame, platform::physical(&slot));
    if (!slot.compare_and_swap(shared, shoots_down ? waiting : writable)) {
        probe(Probe::entry_lost, page, frame);
        give_frame(space_, frame);
        return {};
    }
    counts_.set_others(shared.frame(), counts_.others(shared.frame()) - 1);
    increase(state_.copies);
    if (!shoots_down) {
        vms::api::invlpg(page);
        return {};
    }
    vms::api::flush_tlb_range(space_, Range::of(page, page_size));
    probe(Probe::region_reuse, page, frame, platform::physical(&slot));
    slot.store(writable);
    platform::wake_waiters(for_a_replacement);
    return {};
}

// Frames are added to the kept ones only while faults are kept out.
Result<PhysAddr> Region::frame_for_copy() {
    const auto kept = state_.kept.try_update([](u64& count) { return count-- > 0; });
    return kept ? vms::Frame{kept_[*kept - 1]}.address() : take_frame(space_);
}

}  // namespace apps
