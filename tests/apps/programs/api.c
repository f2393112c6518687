// Uses every function of pagewalk.h, and every hook.
#include <pagewalk.h>

#define RW (PROT_READ | PROT_WRITE)

static const size_t page = PAGE_SIZE;
static int intercepted[8];
static int counter = 100;
static long rounds;
static char* placed;

// Adds up
// six numbers.
long sum(signed char a, unsigned short b, int c, unsigned d, long e, bool f) {
    return a + b + c + (long)d + e + f;
}

signed char narrow(int value) { return (signed char)value; }
unsigned wide(int value) { return value; }
void nothing(void) {}
int count(void) { return ++counter; }
int* where(void) { return &counter; }

int fail_with(int error) {
    errno = error;
    return -1;
}

void* null_with(int error) {
    errno = error;
    return NULL;
}

void* map_by_hand(size_t size) {
    char* start = reserve_range(size);
    lock_t lock = vma_lock(start);
    vma_t vma = new_vma(start, size, RW);
    assert(insert(vma) == -1 && errno == ENOLCK);
    assert(write_lock(lock) == 0 && insert(vma) == 0);
    vma_t found[2] = {};
    assert(find_intersecting_vmas(start, size, found, 2) == 1 && found[0] == vma);
    assert(vma_range(vma).start == start && vma_range(vma).size == size && vma_prot(vma) == RW);
    assert(unlock(lock) == 0);

    long* frame = frames_alloc(0);
    frame[1] = 42;
    assert(phys_to_virt(virt_to_phys(frame)) == frame);
    set_pte(start, virt_to_phys(frame) | PTE_PRESENT | PTE_WRITABLE);
    assert(load(start + 8) == 42 && store(start, 7) == 0 && touch(start, page) == 0);
    assert((pte(start) & PTE_DIRTY) && (pte_at_level(start, 2) & PTE_PRESENT));
    assert(load(NULL) == 0 && errno == EFAULT);
    return start;
}

int unmap_by_hand(char* start, size_t size) {
    size_t free_before = stat_free_phys_mem();
    lock_t lock = vma_lock(start);
    write_lock(lock);
    void* frame = phys_to_virt(pte(start) & PTE_FRAME);
    set_pte(start, 0);
    invlpg(start);
    flush_tlb_all();
    assert(frames_free(frame, 0) == 0 && stat_free_phys_mem() == free_before + page);
    assert(erase(find_intersecting_vma(start)) == 0);
    unlock(lock);
    return free_range(start, size);
}

int take_fixed(char* start) {
    assert(owner(start) == 255 && validate(start, page) == 1 && owner(start) == current_core());
    assert(read_lock(pt_high_mutex()) == 0 && unlock(pt_high_mutex()) == 0);
    assert(core_count() == 2 && stat_total_phys_mem() > stat_free_phys_mem());
    write_lock(free_ranges_lock(start));
    int result = allocate_range(start, page);
    unlock(free_ranges_lock(start));
    return result;
}

int use_libc(void) {
    char* text = calloc(4, 8);
    assert(strlen(text) == 0);
    memcpy(text, "pagewalk", 9);
    text = realloc(text, 3 * page);
    memmove(text + 1, text, 9);
    int order = memcmp(text, "ppagewalk", 10);
    free(text);
    void* aligned = aligned_alloc(256, 10);
    assert((uintptr_t)aligned % 256 == 0);
    free(aligned);
    return order;
}

void write_words(long* start, long words) {
    for (long i = 0; i < words; i++) start[i] = i + 1;
}

static int unprotect(void* address, bool is_write) {
    counter++;
    mprotect((void*)((uintptr_t)address / page * page), page, RW);
    return page_fault(address, is_write);
}

int watch(void* start, size_t size, bool on) {
    return handle_faults(start, size, on ? unprotect : NULL);
}

// Loses an update if another core comes between its halves.
int increment(void) {
    int seen = counter;
    probe("Store {number}", seen + 1);
    return counter = seen + 1;
}

void place_at(char* address) { placed = address; }
int times_intercepted(int call) { return intercepted[call]; }
long rounds_worked(void) { return rounds; }

void* app_place(size_t size, size_t alignment) { return size >= alignment ? placed : NULL; }

bool app_workload(uint64_t count) {
    char* block = malloc(page);
    *block = 1;
    free(block);
    return __atomic_add_fetch(&rounds, 1, __ATOMIC_SEQ_CST) < (long)count;
}

void* app_mmap(void* address, size_t length, int prot, int flags, int fd, off_t offset) {
    intercepted[0]++;
    return mmap(address, length, prot, flags, fd, offset);
}

int app_munmap(void* address, size_t length) { return intercepted[1]++, munmap(address, length); }

int app_mprotect(void* address, size_t length, int prot) {
    return intercepted[2]++, mprotect(address, length, prot);
}

int app_madvise(void* address, size_t length, int advice) {
    return intercepted[3]++, madvise(address, length, advice);
}

void* app_mremap(void* address, size_t old_size, size_t new_size, int flags, void* new_address) {
    return intercepted[4]++, mremap(address, old_size, new_size, flags, new_address);
}

int app_mincore(void* address, size_t length, unsigned char* vector) {
    return intercepted[5]++, mincore(address, length, vector);
}

void* app_malloc(size_t size) { return intercepted[6]++, malloc(size); }
void app_free(void* block) { intercepted[7]++, free(block); }
