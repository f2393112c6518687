// Changing, moving and removing the entries of a range.
#include "vms/paging/page_table.h"

#include "vms/tunings.h"

namespace vms {
namespace {

constexpr PhysAddr no_frame{};

// Starts at `near`, since the entries still in use tend to lie next to those just removed.
bool maps_nothing(const Table& table, u64 near) {
    for (u64 i = 0; i < entries_per_table; i++) {
        const Entry entry = table[(near + i) % entries_per_table].load();
        if (!entry.is_empty() && !entry.is_retired()) return false;
    }
    return true;
}

// A fault without the lock may be about to add to the table, for a neighbour of `address`.
bool stays_empty(Entry to_table, VirtAddr address, Level level, KeepFaultsOut keep_faults_out) {
    const Table& table = table_at(to_table.frame());
    const u64 near = entry_index(address, level - 1);
    if (!maps_nothing(table, near)) return false;
    if (!tuned(Tuning::lockless_faults)) return true;
    keep_faults_out(address, entry_span(level));
    return maps_nothing(table, near);
}

// The MMU caches upper entries too. It sets an entry's accessed bit before it caches that entry.
bool may_be_cached(Entry entry, Level level) {
    if (entry.is_by_hand()) return true;  // a TLB may have the one that it replaced
    const bool is_unused = entry.is_page(level) && entry.is_present() && !entry.is_accessed();
    return !entry.is_hidden() && !(is_unused && tuned(Tuning::narrow_shootdowns));
}

}  // namespace

Tlbs PageTable::protect(Range range, Protection prot) {
    probe(Probe::entries_protect, range.start, range.size(), prot);
    Tlbs tlbs = Tlbs::unaffected;
    walk_pages(range, [&](EntrySlot& slot, VirtAddr page, Level) {
        const Entry seen = slot.load();
        if (!seen.names_frame() || seen == seen.with_protection(prot)) return;
        probe(Probe::entry_protect, page, platform::physical(&slot));
        const Entry before =
            slot.update([&](Entry& entry) { entry = entry.with_protection(prot); });
        if (before.is_present()) tlbs = Tlbs::stale;
    });
    return tlbs;
}

std::optional<Tlbs> PageTable::retire(Range range, Retire what, KeepFaultsOut keep_faults_out) {
    if (what == Retire::everything) probe(Probe::entries_clear, range.start, range.size());
    std::optional<Tlbs> found;
    walk(range, [&](EntrySlot& slot, VirtAddr address, Level level) {
        const Entry entry = slot.load();
        if (entry.is_page(level)) {
            if (what == Retire::empty_tables) return;
            probe(Probe::entry_retire, address, platform::physical(&slot));
        } else if (!is_shared_below(level) && stays_empty(entry, address, level, keep_faults_out)) {
            probe(Probe::table_retire, address, platform::physical(&slot), level);
        } else {
            return;
        }
        const Entry before =
            slot.exchange(entry.retired_keeping(entry.names_frame() ? entry.frame() : no_frame));
        found = may_be_cached(before, level) ? Tlbs::stale : found.value_or(Tlbs::unaffected);
    });
    return found;
}

void PageTable::release(Range range) {
    probe(Probe::frames_release, range.start, range.size());
    walk(range, [&](EntrySlot& slot, VirtAddr address, Level level) {
        const Entry entry = slot.load();
        if (!entry.is_retired()) return;
        if (entry.frame() != no_frame) {
            probe(Probe::entry_release, address, entry.frame(), platform::physical(&slot));
        }
        slot.store({});
        if (entry.frame() == no_frame) return;

        const Order order = entry.is_huge() ? huge_order : single_frame;
        // The application can point an entry at any frame, but give away only its own.
        if (entry.is_page(level) && entry.is_by_hand() &&
            !memory_.lent.remove(Frame::at(entry.frame()), order.frames())) {
            return;
        }
        memory_.free(entry.frame(), order);
    });
}

Result<> PageTable::move(Range from, VirtAddr to) {
    probe(Probe::entries_move, from.start, from.size(), to);
    TRY(prepare_move(from, to));
    walk_pages(from, [&](EntrySlot& slot, VirtAddr page, Level level) {
        const VirtAddr destination = to + (page - from.start);
        EntrySlot& target = **slot_for(destination, level);
        probe(Probe::entry_move, destination, platform::physical(&target));
        target.store(slot.exchange(slot.load().retired_keeping(no_frame)));
    });
    return {};
}

// All that can fail: splits the huge pages that cannot move whole, and adds the tables.
Result<> PageTable::prepare_move(Range from, VirtAddr to) {
    TRY(split_at_ends(from));
    bool ok = true;
    walk_pages(from, [&](EntrySlot& slot, VirtAddr page, Level level) {
        const VirtAddr destination = to + (page - from.start);
        if (level == huge_level && (!destination.is_aligned_to(huge_page_size) ||
                                    !entry_at(destination, huge_level).is_empty())) {
            ok = ok && split(slot, page).has_value();
        }
    });
    walk_pages(from, [&](EntrySlot&, VirtAddr page, Level level) {
        ok = ok && slot_for(to + (page - from.start), level).value_or(nullptr) != nullptr;
    });
    if (!ok) return fail(Error::enomem);
    return {};
}

}  // namespace vms
