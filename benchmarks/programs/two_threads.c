// How much more work do two threads get done on this host than one? They share nothing, so no
// guest's two cores can be expected to do better. Like the benchmarks, they start each lap
// together.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 41, LAPS = 20, PASSES = 1000000, WORDS = 12 };

static pthread_barrier_t barrier;

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + ((double)now.tv_nsec / 1e9);
}

static void lap(void) {
    volatile long words[2 * WORDS] = {0};
    for (long pass = 0; pass < PASSES; pass++) {
#pragma GCC unroll 12
        for (int i = 0; i < WORDS; i++) words[WORDS + i] = words[i] + pass;
    }
}

static void lap_together(void) {
    pthread_barrier_wait(&barrier);
    lap();
    pthread_barrier_wait(&barrier);
}

static void* keep_company(void* result) {
    for (int i = 0; i < ROUNDS * LAPS; i++) lap_together();
    return result;
}

static double time_laps(void (*run)(void)) {
    const double start = seconds();
    for (int i = 0; i < LAPS; i++) run();
    return seconds() - start;
}

static int ascending(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(void) {
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    if (pthread_create(&other, NULL, keep_company, NULL) != 0) return 1;
    double gains[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        const double alone = time_laps(lap);
        gains[i] = 2 * alone / time_laps(lap_together);
    }
    pthread_join(other, NULL);
    qsort(gains, ROUNDS, sizeof(gains[0]), ascending);
    printf("Two threads over one: %.2f, with quartiles of %.2f and %.2f\n", gains[ROUNDS / 2],
           gains[ROUNDS / 4], gains[3 * ROUNDS / 4]);
    return 0;
}
