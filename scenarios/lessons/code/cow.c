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

// Gets every fault in both ranges. After 0, the access is tried again.
static int on_fault(void* address, bool is_write) {
    char* page = (char*)((uintptr_t)address / PAGE_SIZE * PAGE_SIZE);
    if (!(pte(page) & PTE_PRESENT)) return page_fault(address, is_write);

    probe("A write to a shared page: {address}, whose twin is {address}.", page, twin_of(page));
    // Your part 2: let the write go ahead, without the twin seeing it.
    return -1;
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

    // Your part 1: let the two ranges share their frames, so that a write to either faults.
    return copy;
}

// Unmaps the copy, and frees the frames that only it uses. The original lives on.
int cow_drop(void) {
    // Your part 3. Beware: munmap() frees every frame that it finds in its range.
    return 0;
}
