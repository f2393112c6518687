// Your own malloc: first fit, on a list of free blocks in the order of their addresses
#include <pagewalk.h>

// It lies before each block, free or in use. Its 16 bytes keep the block aligned.
struct header {
    size_t size;          // of the block with this header, a multiple of 16
    struct header* next;  // while it is free: the next free block, at a higher address
};

static struct header* first_free;

void app_heap_init(void* start, size_t size) {
    first_free = start;
    first_free->size = size;
    first_free->next = NULL;
}

static struct header* end_of(struct header* block) {
    return (struct header*)((char*)block + block->size);
}

// Leaves the block with `size` bytes, and lists the rest behind it.
static void split(struct header* block, size_t size) {
    size_t spare = block->size - size;
    if (spare < sizeof(struct header)) return;
    probe("Split the block: {size} of the one at {address} stay free.", spare, block);
    block->size = size;
    *end_of(block) = (struct header){spare, block->next};
    block->next = end_of(block);
}

void* app_malloc(size_t size) {
    // Even a block of no bytes needs an address of its own.
    size_t needed = sizeof(struct header) + (size == 0 ? 16 : (size + 15) / 16 * 16);
    for (struct header** link = &first_free; *link != NULL; link = &(*link)->next) {
        struct header* block = *link;
        if (block->size < needed) continue;
        split(block, needed);
        *link = block->next;
        return block + 1;
    }
    return NULL;
}

static void merge_with_next(struct header* block) {
    if (end_of(block) != block->next) return;
    probe("Merge two blocks: {address} takes in {address}.", block, block->next);
    block->size += block->next->size;
    block->next = block->next->next;
}

void app_free(void* block) {
    struct header* freed = (struct header*)block - 1;
    struct header* below = NULL;
    struct header** link = &first_free;
    while (*link != NULL && *link < freed) {
        below = *link;
        link = &below->next;
    }
    freed->next = *link;
    *link = freed;
    merge_with_next(freed);
    if (below != NULL) merge_with_next(below);
}
