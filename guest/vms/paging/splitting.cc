// Turning a 2 MiB page into a table of 512 small ones, for the same frames.
#include "vms/paging/page_table.h"

namespace vms {
namespace {

// Fills `table` with the parts of `huge`, apart from any that is the table itself.
Entry table_of_parts(PhysAddr table, Entry huge) {
    for (u64 index = 0; index < entries_per_table; index++) {
        const Entry part = huge.small_part(index);
        if (part.frame() != table) table_at(table)[index].store(part);
    }
    return {Entry::for_table(table).bits | (huge.bits & Entry::by_hand)};
}

}  // namespace

Result<> PageTable::split_at_ends(Range range) {
    TRY(split_at(range.start));
    return split_at(range.end);
}

Result<> PageTable::split_at(VirtAddr boundary) {
    if (boundary.is_aligned_to(huge_page_size)) return {};
    const FoundEntry page = page_entry(boundary, IsLocked::yes);
    if (page.level != huge_level) return {};
    return split(*page.slot, boundary.rounded_down(huge_page_size));
}

RARE_PATH Result<> PageTable::split(EntrySlot& slot, VirtAddr page) {
    const PhysAddr table = TRY(memory_.allocate_zeroed());
    probe(Probe::huge_split, page, platform::physical(&slot));
    slot.store(table_of_parts(table, slot.load()));
    return {};
}

RARE_PATH void PageTable::split_into_own_frame(VirtAddr doomed,
                                               FunctionRef<void(Range)> shoot_down) {
    const VirtAddr page = doomed.rounded_down(huge_page_size);
    EntrySlot* const found = page_entry(page).slot;
    verify(found != nullptr, "splitting a huge page that is not there, at", page.value);
    EntrySlot& slot = *found;
    probe(Probe::entry_retire, page, platform::physical(&slot));
    const Entry huge = slot.exchange({});
    shoot_down(Range::of(page, huge_page_size));
    // The application's frames are not ours to use. It keeps them all, and loses the entry.
    if (huge.is_by_hand()) return;

    const PhysAddr table = huge.frame() + (doomed - page);
    PhysicalMemory::zero(table);
    probe(Probe::huge_split, page, platform::physical(&slot));
    slot.store(table_of_parts(table, huge));
}

}  // namespace vms
