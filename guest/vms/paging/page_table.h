// The four-level page table. Shootdowns are the caller's business.
//
// Locking: the VMA lock of an address's bucket guards its entries. Under the read lock, entries and
// tables are only added, by compare-and-swap. Changing or removing them takes the write lock.
// A table that spans more than a superblock is shared between buckets, and is never freed.
#pragma once

#include "vms/frames/physical_memory.h"
#include "vms/paging/entry.h"
#include "vms/rw_lock.h"

namespace vms {

// What a change leaves behind in the TLBs.
enum class Tlbs : u8 { unaffected, stale };

class PageTable {
public:
    PageTable(PhysicalMemory& memory, u64 superblock_size, u64 lock_key);

    // Gives a page a zeroed frame, unless it has one. ENOMEM may leave empty tables on its path,
    // which go when the range is retired.
    Result<> back(VirtAddr page, Protection prot);

    [[nodiscard]] static Tlbs protect(Range range, Protection prot);

    // Removing entries takes two passes, since a frame must not be reused while a TLB can reach
    // it. retire() makes entries and emptied tables not present, and returns nothing if it found
    // none. After the shootdown, release() frees what they name.
    [[nodiscard]] std::optional<Tlbs> retire(Range range);
    void release(Range range);

    // Hands the frames of `from` to the pages at `to`, and leaves `from` retired. With ENOMEM no
    // entry has moved, but empty tables may remain at `to`.
    Result<> move(Range from, VirtAddr to);

    // These need no lock. The entry is empty if the walk ends above `level`.
    static Entry entry_at(VirtAddr address, Level level);
    static std::optional<PhysAddr> translate(VirtAddr address);

    // Whether the table below an entry of this level is shared between buckets.
    bool is_shared_below(Level level) const { return entry_span(level) > superblock_size_; }
    const RwLock& shared_tables_lock() const { return shared_tables_lock_; }

private:
    Result<EntrySlot*> leaf_slot(VirtAddr page);
    Result<> add_table(EntrySlot& slot, VirtAddr page, Level level);

    PhysicalMemory& memory_;
    u64 superblock_size_;
    RwLock shared_tables_lock_;
};

}  // namespace vms
