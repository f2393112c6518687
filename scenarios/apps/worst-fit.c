// A placement policy of your own
//
// Every mapping goes into the largest free range of its core, even if a smaller one would do.
// Try: a = malloc(700M), b = malloc(200M), free(a), and then c = malloc(8K).
#include <pagewalk.h>

void* app_place(size_t size, size_t alignment) {
    struct range largest = {};
    for (struct range free = next_free_range(NULL); free.size != 0;
         free = next_free_range(free.start + free.size)) {
        if (free.size > largest.size) largest = free;
    }
    if (largest.size < size + alignment - PAGE_SIZE) return NULL;

    probe("Take the largest range: it has {size}, at {address}.", largest.size, largest.start);
    uintptr_t end = (uintptr_t)largest.start + largest.size;
    return (void*)((end - size) / alignment * alignment);
}
