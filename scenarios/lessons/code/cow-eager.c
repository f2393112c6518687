// A wrong answer to the lab: it copies everything at once.
#include <pagewalk.h>

static char* copy;
static size_t length;

char* cow_copy(char* start, size_t size) {
    copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    length = size;
    return memcpy(copy, start, size);
}

int cow_drop(void) { return munmap(copy, length); }
