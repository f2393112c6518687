#include "vms/paging/page_table.h"

namespace vms {
namespace {

using Visitor = FunctionRef<void(EntrySlot&, VirtAddr, Level)>;

// Retired, but with no frame to free.
constexpr Entry moved_away{linux_abi::pte_retired};

Table& root_table() { return table_at(platform::layout().page_table_root); }

// Visits the entries under `range` that are not empty, each after those in the table below it.
void walk(Table& table, Level level, Range range, Visitor visit) {
    const u64 span = entry_span(level);
    EntrySlot* slot = &table[entry_index(range.start, level)];
    for (u64 at = round_down(range.start.value, span); at < range.end.value; at += span, slot++) {
        const Entry entry = slot->load();
        if (entry.is_empty()) continue;
        const Range below = Range::of(VirtAddr(at), span).clipped_to(range);
        if (level > leaf_level) walk(table_at(entry.frame()), level - 1, below, visit);
        visit(*slot, below.start, level);
    }
}

void walk(Range range, Visitor visit) { walk(root_table(), root_level, range, visit); }

void walk_pages(Range range, FunctionRef<void(EntrySlot&, VirtAddr)> visit) {
    walk(range, [&](EntrySlot& slot, VirtAddr page, Level level) {
        if (level == leaf_level) visit(slot, page);
    });
}

// Starts at `near`, since the entries still in use tend to lie next to those just removed.
bool maps_nothing(const Table& table, u64 near) {
    for (u64 i = 0; i < entries_per_table; i++) {
        const Entry entry = table[(near + i) % entries_per_table].load();
        if (!entry.is_empty() && !entry.is_retired()) return false;
    }
    return true;
}

}  // namespace

PageTable::PageTable(PhysicalMemory& memory, u64 superblock_size, u64 lock_key)
    : memory_(memory), superblock_size_(superblock_size), shared_tables_lock_(lock_key) {}

Result<> PageTable::back(VirtAddr page, Protection prot) {
    if (!entry_at(page, leaf_level).is_empty()) return {};

    probe(Probe::page_take_frame, page);
    const PhysAddr frame = TRY(memory_.allocate_zeroed_frame());
    probe(Probe::page_has_frame, page, frame);
    const Result<EntrySlot*> slot = leaf_slot(page);
    if (!slot) {
        memory_.free_frame(frame);
        return fail(slot.error());
    }

    probe(Probe::entry_install, page, frame, platform::physical(*slot));
    // Another core may have faulted on the same page. Then its frame serves both.
    if (!(*slot)->compare_and_swap({}, Entry::for_page(frame, prot))) memory_.free_frame(frame);
    return {};
}

// Walks down to the last level, adding the tables that are missing.
Result<EntrySlot*> PageTable::leaf_slot(VirtAddr page) {
    Table* table = &root_table();
    for (Level level = root_level; level > leaf_level; level--) {
        EntrySlot& slot = (*table)[entry_index(page, level)];
        if (slot.load().is_empty()) TRY(add_table(slot, page, level));
        table = &table_at(slot.load().frame());
    }
    return &(*table)[entry_index(page, leaf_level)];
}

Result<> PageTable::add_table(EntrySlot& slot, VirtAddr page, Level level) {
    probe(Probe::table_add, page, level, platform::physical(&slot));
    const PhysAddr table = TRY(memory_.allocate_zeroed_frame());

    std::optional<WriteGuard> guard;
    if (is_shared_below(level)) guard.emplace(shared_tables_lock_);
    probe(Probe::table_link, platform::physical(&slot), table, page);
    if (!slot.compare_and_swap({}, Entry::for_table(table))) memory_.free_frame(table);
    return {};
}

Tlbs PageTable::protect(Range range, Protection prot) {
    probe(Probe::entries_protect, range.start, range.size(), prot);
    Tlbs tlbs = Tlbs::unaffected;
    walk_pages(range, [&](EntrySlot& slot, VirtAddr page) {
        if (slot.load() == slot.load().with_protection(prot)) return;
        probe(Probe::entry_protect, page, platform::physical(&slot));
        const Entry before =
            slot.update([&](Entry& entry) { entry = entry.with_protection(prot); });
        if (before.is_present()) tlbs = Tlbs::stale;
    });
    return tlbs;
}

std::optional<Tlbs> PageTable::retire(Range range) {
    probe(Probe::entries_clear, range.start, range.size());
    std::optional<Tlbs> found;
    walk(range, [&](EntrySlot& slot, VirtAddr address, Level level) {
        const Entry entry = slot.load();
        if (level == leaf_level) {
            probe(Probe::entry_retire, address, platform::physical(&slot));
        } else if (!is_shared_below(level) &&
                   maps_nothing(table_at(entry.frame()), entry_index(address, level - 1))) {
            probe(Probe::table_retire, address, platform::physical(&slot), level);
        } else {
            return;
        }
        slot.store(Entry::retiring(entry.frame()));
        // The MMU caches upper entries too. Only a hidden entry can be in no TLB.
        found = entry.is_hidden() ? found.value_or(Tlbs::unaffected) : Tlbs::stale;
    });
    return found;
}

void PageTable::release(Range range) {
    probe(Probe::frames_release, range.start, range.size());
    walk(range, [&](EntrySlot& slot, VirtAddr address, Level) {
        const Entry entry = slot.load();
        if (!entry.is_retired()) return;
        if (entry == moved_away) {
            slot.store({});
            return;
        }
        probe(Probe::entry_release, address, entry.frame(), platform::physical(&slot));
        slot.store({});
        memory_.free_frame(entry.frame());
    });
}

Result<> PageTable::move(Range from, VirtAddr to) {
    probe(Probe::entries_move, from.start, from.size(), to);
    const auto destination = [&](VirtAddr page) { return to + (page - from.start); };

    bool has_tables = true;
    walk_pages(from, [&](EntrySlot&, VirtAddr page) {
        has_tables = has_tables && leaf_slot(destination(page)).has_value();
    });
    if (!has_tables) return fail(Error::enomem);

    walk_pages(from, [&](EntrySlot& slot, VirtAddr page) {
        EntrySlot& target = **leaf_slot(destination(page));
        probe(Probe::entry_move, destination(page), platform::physical(&target));
        target.store(slot.exchange(moved_away));
    });
    return {};
}

// A table is freed only after a shootdown, which cannot end while this core takes no interrupts.
Entry PageTable::entry_at(VirtAddr address, Level level) {
    if (!is_canonical(address)) return {};
    const platform::NoInterrupts guard;
    Entry entry = root_table()[entry_index(address, root_level)].load();
    for (Level reached = root_level; reached > level; reached--) {
        if (!entry.is_present() || entry.is_huge()) return {};
        entry = table_at(entry.frame())[entry_index(address, reached - 1)].load();
    }
    return entry;
}

std::optional<PhysAddr> PageTable::translate(VirtAddr address) {
    for (Level level = leaf_level; level < root_level; level++) {
        const Entry entry = entry_at(address, level);
        const bool names_page =
            level == leaf_level ? entry.is_present() || entry.is_hidden() : entry.is_huge();
        if (names_page) return entry.frame() + address.value % entry_span(level);
    }
    return std::nullopt;
}

}  // namespace vms
