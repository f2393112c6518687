// An x86-64 page-table entry, and how an address chooses one.
//
//   address   | 47..39 | 38..30 | 29..21 | 20..12 | 11..0  |
//   indexes   |  PML4  |  PDPT  |   PD   |   PT   | offset |
//   level     |   4    |   3    |   2    |   1    |
#pragma once

#include <array>

#include "platform/probe.h"
#include "vms/frames/geometry.h"
#include "vms/protection.h"

namespace vms {

using Level = unsigned;

inline constexpr Level leaf_level = 1;
inline constexpr Level huge_level = 2;
inline constexpr Level root_level = 4;
inline constexpr u64 entries_per_table = 512;

// How many bytes of the address space one entry of this level stands for.
constexpr u64 entry_span(Level level) { return page_size << (9 * (level - leaf_level)); }

// The block of frames behind a page of this level.
constexpr Order page_order(Level level) { return {9 * (level - leaf_level)}; }

constexpr u64 entry_index(VirtAddr address, Level level) {
    return address.value / entry_span(level) % entries_per_table;
}

// Bits 63 to 48 must repeat bit 47.
constexpr bool is_canonical(VirtAddr address) {
    return address.value + (u64{1} << 47) < u64{1} << 48;
}

// The MMU ignores the rest of an entry that is not present, so two of our own states live there:
// `hidden` keeps the frame of a PROT_NONE page, and `retired` keeps a frame until the shootdown.
// It always ignores bit 52, which marks the entries that the application answers for.
struct Entry {
    u64 bits = 0;

    static constexpr u64 set_by_mmu = linux_abi::pte_accessed | linux_abi::pte_dirty;
    static constexpr u64 by_hand = u64{1} << 52;

    // Upper entries permit everything; the last level decides.
    static Entry for_table(PhysAddr table) {
        return {table.value | linux_abi::pte_present | linux_abi::pte_writable};
    }

    static Entry for_page(PhysAddr frame, Protection prot, Level level) {
        return Entry{frame.value | (level > leaf_level ? linux_abi::pte_huge : 0)}.with_protection(
            prot);
    }

    Entry with_protection(Protection prot) const {
        using namespace linux_abi;
        const u64 kept = bits & ~(pte_present | pte_hidden | pte_writable | pte_nx);
        if (prot.is_none()) return {kept | pte_hidden};
        return {kept | pte_present | (prot.is_writable() ? pte_writable : 0) |
                (prot.is_executable() ? 0 : pte_nx)};
    }

    // Without a frame, there will be nothing to free after the shootdown.
    Entry retired_keeping(PhysAddr frame) const {
        return {frame.value | linux_abi::pte_retired | (bits & (linux_abi::pte_huge | by_hand))};
    }

    // The last-level entry for one of the 512 pages of a huge one.
    Entry small_part(u64 index) const {
        return {(bits & ~linux_abi::pte_huge) + (names_frame() ? index * page_size : 0)};
    }

    PhysAddr frame() const { return PhysAddr(bits & linux_abi::pte_frame); }
    bool is_empty() const { return bits == 0; }
    bool is_present() const { return (bits & linux_abi::pte_present) != 0; }
    bool is_accessed() const { return (bits & linux_abi::pte_accessed) != 0; }
    bool is_huge() const { return (bits & linux_abi::pte_huge) != 0; }
    bool is_hidden() const { return (bits & linux_abi::pte_hidden) != 0; }
    bool is_retired() const { return (bits & linux_abi::pte_retired) != 0; }
    bool is_by_hand() const { return (bits & by_hand) != 0; }
    bool names_frame() const { return is_present() || is_hidden(); }

    // Whether it stands for a page, and not for a table.
    bool is_page(Level level) const { return level == leaf_level || is_huge(); }

    bool permits(Access access) const {
        return is_present() && (access == Access::read || (bits & linux_abi::pte_writable) != 0);
    }

    bool operator==(const Entry&) const = default;
};

// Atomic, because faults install entries side by side and the MMU sets bits at any time.
using EntrySlot = TrackedAtomic<Entry, Field::pte_value>;
using Table = std::array<EntrySlot, entries_per_table>;

static_assert(sizeof(Table) == page_size);

inline Table& table_at(PhysAddr frame) { return *platform::linear<Table>(frame); }

}  // namespace vms
