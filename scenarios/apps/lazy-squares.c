// A table that computes itself
//
// It looks like an array of a billion squares, but each page is filled only when it is first read.
// Try: t = make_table(1G), then square(t, 12345), or load(t + 8 * 1000).
#include <pagewalk.h>

enum { squares_per_page = PAGE_SIZE / sizeof(uint64_t) };

static uint64_t* table;
static int pages_filled;

static int fill_page(void* address, bool is_write) {
    if (is_write) return -1;
    uint64_t* page = (uint64_t*)((uintptr_t)address / PAGE_SIZE * PAGE_SIZE);
    uint64_t* frame = frames_alloc(0);
    if (!frame) return -1;

    uint64_t first = page - table;
    probe("Fill the page: {address} gets the squares from {number} on.", page, first);
    for (uint64_t i = 0; i < squares_per_page; i++) frame[i] = (first + i) * (first + i);

    // Another core may have filled the same page meanwhile.
    lock_t lock = vma_lock(page);
    write_lock(lock);
    bool is_first = !pte(page) && set_pte(page, virt_to_phys(frame) | PTE_PRESENT | PTE_NX) == 0;
    pages_filled += is_first;
    unlock(lock);
    if (!is_first) frames_free(frame, 0);
    return pte(page) ? 0 : -1;
}

// Reserves a table of this many squares. It costs no memory yet.
uint64_t* make_table(size_t count) {
    size_t size = count * sizeof(uint64_t);
    void* start = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || handle_faults(start, size, fill_page) != 0) return NULL;
    return table = start;
}

// Reads one entry, as any program would.
long square(const uint64_t* squares, long index) { return (long)squares[index]; }

// How many pages the handler has filled.
int filled(void) { return pages_filled; }
