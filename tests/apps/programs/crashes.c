// Each function ends the machine on the line that names it in a comment.
#include <pagewalk.h>

static void* mapping(int prot) {
    return mmap(NULL, 2 * (size_t)PAGE_SIZE, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int do_nothing(void* address, bool is_write) { return is_write && !address; }  // idle

static int read_again(void* address, bool is_write) {
    return *(char*)address + is_write;  // nested
}

long peek(const long* address) {
    return *address;  // null, wide
}

void write_protected(void) {
    char* page = mapping(PROT_READ);
    page[8] = 1;  // protected
}

void fill(void* address) {
    memset(address, 1, 100);  // fill
}

int divide(int by) {
    return 100 / by;  // divide
}

int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }  // recurse

void jump(void (*target)(void)) {
    target();  // jump
}

void check(int value) {
    assert(value == 7);  // check
}

void free_twice(void) {
    void* block = malloc(32);
    free(block);
    free(block);  // twice
}

void spin(int forever) {
    while (forever) forever = 1;  // spin
}

void call_for_ever(int forever) {
    while (forever) owner(NULL);  // calling
}

char idle_handler(void) {
    char* page = mapping(PROT_READ);
    handle_faults(page, PAGE_SIZE, do_nothing);
    return *page;
}

char nested_handler(void) {
    char* page = mapping(PROT_READ);
    handle_faults(page, PAGE_SIZE, read_again);
    return *page;
}

void exhaust(size_t size) {
    char* all = malloc(size);
    for (size_t i = 0; i < size; i += PAGE_SIZE) all[i] = 1;  // exhaust
}
