#include <pagewalk.h>

int touch_alternate(char* start, size_t size) {
    for (size_t at = 0; at < size; at += 2 * PAGE_SIZE) start[at] = 1;
    return 0;
}
