// Making and destroying the region and its snapshots.
#include "apps/snapshots/region.h"

#include "vms/refusal.h"

namespace apps {

Result<> Region::start(u64 size, u64 flags) {
    using namespace linux_abi;
    constexpr u64 known = snapshot_parallel | snapshot_reader_invalidation | snapshot_no_free |
                          snapshot_present_check;
    if (size == 0 || size > largest) return vms::refuse(Refusal::bad_surface, size);
    if ((flags & ~known) != 0) return vms::refuse(Refusal::unknown_flags, flags);
    size = round_up(size, page_size);

    TRY(counts_.start(space_));
    if ((flags & snapshot_no_free) != 0) TRY(kept_.allocate(space_, size / page_size));
    TRY(window_.reserve((1 + most_snapshots) * round_up(size, huge_page_size)));
    const VirtAddr first = window_.range().start;
    probe(Probe::region_reserve, first, size);
    TRY(vms::api::add_tables(space_, Range::of(first, round_up(size, huge_page_size))));
    state_.start = first;
    state_.size = size;
    state_.flags = flags;
    shown_state_.show_one(state_);
    shown_snapshots_.show(std::span<Snapshot>(snapshots_));
    return {};
}

Region::~Region() {
    if (state_.size == 0) return;
    for (const Snapshot& snapshot : snapshots_) {
        const VirtAddr view = snapshot.start.load();
        if (view != VirtAddr()) std::ignore = destroy_snapshot(view);
    }
    const vms::WriteGuard guard(tables_);
    tear_down_locked(state_.start);
    for (const u32 number : kept_.all().first(state_.kept.load())) {
        give_frame(space_, vms::Frame{number}.address());
    }
}

Result<VirtAddr> Region::create_snapshot() {
    u64 index = 0;
    while (index < most_snapshots && snapshots_[index].is_claimed.exchange(true)) index++;
    if (index == most_snapshots) return vms::refuse(Refusal::too_many_snapshots, most_snapshots);

    const VirtAddr view = state_.start.get() + (1 + index) * stride();
    probe(Probe::snapshot_tables, view, state_.size.get());
    if (const Result<> added = vms::api::add_tables(space_, tables_of(view)); !added) {
        std::ignore = vms::api::remove_empty_tables(space_, tables_of(view));
        snapshots_[index].is_claimed = false;
        return fail(added.error());
    }
    fix_instant();
    run_job_locked(Job::create, view);
    snapshots_[index].start.store(view);
    tables_.unlock_after_writing();
    return view;
}

// The lock has no queue, so one fault after another could keep it read for ever.
void Region::lock_tables_for_job() {
    wanted_jobs_++;
    tables_.lock_for_writing();
    wanted_jobs_--;
    platform::wake_waiters(for_a_job_to_start);
}

// Returns with `tables_` locked. One bit in an upper entry stops the writes to 512 pages.
void Region::fix_instant() {
    wanted_instants_++;
    {
        const vms::WriteGuard between_transfers(transactions_);
        lock_tables_for_job();
        probe(Probe::snapshot_freeze, primary().start, primary().size());
        live_snapshots_++;
        allow_writes_above_locked(false);
        vms::api::flush_tlb_range(space_, primary());
    }
    wanted_instants_--;
    platform::wake_waiters(for_the_instant);
}

Result<> Region::destroy_snapshot(VirtAddr view) {
    Snapshot* snapshot = snapshot_at(view);
    lock_tables_for_job();
    const bool exists = snapshot != nullptr && snapshot->start.load() == view;
    if (exists) {
        snapshot->start.store({});
        tear_down_locked(view);
        live_snapshots_--;
    }
    tables_.unlock_after_writing();
    if (!exists) return vms::refuse(Refusal::not_a_snapshot, view);

    std::ignore = vms::api::remove_empty_tables(space_, tables_of(view));
    snapshot->is_claimed = false;
    return {};
}

// The one shootdown covers the primary too, where a TLB may still lead to a frame that was copied.
// The hidden tables are no longer marked as by hand, so removing them takes no second one.
void Region::tear_down_locked(VirtAddr view) {
    probe(Probe::snapshot_hide, view, state_.size.get());
    for (VirtAddr at = view; at < tables_of(view).end; at = at + huge_page_size) {
        slot_of(at, vms::huge_level).update([](vms::Entry& entry) {
            entry.bits &= ~(linux_abi::pte_present | vms::Entry::by_hand);
            entry.bits |= linux_abi::pte_hidden;
        });
    }
    vms::api::flush_tlb_range(space_, {primary().start, view + state_.size});
    run_job_locked(Job::destroy, view);
}

// Null outside the places of the snapshots.
Region::Snapshot* Region::snapshot_at(VirtAddr address) {
    const u64 index = (address - state_.start) / stride() - 1;
    return index < most_snapshots ? &snapshots_[index] : nullptr;
}

}  // namespace apps
