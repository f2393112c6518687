// A heap of your own
//
// Every block is a power of two, and each size has a list of free ones. Nothing is ever split or
// merged, which is fast and wasteful. It needs a machine with `heap: app`.
// Try: a = malloc(100), free(a), b = malloc(90), and then c = malloc(200).
#include <pagewalk.h>

// It lies before each block, and its 16 bytes keep the block aligned.
struct header {
    size_t order;  // the block and its header have 2^order bytes
    struct header* next_free;
};

static struct header* free_lists[64];
static char* top;
static char* end;

void app_heap_init(void* start, size_t size) {
    top = start;
    end = top + size;
}

static size_t order_for(size_t size) {
    size_t order = 5;
    while ((size_t)1 << order < size + sizeof(struct header)) order++;
    return order;
}

void* app_malloc(size_t size) {
    size_t order = order_for(size);
    size_t bytes = (size_t)1 << order;
    struct header* header = free_lists[order];
    if (header != NULL) {
        probe("Reuse a block: the list for {size} has one at {address}.", bytes, header + 1);
        free_lists[order] = header->next_free;
        return header + 1;
    }
    if (bytes > (size_t)(end - top)) return NULL;

    probe("Cut a new block: the list for {size} is empty, so it comes from {address}.", bytes, top);
    header = (struct header*)top;
    header->order = order;
    top += bytes;
    return header + 1;
}

void app_free(void* block) {
    struct header* header = (struct header*)block - 1;
    probe("List the block: {address} waits for a request of its size.", block);
    header->next_free = free_lists[header->order];
    free_lists[header->order] = header;
}
