// Copying and emptying last-level tables. Whoever is at hand claims the next from one counter.
#include "apps/common/words.h"
#include "apps/snapshots/region.h"

namespace apps {
namespace {

vms::Table& table_under(VirtAddr start) {
    return vms::table_at(slot_of(start, vms::huge_level).load().frame());
}

}  // namespace

void Region::run_job_locked(Job job, VirtAddr view) {
    const platform::WaitReason at_the_lock{platform::WaitKind::lock, tables_.key()};
    probe(Probe::snapshot_offer, table_count());
    view_of_job_ = view;
    state_.job.store(job);
    state_.unfinished.store(table_count());
    state_.unclaimed.store(table_count());
    if (has(linux_abi::snapshot_parallel)) platform::wake_waiters(at_the_lock);
    while (work_on_a_table()) {
    }
    platform::wait_until(for_the_helpers, [this] { return state_.job.load() == Job::none; });
}

// False if none is left to claim.
bool Region::work_on_a_table() {
    probe(Probe::snapshot_claim);
    const auto unclaimed = state_.unclaimed.try_update([](u64& left) { return left-- > 0; });
    if (!unclaimed) return false;

    const u64 offset = (table_count() - *unclaimed) * huge_page_size;
    const bool is_creating = state_.job.load() == Job::create;
    if (is_creating) {
        share_table(state_.start.get() + offset, view_of_job_ + offset);
    } else {
        empty_table(view_of_job_ + offset);
    }
    if (state_.unfinished.update([](u64& left) { left--; }) > 1) return true;

    if (is_creating) {
        probe(Probe::snapshot_thaw, primary().start, primary().size());
        allow_writes_above_locked(true);
    }
    state_.job.store(Job::none);
    platform::wake_waiters(for_the_helpers);
    return true;
}

// Plain stores will do: faults are kept out, and the MMU finds its two bits set already.
void Region::share_table(VirtAddr from, VirtAddr to) {
    probe(Probe::snapshot_share, to, from);
    vms::Table& originals = table_under(from);
    vms::Table& copies = table_under(to);
    for (u64 index = 0; index < vms::entries_per_table; index++) {
        const vms::Entry entry{originals[index].load().bits & ~linux_abi::pte_writable};
        if (entry.is_empty()) continue;
        originals[index].store_unordered(entry);
        copies[index].store_unordered(entry);
        counts_.set_others(entry.frame(), counts_.others(entry.frame()) + 1);
    }
}

void Region::empty_table(VirtAddr start) {
    probe(Probe::snapshot_drop, start);
    std::array<u32, vms::entries_per_table> unshared;
    u64 count = 0;
    for (vms::EntrySlot& slot : table_under(start)) {
        const vms::Entry entry = slot.load();
        if (entry.is_empty()) continue;
        slot.store_unordered({});
        if (const u8 others = counts_.others(entry.frame())) {
            counts_.set_others(entry.frame(), others - 1);
        } else {
            unshared[count++] = vms::Frame::at(entry.frame()).number;
        }
    }
    discard(std::span(unshared).first(count));
}

// With SNAPSHOT_NO_FREE they are kept for later copies, as far as there is room.
void Region::discard(std::span<const u32> frame_numbers) {
    if (frame_numbers.empty()) return;
    if (kept_.size() != 0) {
        probe(Probe::snapshot_keep, frame_numbers.size());
        const u64 first = state_.kept.update(
            [&](u64& kept) { kept = std::min(kept + frame_numbers.size(), kept_.size()); });
        const u64 count = std::min(frame_numbers.size(), kept_.size() - first);
        std::ranges::copy(frame_numbers.first(count), kept_.all().subspan(first).begin());
        frame_numbers = frame_numbers.subspan(count);
    }
    for (const u32 number : frame_numbers) give_frame(space_, vms::Frame{number}.address());
}

void Region::allow_writes_above_locked(bool allowed) {
    const Range tables = tables_of(state_.start);
    for (VirtAddr at = tables.start; at < tables.end; at = at + huge_page_size) {
        slot_of(at, vms::huge_level).update([&](vms::Entry& entry) {
            entry.bits = allowed ? entry.bits | linux_abi::pte_writable
                                 : entry.bits & ~linux_abi::pte_writable;
        });
    }
}

}  // namespace apps
