// Counting keys
//
// A table has one counter for each slot, and many keys share a slot.
#include <pagewalk.h>

static size_t slot_of(size_t key, size_t slots) {
    size_t slot = key;
    while (slot > slots) slot -= slots;
    return slot;
}

// Counts `rounds` keys, which begin at `key` and rise by `stride`.
int tally(long* counts, size_t slots, size_t key, size_t stride, int rounds) {
    for (int round = 0; round < rounds; round++) {
        size_t slot = slot_of(key, slots);
        if (slot < slots) counts[slot]++;
        key += stride;
    }
    return rounds;
}

// The sum of all counters.
long total(const long* counts, size_t slots) {
    long sum = 0;
    for (size_t slot = 0; slot < slots; slot++) sum += counts[slot];
    return sum;
}
