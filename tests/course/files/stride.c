#include <pagewalk.h>

int touch_alternate(char* start, size_t size) {
    return 0;
}
