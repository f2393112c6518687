// A heap and an eviction policy that work until they are told to make a mistake.
#include <pagewalk.h>

enum mistake { none, overlap, misalign, overhang, mapping, wrap, past_the_end, use_absent_page };

static enum mistake mistake;
static char* first;
static char* top;
static char* end;

void make_mistake(int which) { mistake = (enum mistake)which; }

void app_heap_init(void* start, size_t size) {
    first = top = start;
    end = first + size;
}

void* app_malloc(size_t size) {
    if (mistake == overlap) return first;
    if (mistake == misalign) return top + 8;
    if (mistake == overhang) return end - 16;
    if (mistake == mapping) return mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mistake == wrap) return MAP_FAILED;
    char* block = top;
    top += (size + 15) / 16 * 16;
    return block;
}

void app_free(void* block) { assert(block != NULL); }

size_t app_evict(struct app_page* pages, size_t count) {
    if (mistake == past_the_end) return count;
    if (mistake == use_absent_page) return ((char*)pages[0].address)[(size_t)7 * PAGE_SIZE];
    return 0;
}

int peek(const char* address) { return *address; }
