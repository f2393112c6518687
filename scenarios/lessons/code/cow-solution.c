// Copy-on-write between two ranges
//
// Try: a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS), store(a, 1),
// b = cow_copy(a, 16K), store(b, 2), load(a), and cow_drop().
#include <pagewalk.h>

// There is one copy at a time.
static char* original;
static char* copy;
static size_t length;

// The page at the same place in the other range.
static char* twin_of(char* page) {
    bool is_in_copy = copy <= page && page < copy + length;
    return is_in_copy ? original + (page - copy) : copy + (page - original);
}

static bool is_shared(char* page) {
    return (pte(page) & PTE_PRESENT) && virt_to_phys(page) == virt_to_phys(twin_of(page));
}

static int make_writable(char* page) {
    pte_t entry = pte(page) | PTE_WRITABLE;
    // The last holder of a frame may keep it. A TLB that still says read-only just faults again.
    if (!is_shared(page)) return set_pte(page, entry);

    char* frame = frames_alloc(0);
    if (!frame) return -1;
    probe("Copy the page: {address} gets a frame of its own.", page);
    memcpy(frame, phys_to_virt(entry & PTE_FRAME), PAGE_SIZE);
    set_pte(page, (entry & ~PTE_FRAME) | virt_to_phys(frame));
    flush_tlb_all();  // or another core would go on reading the twin's frame
    return 0;
}

// Gets every fault in both ranges. After 0, the access is tried again.
static int on_fault(void* address, bool is_write) {
    char* page = (char*)((uintptr_t)address / PAGE_SIZE * PAGE_SIZE);
    if (!(pte(page) & PTE_PRESENT)) return page_fault(address, is_write);

    // Two writers could each see the frame as shared, each leave it, and so lose it.
    lock_t lock = vma_lock(original);
    write_lock(lock);
    int result = make_writable(page);
    unlock(lock);
    return result;
}

// Returns a second range with the contents of this one. A write to either is not seen in the other.
char* cow_copy(char* start, size_t size) {
    char* range = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (range == MAP_FAILED) return NULL;
    original = start;
    copy = range;
    length = size;
    handle_faults(original, length, on_fault);
    handle_faults(copy, length, on_fault);

    for (size_t at = 0; at < length; at += PAGE_SIZE) {
        pte_t entry = pte(original + at) & ~PTE_WRITABLE;
        if (!(entry & PTE_PRESENT)) continue;
        set_pte(original + at, entry);
        set_pte(copy + at, entry);
    }
    flush_tlb_all();  // or a core could go on writing to a shared frame
    return copy;
}

// Unmaps the copy, and frees the frames that only it uses. The original lives on.
int cow_drop(void) {
    for (size_t at = 0; at < length; at += PAGE_SIZE) {
        if (is_shared(copy + at)) set_pte(copy + at, 0);
        pte_t entry = pte(original + at);
        if (entry & PTE_PRESENT) set_pte(original + at, entry | PTE_WRITABLE);
    }
    flush_tlb_all();
    handle_faults(original, length, NULL);
    handle_faults(copy, length, NULL);
    return munmap(copy, length);
}
