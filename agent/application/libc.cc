// The little that an application has of the C and C++ libraries. The kernel has memcpy and its kin.
#include <algorithm>
#include <cstdarg>
#include <new>

#include "agent/application/calling.h"

namespace {

using namespace agent::application;

void release(const void* caller, void* block) {
    if (call(caller, Function::free, block)) return;
    crash(caller, "it has freed {value}, which is free already or not from malloc", block);
}

void* allocate_or_crash(const void* caller, u64 alignment, u64 size) {
    void* block = pointer(call(caller, Function::aligned_alloc, alignment, size));
    if (block == nullptr) crash(caller, "`new` has found no memory for {value} bytes", size);
    return block;
}

}  // namespace

extern "C" {

void* mmap(void* address, size_t length, int prot, int flags, int fd, off_t offset) {
    return mapping(call(CALLER, Function::mmap, address, length, prot, flags, fd, offset));
}

int munmap(void* address, size_t length) {
    return status(call(CALLER, Function::munmap, address, length));
}

int mprotect(void* address, size_t length, int prot) {
    return status(call(CALLER, Function::mprotect, address, length, prot));
}

int madvise(void* address, size_t length, int advice) {
    return status(call(CALLER, Function::madvise, address, length, advice));
}

void* mremap(void* address, size_t old_size, size_t new_size, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void* to = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(rest, void*) : nullptr;
    va_end(rest);
    return mapping(call(CALLER, Function::mremap, address, old_size, new_size, flags, to));
}

int mincore(void* address, size_t length, unsigned char* vector) {
    return status(call(CALLER, Function::mincore, address, length, vector));
}

// Weak, since an application may have a function of this name.
[[gnu::weak]] int msync(void* address, size_t length, int flags) {
    return status(call(CALLER, Function::msync, address, length, flags));
}

void* malloc(size_t size) { return pointer(call(CALLER, Function::malloc, size)); }
void free(void* block) { release(CALLER, block); }

void* aligned_alloc(size_t alignment, size_t size) {
    return pointer(call(CALLER, Function::aligned_alloc, alignment, size));
}

// A mapping is zeros already, and a chunk keeps what it held before.
void* calloc(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
    void* block = pointer(call(CALLER, Function::malloc, bytes));
    if (block == nullptr || !platform::ram_behind(address_of(block))) return block;
    memset(block, 0, bytes);
    note_access(block, bytes, Access::write);
    return block;
}

void* realloc(void* block, size_t size) {
    const Result<u64> old_size = call(CALLER, Function::malloc_usable_size, block);
    if (!old_size) crash(CALLER, "it has resized {value}, which is not from malloc", block);
    void* moved = pointer(call(CALLER, Function::malloc, size));
    if (moved == nullptr || block == nullptr) return moved;
    const u64 kept = std::min<u64>(size, *old_size);
    memcpy(moved, block, kept);
    note_access(moved, kept, Access::write);
    release(CALLER, block);
    return moved;
}

int memcmp(const void* first, const void* second, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const int difference = static_cast<const u8*>(first)[i] - static_cast<const u8*>(second)[i];
        if (difference != 0) return difference;
    }
    return 0;
}

void abort() { crash(CALLER, "it has called abort()"); }

// NOLINTBEGIN(bugprone-reserved-identifier): libc's macros call these
int* __errno_location() { return &this_visit().error_number; }

void __assert_fail(const char* condition, const char* /*file*/, int /*line*/,
                   const char* /*function*/) {
    crash(CALLER, "the assertion `{text}` has failed", condition);
}
}

void std::__libcpp_verbose_abort(const char* format, ...) noexcept {
    crash(CALLER, "the C++ library has given up: {text}", format);
}

// libc++ keeps std::sort for plain integers in its library file, which we do not have.
template <typename Order, typename Iterator>
void std::__sort(Iterator first, Iterator last, Order /*ascending*/) {
    std::make_heap(first, last);
    std::sort_heap(first, last);
    note_access(first, (last - first) * sizeof(*first), Access::write);
}

#define SORTS(T) template void std::__sort<std::__less<T>&, T*>(T*, T*, std::__less<T>&);  // NOLINT
SORTS(char)
SORTS(signed char)
SORTS(unsigned char)
SORTS(short)
SORTS(unsigned short)
SORTS(int)
SORTS(unsigned)
SORTS(long)
SORTS(unsigned long)
SORTS(long long)
SORTS(unsigned long long)
// NOLINTEND(bugprone-reserved-identifier)

void* operator new(size_t size) { return allocate_or_crash(CALLER, alignof(max_align_t), size); }
void* operator new[](size_t size) { return allocate_or_crash(CALLER, alignof(max_align_t), size); }

void* operator new(size_t size, std::align_val_t alignment) {
    return allocate_or_crash(CALLER, static_cast<u64>(alignment), size);
}

void operator delete(void* block) noexcept { release(CALLER, block); }
void operator delete[](void* block) noexcept { release(CALLER, block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    release(CALLER, block);
}
