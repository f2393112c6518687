// The kernel API for an application of your own, in C or C++. docs/applications.md is its manual.
//
// The application is one file, which is linked into the kernel and runs in ring 0. Each of its
// functions that is not static becomes a call of the console, of scenarios and of scripts, if it
// takes up to six integers or pointers. Such a call fails if it sets errno and returns -1, or a
// null pointer.
//
// Pointers work as in any program: the first use of a page faults, and a bad access is a crash.
// There is no floating point, no inline assembly and no exception, and each core has 20 KiB of
// stack. Of the C library there are only these, and C++ has new and delete:
//
//   mmap munmap mprotect madvise mremap mincore       as on Linux
//   msync                                             for a file that the console has opened
//   malloc calloc realloc aligned_alloc free
//   memcpy memmove memset memcmp strlen assert abort
#pragma once

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C too
#include <assert.h>
#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAGE_SIZE 4096
#define HUGE_PAGE_SIZE 0x200000

typedef uint64_t phys_t;  // a physical address
typedef uint64_t pte_t;   // a page-table entry
typedef uint64_t lock_t;  // the handle of a lock
typedef uint64_t vma_t;   // the handle of a VMA

struct range {
    char* start;
    size_t size;
};

// ---- Steps ----

// A step of your own, before the line that it announces. Other cores may move here, as they may in
// any call of the kernel. The text is a literal: a title, and after a colon a caption, in which up
// to three of {address}, {size}, {frame}, {pte}, {number} and {value} stand for the arguments.
//
//   probe("Fill a page: {address} gets the squares from {number} on.", page, first);
#define probe(...) PAGEWALK_PROBE(__LINE__, __VA_ARGS__, 0, 0, 0, 0)

int current_core(void);
int core_count(void);

// ---- Faults ----

// Runs on the core that faulted, before the kernel looks for a VMA, and with no lock held. After 0
// the access is tried again. After -1 it fails: with ENOMEM if errno says so, or else with SIGSEGV.
typedef int fault_handler(void* address, bool is_write);

// Gives `handler` the faults in a range, mapped or not. The latest range that fits wins, and there
// may be 64. A null handler removes the ranges that lie within this one.
int handle_faults(void* start, size_t size, fault_handler* handler);

// What the kernel does with a fault: a zeroed frame if a VMA permits the access, or else EFAULT.
int page_fault(void* address, bool is_write);

// ---- Hooks: define those that you need ----

// Each replaces that call for the console, scenarios, logs and workloads. In this file, `mmap` and
// the others are always the kernel's own, so a hook can wrap its original.
void* app_mmap(void* address, size_t length, int prot, int flags, int fd, off_t offset);
int app_munmap(void* address, size_t length);
int app_mprotect(void* address, size_t length, int prot);
int app_madvise(void* address, size_t length, int advice);
void* app_mremap(void* address, size_t old_size, size_t new_size, int flags, void* new_address);
int app_mincore(void* address, size_t length, unsigned char* vector);
void* app_malloc(size_t size);
void app_free(void* block);

// Chooses where a mapping without a fixed address goes, in place of `machine.fit`. The answer must
// be aligned, and lie with its whole size in one range of next_free_range(). Null leaves the choice
// to the kernel, which claims a superblock if it must. The core's bucket is locked meanwhile, so
// map and unmap nothing here. `design: global` has no free ranges, and never asks.
void* app_place(size_t size, size_t alignment);

// With `machine.heap: app`, your app_malloc and app_free are the machine's heap, and this runs
// before the first of them. A block has its size rounded up to 16. It must lie in that region, at a
// multiple of 16 and clear of the others, or the call fails with EFAULT. Cores take turns in all
// three, and calloc, realloc and aligned_alloc are made from them. With another heap, a file that
// defines this has none of the three called.
void app_heap_init(void* start, size_t size);

// A resident page of a mapped file.
struct app_page {
    uint64_t block;    // on the disk
    uint64_t arrival;  // 1 for the first page that was ever read, and so on
    void* address;     // of one of its mappings, or null
    bool accessed;     // the MMU's bit. Set it to false, and the kernel clears it
    bool dirty;
};

