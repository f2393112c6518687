// The four-level page table. Shootdowns are the caller's business.
//
// Locking: the VMA lock of an address's bucket guards its entries. Under the read lock, entries and
// tables are only added, by compare-and-swap. Changing or removing them takes the write lock.
// With `lockless-faults`, it also takes closing the FaultGate.
// A table that spans more than a superblock is shared between buckets, and is never freed.
#pragma once

#include "vms/frames/physical_memory.h"
#include "vms/paging/walk.h"
#include "vms/rw_lock.h"

namespace vms {

// What a change leaves behind in the TLBs.
enum class Tlbs : u8 { unaffected, stale };

enum class Retire : u8 { everything, empty_tables };

// Closes the FaultGate over the aligned `span` bytes around an address.
using KeepFaultsOut = FunctionRef<void(VirtAddr address, u64 span)>;

class PageTable {
public:
    PageTable(PhysicalMemory& memory, u64 superblock_size)
        : memory_(memory), superblock_size_(superblock_size) {}

    // Adding entries, in backing.cc. ENOMEM may leave empty tables on the path, which go when the
    // range is retired.

    // Gives a page a zeroed frame, unless it has one.
    Result<> back(VirtAddr page, Protection prot);

    // The same in one walk. False if the page has an entry or lacks a table, or frames have run
    // out.
    [[nodiscard]] bool try_to_back(VirtAddr page, Protection prot);

    // Gives an aligned 2 MiB page its frames, unless anything is mapped there.
    Result<> back_huge(VirtAddr page, Protection prot);

    // Splitting 2 MiB pages, in splitting.cc. No translation changes, so no TLB need be told.

    // Splits the huge pages that cross the ends of `range`. Each costs a frame for its table.
    Result<> split_at_ends(Range range);
    Result<> split_at(VirtAddr boundary);

    // For when no frame is left: `doomed` is part of a huge page and about to be discarded, so its
    // frame can be the table. In between, `shoot_down` must make the TLBs forget the page.
    void split_into_own_frame(VirtAddr doomed, FunctionRef<void(Range)> shoot_down);

    // Changing and removing entries, in page_table.cc. No huge page may cross the range's ends.

    [[nodiscard]] static Tlbs protect(Range range, Protection prot);

    // Removing entries takes two passes, since a frame must not be reused while a TLB can reach
    // it. retire() makes entries and emptied tables not present, and returns nothing if it found
    // none. After the shootdown, release() frees what they name.
    [[nodiscard]] std::optional<Tlbs> retire(Range range, Retire what,
                                             KeepFaultsOut keep_faults_out);
    void release(Range range);

    // Hands the frames of `from` to the pages at `to`, and leaves `from` retired. With ENOMEM no
    // entry has moved, but empty tables may remain at `to`.
    Result<> move(Range from, VirtAddr to);

    // For the kernel API, in by_hand.cc. A frame that the kernel had mapped becomes lent.

    // Adds the tables that lead to a page's entry at `level`.
    Result<EntrySlot*> slot_by_hand(VirtAddr page, Level level);

    // Writes a page's entry at `level`. Nothing may be in the way: no huge page, and no table.
    Result<> set(VirtAddr page, Entry entry, Level level);

    // Leaves all entries and tables under `range` to the application.
    void hand_over(Range range);

    // Whether the table below an entry of this level is shared between buckets.
    bool is_shared_below(Level level) const { return entry_span(level) > superblock_size_; }
    RwLock& shared_tables_lock() { return shared_tables_lock_; }
    const RwLock& shared_tables_lock() const { return shared_tables_lock_; }

private:
    Result<EntrySlot*> slot_for(VirtAddr page, Level level);
    Result<> add_table(EntrySlot& slot, VirtAddr page, Level level);
    Result<> install(VirtAddr page, PhysAddr frame, Protection prot, Level level);
    Result<> split(EntrySlot& slot, VirtAddr page);
    Result<> prepare_move(Range from, VirtAddr to);
    void lend_frames_of(Entry entry, Level level);

    PhysicalMemory& memory_;
    u64 superblock_size_;
    RwLock shared_tables_lock_{lock_keys::shared_tables};
};

}  // namespace vms
