// Entries that the application answers for. The invariants exempt them, and a fault leaves them be.
#include "vms/paging/page_table.h"

namespace vms {

Result<EntrySlot*> PageTable::slot_by_hand(VirtAddr page, Level level) {
    const Result<EntrySlot*> slot = slot_for(page, level);
    // Also after ENOMEM, since the tables added so far may lie under no VMA.
    walk(Range::of(page, page_size), [&](EntrySlot& above, VirtAddr, Level its_level) {
        if (its_level > level && !is_shared_below(its_level)) {
            above.update([](Entry& table) { table.bits |= Entry::by_hand; });
        }
    });
    if (!slot || *slot == nullptr) return fail(Error::enomem);
    return slot;
}

Result<> PageTable::set(VirtAddr page, Entry entry, Level level) {
    if (entry.is_empty() && entry_at(page, level).is_empty()) return {};
    EntrySlot* slot = TRY(slot_by_hand(page, level));
    probe(Probe::entry_set, page, entry, platform::physical(slot));
    if (!entry.is_empty()) entry.bits |= Entry::by_hand;
    lend_frames_of(slot->exchange(entry), level);
    return {};
}

void PageTable::hand_over(Range range) {
    bool announced = false;
    walk(range, [&](EntrySlot& slot, VirtAddr, Level level) {
        if (is_shared_below(level) || slot.load().is_by_hand()) return;
        if (!std::exchange(announced, true)) {
            probe(Probe::entries_hand_over, range.start, range.size());
        }
        const Entry before = slot.update([](Entry& entry) { entry.bits |= Entry::by_hand; });
        if (before.is_page(level)) lend_frames_of(before, level);
    });
}

void PageTable::lend_frames_of(Entry entry, Level level) {
    if (entry.is_by_hand() || !entry.names_frame()) return;
    memory_.lent.add(Frame::at(entry.frame()), page_order(level).frames());
}

}  // namespace vms
