// The kernel API: the parts that mmap and munmap are made of, for an application in ring 0 to
// combine in its own way. Misuse is refused with ENOLCK, EINVAL or EDEADLK, and changes nothing.
// Sizes are rounded up to whole pages.
#pragma once

#include "vms/address_space.h"

namespace vms::api {

// Frames and the page table, in frames.cc.

// 2^order zeroed frames, by their address in the linear map.
Result<VirtAddr> frames_alloc(AddressSpace& space, u64 order);
Result<> frames_free(AddressSpace& space, VirtAddr address, u64 order);
u64 stat_free_phys_mem(const AddressSpace& space);
u64 stat_total_phys_mem();

void flush_tlb_all(AddressSpace& space);
void flush_tlb_range(AddressSpace& space, Range range);
void invlpg(VirtAddr address);

// A walk in software, with no lock and no system call.
inline bool page_present(VirtAddr address) { return page_entry(address).entry.is_present(); }

// Level 1 also finds the entry of a huge page.
Result<u64> pte(VirtAddr address, u64 level);

// PTE_HUGE writes the entry of 2 MiB, and 0 at its start clears one written so. Anything else
// splits a huge page. A frame that the kernel had mapped becomes the caller's to free. No TLB is
// flushed.
Result<> set_pte(AddressSpace& space, VirtAddr address, u64 value);

// For an application that writes the entries of a taken range itself, with no lock. The range must
// be whole multiples of 2 MiB, so that it shares no last-level table, and must not be unmapped.
Result<> add_tables(AddressSpace& space, Range range);
Result<> remove_empty_tables(AddressSpace& space, Range range);

// Locks, in locks.cc. They stay held until the same core unlocks them.

RwLock& pt_high_mutex(AddressSpace& space);
Result<RwLock*> vma_lock(AddressSpace& space, VirtAddr address);
Result<RwLock*> free_ranges_lock(AddressSpace& space, VirtAddr address);

Result<> read_lock(RwLock& lock);
Result<> write_lock(RwLock& lock);
Result<> unlock(RwLock& lock);

// VMAs, in vmas.cc.

Result<Node*> new_vma(AddressSpace& space, VirtAddr address, u64 size, u64 prot);

// These need the VMA lock for writing. insert() needs the VMA's range taken, and erase() leaves it
// taken, with any pages that are still mapped there.
Result<> insert(AddressSpace& space, Node& vma);
Result<> erase(AddressSpace& space, Node& vma);

// These need the VMA lock of each bucket that they look in. The first gives null if there is none.
Result<Node*> find_intersecting_vma(AddressSpace& space, VirtAddr address);
Result<> find_intersecting_vmas(AddressSpace& space, VirtAddr address, u64 size,
                                FunctionRef<void(Node&)> visit);

// Ranges, in ranges.cc. Only allocate_range() expects the free-range lock; the others take it.

// Whether one bucket can hold the range, whatever is mapped there. Claims its free superblocks.
Result<bool> validate(AddressSpace& space, VirtAddr address, u64 size);
Result<> allocate_range(AddressSpace& space, VirtAddr address, u64 size);
Result<VirtAddr> reserve_range(AddressSpace& space, u64 size);

// Under the VMA lock for writing, this also takes the range of VMAs that are about to be erased.
Result<> free_range(AddressSpace& space, VirtAddr address, u64 size);

}  // namespace vms::api
