// An eviction policy of your own
//
// Ageing comes close to "least recently used". At each eviction, every page's accessed bit is
// shifted into its history, and the page with the lowest history goes. It needs a machine with a
// `disk` and `eviction: app`. Try it with `resident_limit: 3`, on a mapping of open("data", 32K).
#include <pagewalk.h>

// By a page's index. The highest bit is the latest.
static uint8_t histories[16384];

// Of two with the same history, the one that came first.
static bool is_colder(const struct app_page* pages, size_t one, size_t other) {
    if (histories[one] != histories[other]) return histories[one] < histories[other];
    return pages[one].arrival < pages[other].arrival;
}

size_t app_evict(struct app_page* pages, size_t count) {
    size_t victim = 0;
    for (size_t i = 0; i < count; i++) {
        histories[i] = histories[i] >> 1 | (pages[i].accessed ? 0x80 : 0);
        pages[i].accessed = false;
        if (is_colder(pages, i, victim)) victim = i;
    }
    uint64_t block = pages[victim].block;
    probe("Take the coldest page: block {number} has history {value}.", block, histories[victim]);
    histories[victim] = 0;  // for the page that takes its place
    return victim;
}
