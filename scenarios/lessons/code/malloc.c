// Your own malloc
//
// Try: a = malloc(100), b = malloc(100), free(a), and then c = malloc(40).
#include <pagewalk.h>

// It lies before each block, free or in use. Its 16 bytes keep the block aligned.
struct header {
    size_t size;          // of the block with this header, a multiple of 16
    struct header* next;  // while it is free: the next free block, at a higher address
};

static struct header* first_free;

// Runs once, before the first request. The whole heap starts as one free block.
void app_heap_init(void* start, size_t size) {
    first_free = start;
    first_free->size = size;
    first_free->next = NULL;
}

// Returns room for `size` bytes at a multiple of 16, or NULL if the heap has none.
void* app_malloc(size_t size) {
    probe("A request: {size} are wanted, and the list starts at {address}.", size, first_free);
    // Your parts 1 and 2: find a free block, and take no more of it than you need.
    return NULL;
}

// Gets only blocks that came from app_malloc and are still in use.
void app_free(void* block) {
    probe("A block comes back: {address} is free.", block);
    // Your parts 3 and 4: put it into the list, and join it to its free neighbours.
}
