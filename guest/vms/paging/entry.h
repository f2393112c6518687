// An x86-64 page-table entry, and how an address chooses one.
//
//   address   | 47..39 | 38..30 | 29..21 | 20..12 | 11..0  |
//   indexes   |  PML4  |  PDPT  |   PD   |   PT   | offset |
//   level     |   4    |   3    |   2    |   1    |
#pragma once

#include <array>

#include "platform/probe.h"
#include "vms/protection.h"

namespace vms {

using Level = unsigned;

inline constexpr Level leaf_level = 1;
inline constexpr Level root_level = 4;
inline constexpr u64 entries_per_table = 512;

// How many bytes of the address space one entry of this level stands for.
constexpr u64 entry_span(Level level) { return page_size << (9 * (level - leaf_level)); }

constexpr u64 entry_index(VirtAddr address, Level level) {
    return address.value / entry_span(level) % entries_per_table;
}

// Bits 63 to 48 must repeat bit 47.
constexpr bool is_canonical(VirtAddr address) {
    return address.value + (u64{1} << 47) < u64{1} << 48;
}

// The MMU ignores the rest of an entry that is not present, so two of our own states live there:
// `hidden` keeps the frame of a PROT_NONE page, and `retired` keeps a frame until the shootdown.
struct Entry {
    u64 bits = 0;

    static constexpr u64 set_by_mmu = linux_abi::pte_accessed | linux_abi::pte_dirty;

    // Upper entries permit everything; the last level decides.
    static Entry for_table(PhysAddr table) {
        return {table.value | linux_abi::pte_present | linux_abi::pte_writable};
    }

    static Entry for_page(PhysAddr frame, Protection prot) {
        using namespace linux_abi;
        if (prot.is_none()) return {frame.value | pte_hidden};
        return {frame.value | pte_present | (prot.is_writable() ? pte_writable : 0) |
                (prot.is_executable() ? 0 : pte_nx)};
    }

    static Entry retiring(PhysAddr frame) { return {frame.value | linux_abi::pte_retired}; }

    Entry with_protection(Protection prot) const {
        return {for_page(frame(), prot).bits | (bits & set_by_mmu)};
    }

    PhysAddr frame() const { return PhysAddr(bits & linux_abi::pte_frame); }
    bool is_empty() const { return bits == 0; }
    bool is_present() const { return (bits & linux_abi::pte_present) != 0; }
    bool is_huge() const { return (bits & linux_abi::pte_huge) != 0; }
    bool is_hidden() const { return (bits & linux_abi::pte_hidden) != 0; }
    bool is_retired() const { return (bits & linux_abi::pte_retired) != 0; }

    bool operator==(const Entry&) const = default;
};

// Atomic, because faults install entries side by side and the MMU sets bits at any time.
using EntrySlot = TrackedAtomic<Entry, Field::pte_value>;
using Table = std::array<EntrySlot, entries_per_table>;

static_assert(sizeof(Table) == page_size);

inline Table& table_at(PhysAddr frame) { return *platform::linear<Table>(frame); }

}  // namespace vms