// With `machine.eviction: app`, gives the index of the page to evict. A page keeps its index for as
// long as it is resident, and the new one takes the victim's. Map and unmap no file here.
size_t app_evict(struct app_page* pages, size_t count);

// The workload `app` calls this on all cores at once, again and again until it returns false or is
// paused. `count` is the workload's.
bool app_workload(uint64_t count);

// ---- The kernel API ----
// The calls of docs/kernel-api.md, under the same names and rules. One that fails sets errno, and
// returns -1 if its result is an int, and otherwise 0.

// Frames, by their address in the linear map, through which all RAM can be read and written.
void* frames_alloc(int order);  // 2^order zeroed frames, for an order of 0 to 10
int frames_free(void* frames, int order);
size_t stat_free_phys_mem(void);
size_t stat_total_phys_mem(void);
phys_t virt_to_phys(const void* address);  // 0 if it has no frame
void* phys_to_virt(phys_t address);

// The page table. set_pte() flushes no TLB, and a frame that it takes out becomes yours to free.
#define PTE_PRESENT 0x1ULL
#define PTE_WRITABLE 0x2ULL
#define PTE_ACCESSED 0x20ULL
#define PTE_DIRTY 0x40ULL
#define PTE_HUGE 0x80ULL
#define PTE_FRAME 0xffffffffff000ULL  // the mask of the frame's physical address
#define PTE_NX 0x8000000000000000ULL
pte_t pte(const void* address);
pte_t pte_at_level(const void* address, int level);  // from 1 to 4, the root
int set_pte(void* address, pte_t entry);
void invlpg(const void* address);  // on this core alone
void flush_tlb_all(void);

// Accesses that are steps of their own, and give EFAULT where a pointer would crash.
uint64_t load(const void* address);
int store(void* address, uint64_t value);
int touch(void* address, size_t size);

// Locks. Take a bucket's VMA lock before its free-range lock.
lock_t vma_lock(const void* address);
lock_t free_ranges_lock(const void* address);
lock_t pt_high_mutex(void);
int read_lock(lock_t lock);
int write_lock(lock_t lock);
int unlock(lock_t lock);

// Ranges of addresses. An address is free, taken or mapped.
int owner(const void* address);  // a core, 254 reserved, 255 free, or 64 outside the superblocks
int validate(void* address, size_t size);        // 1 if one bucket can hold it; claims superblocks
int allocate_range(void* address, size_t size);  // needs the free-range lock, for writing
void* reserve_range(size_t size);
int free_range(void* address, size_t size);

// This core's lowest free range that ends above an address. Its size is 0 if there is none.
struct range next_free_range(const void* above);

// VMAs. insert() and erase() need the VMA lock for writing, and the searches for reading at least.
vma_t new_vma(void* address, size_t size, int prot);
int insert(vma_t vma);  // its range must be taken
int erase(vma_t vma);   // its range stays taken, and its pages become yours
vma_t find_intersecting_vma(const void* address);
struct range vma_range(vma_t vma);
int vma_prot(vma_t vma);

// Returns how many VMAs overlap the range, and stores the first `most` of them.
int find_intersecting_vmas(const void* address, size_t size, vma_t* found, int most);

// ---- How probe() works ----
// Its text goes into a section of its own, from which the server reads it. The instruction after
// the call keeps gdb on the probe's line.

void pagewalk_probe(unsigned line, uint64_t first, uint64_t second, uint64_t third,
                    const char* file);

#define PAGEWALK_TEXT(line) #line
#define PAGEWALK_PROBE(line, text, first, second, third, ...)                                     \
    ({                                                                                            \
        __attribute__((section(".probes"), used, nodebug)) static const char site[] =             \
            PAGEWALK_TEXT(line) " " text;                                                         \
        pagewalk_probe(line, (uint64_t)(first), (uint64_t)(second), (uint64_t)(third), __FILE__); \
        __builtin_ia32_pause();                                                                   \
    })

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, readability-identifier-naming)
