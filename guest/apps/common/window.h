// A taken range whose entries its owner writes without a lock. It begins and ends on 2 MiB, so no
// neighbour shares a last-level table with it, and the kernel never frees one from under it.
#pragma once

#include "vms/api/api.h"

namespace apps {

class Window {
public:
    explicit Window(vms::AddressSpace& space) : space_(space) {}
    Window(const Window&) = delete;

    // Its entries must be empty by then.
    ~Window();

    // Takes the addresses. api::add_tables() must follow for the parts that are to be used.
    Result<> reserve(u64 size);

    Range range() const { return range_; }

private:
    vms::AddressSpace& space_;
    Range range_;
};

// The entry of that level on the way to a page whose tables have been added.
inline vms::EntrySlot& slot_of(VirtAddr page, vms::Level level = vms::leaf_level) {
    vms::Table* table = &vms::root_table();
    for (vms::Level above = vms::root_level; above > level; above--) {
        table = &vms::table_at((*table)[vms::entry_index(page, above)].load().frame());
    }
    return (*table)[vms::entry_index(page, level)];
}

inline vms::Entry entry_by_hand(PhysAddr frame, Access most) {
    using namespace linux_abi;
    return {frame.value | pte_present | pte_nx | vms::Entry::by_hand |
            (most == Access::write ? pte_writable : 0)};
}

}  // namespace apps
