// Giving pages their frames, and adding the tables on the way to their entries.
#include "vms/paging/own_roots.h"
#include "vms/paging/page_table.h"

namespace vms {

Result<> PageTable::back(VirtAddr page, Protection prot) {
    if (!page_entry(page).entry.is_empty()) return {};
    probe(Probe::page_take_frame, page);
    return install(page, TRY(memory_.allocate_zeroed()), prot, leaf_level);
}

HOT_PATH bool PageTable::try_to_back(VirtAddr page, Protection prot) {
    Table* table = &root_table();
    for (Level level = root_level; level > leaf_level; level--) {
        const Entry entry = (*table)[entry_index(page, level)].load();
        if (!entry.is_present() || entry.is_huge()) [[unlikely]]
            return false;
        table = &table_at(entry.frame());
    }
    EntrySlot& slot = (*table)[entry_index(page, leaf_level)];
    if (!slot.load().is_empty()) [[unlikely]]
        return false;
    const Result<PhysAddr> frame = memory_.allocate_zeroed();
    if (frame && !slot.compare_and_swap({}, Entry::for_page(*frame, prot, leaf_level))) {
        memory_.free(*frame);  // another core's frame serves both
    }
    return frame.has_value();
}

Result<> PageTable::back_huge(VirtAddr page, Protection prot) {
    if (!entry_at(page, huge_level).is_empty()) return {};
    probe(Probe::huge_take_frames, page);
    return install(page, TRY(memory_.allocate_zeroed(huge_order)), prot, huge_level);
}

// Frees `frame` unless it ends up in the table.
Result<> PageTable::install(VirtAddr page, PhysAddr frame, Protection prot, Level level) {
    probe(Probe::page_has_frame, page, frame);
    const Result<EntrySlot*> slot = slot_for(page, level);
    if (slot && *slot != nullptr) {
        const Probe step = level == leaf_level ? Probe::entry_install : Probe::huge_install;
        probe(step, page, frame, platform::physical(*slot));
        if ((*slot)->compare_and_swap({}, Entry::for_page(frame, prot, level))) return {};
    }
    // Another core may have faulted on the same page. Then its frame serves both.
    if (slot) probe(Probe::entry_lost, page, frame);
    memory_.free(frame, page_order(level));
    if (!slot) return fail(slot.error());
    return {};
}

// Walks down to `level`, adding the tables that are missing. Null if a huge page is in the way.
Result<EntrySlot*> PageTable::slot_for(VirtAddr page, Level level) {
    Table* table = &root_table();
    for (Level above = root_level; above > level; above--) {
        EntrySlot& slot = (*table)[entry_index(page, above)];
        if (slot.load().is_empty()) TRY(add_table(slot, page, above));
        if (slot.load().is_huge()) return nullptr;
        table = &table_at(slot.load().frame());
    }
    return &(*table)[entry_index(page, level)];
}

Result<> PageTable::add_table(EntrySlot& slot, VirtAddr page, Level level) {
    probe(Probe::table_add, page, level, platform::physical(&slot));
    const PhysAddr table = TRY(memory_.allocate_zeroed());

    std::optional<UnlessHeld<WriteGuard>> guard;
    if (is_shared_below(level)) guard.emplace(shared_tables_lock_);
    probe(Probe::table_link, platform::physical(&slot), table, page);
    if (level == root_level && slot.load().is_empty()) {
        own_roots::share(page, Entry::for_table(table));
    }
    if (!slot.compare_and_swap({}, Entry::for_table(table))) memory_.free(table);
    return {};
}

}  // namespace vms
