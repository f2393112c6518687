#include "vms/paging/walk.h"

#include "vms/paging/own_roots.h"

namespace vms {
namespace {

void walk_table(Table& table, Level level, Range range, EntryVisitor visit) {
    const u64 span = entry_span(level);
    EntrySlot* slot = &table[entry_index(range.start, level)];
    for (u64 at = round_down(range.start.value, span); at < range.end.value; at += span, slot++) {
        const Entry entry = slot->load();
        if (entry.is_empty()) continue;
        const Range below = Range::of(VirtAddr(at), span).clipped_to(range);
        if (!entry.is_page(level)) walk_table(table_at(entry.frame()), level - 1, below, visit);
        visit(*slot, below.start, level);
    }
}

// Goes down as the MMU would, but no further than `lowest`.
// A table is freed only after a shootdown, which cannot end while this core takes no interrupts.
FoundEntry descend(VirtAddr address, Level lowest, IsLocked is_locked = IsLocked::no) {
    if (!is_canonical(address)) return {};
    const platform::NoInterrupts guard;
    Table* table = &root_table();
    for (Level level = root_level;; level--) {
        EntrySlot& slot = (*table)[entry_index(address, level)];
        const Entry entry = slot.load();
        if (level == lowest || entry.is_huge() || !entry.is_present()) return {entry, level, &slot};
        if (level == root_level && is_locked == IsLocked::no && own_roots::exist()) {
            own_roots::note_walk(address);
        }
        table = &table_at(entry.frame());
    }
}

}  // namespace

Table& root_table() { return table_at(platform::layout().page_table_root); }

void walk(Range range, EntryVisitor visit) { walk_table(root_table(), root_level, range, visit); }

void walk_pages(Range range, EntryVisitor visit) {
    walk(range, [&](EntrySlot& slot, VirtAddr address, Level level) {
        if (slot.load().is_page(level)) visit(slot, address, level);
    });
}

FoundEntry page_entry(VirtAddr address, IsLocked is_locked) {
    const FoundEntry found = descend(address, leaf_level, is_locked);
    return found.entry.is_page(found.level) ? found : FoundEntry{};
}

Entry entry_at(VirtAddr address, Level level) {
    const FoundEntry found = descend(address, level);
    return found.level == level ? found.entry : Entry{};
}

std::optional<PhysAddr> translate(VirtAddr address) {
    const FoundEntry page = page_entry(address);
    if (!page.entry.names_frame()) return std::nullopt;
    return page.entry.frame() + address.value % entry_span(page.level);
}

}  // namespace vms
