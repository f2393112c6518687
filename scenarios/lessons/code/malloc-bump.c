// Your own malloc: a pointer that only rises
#include <pagewalk.h>

static char* top;
static char* end;

void app_heap_init(void* start, size_t size) {
    top = start;
    end = top + size;
}

void* app_malloc(size_t size) {
    size_t needed = size == 0 ? 16 : (size + 15) / 16 * 16;
    if (needed > (size_t)(end - top)) return NULL;
    top += needed;
    return top - needed;
}

void app_free(void* block) { probe("Forget the block: {address} is never used again.", block); }
