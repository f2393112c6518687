#include "bench/system.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "bench/linux/calls.h"
#include "wire/linux_abi.h"

namespace bench::system {
namespace {

using namespace linux_abi;

constexpr u64 futex_wait_private = 128;
constexpr u64 futex_wake_private = 129;

u64 map_with(u64 address, u64 size, u64 flags) {
    const u64 result = call_linux(Syscall::mmap, address, size, prot_read | prot_write,
                                  map_private | map_anonymous | flags, -u64{1});
    return is_error(result) ? 0 : result;
}

// It holds until the next call.
std::string_view read_file(const char* path) {
    static constinit std::array<char, 256 * kib> text{};
    const u64 file = call_linux(Syscall::open, pointer(path));
    u64 size = 0;
    for (;;) {
        const u64 got = call_linux(Syscall::read, file, pointer(&text[size]), text.size() - size);
        if (got == 0 || is_error(got)) break;
        size += got;
    }
    call_linux(Syscall::close, file);
    return {text.data(), size};
}

// Of the numbers that directly follow `label`, wherever it stands.
u64 sum_after(std::string_view label, std::string_view text) {
    u64 sum = 0;
    for (u64 at = 0; at + label.size() < text.size(); at++) {
        if (std::mismatch(label.begin(), label.end(), &text[at]).first != label.end()) continue;
        u64 number = 0;
        for (const char next : std::span(text).subspan(at + label.size())) {
            if ('0' <= next && next <= '9') {
                number = number * 10 + (next - '0');
                continue;
            }
            sum += std::exchange(number, 0);
            if (next != ' ') break;
        }
    }
    return sum;
}

}  // namespace

u64 map(u64 size) { return map_with(0, size, 0); }

u64 map_populated_at(u64 address, u64 size) {
    return map_with(address, size, map_fixed | map_populate);
}

// Linux gives a program no less than a page.
u64 allocate(u64 size) { return map(size); }
bool deallocate(u64 address, u64 size) { return unmap(address, size); }

bool unmap(u64 address, u64 size) { return call_linux(Syscall::munmap, address, size) == 0; }

bool store(u64 address) {
    *reinterpret_cast<volatile u64*>(address) = 1;
    return true;
}

bool discard(u64 address, u64 size) {
    return call_linux(Syscall::madvise, address, size, madv_dontneed) == 0;
}

bool searches_downwards() { return true; }

void wait_while(const std::atomic<u32>& word, u32 value) {
    while (word == value) call_linux(Syscall::futex, pointer(&word), futex_wait_private, value);
}

void wake_all(const std::atomic<u32>& word) {
    constexpr u64 everyone = 0x7fff'ffff;
    call_linux(Syscall::futex, pointer(&word), futex_wake_private, everyone);
}

// A stock Linux counts neither its lock waits nor its lost swaps.
Counts counts() { return {.ipis = sum_after("TLB:", read_file("/proc/interrupts"))}; }

// The frames in each CPU's own list are free too.
u64 free_bytes() {
    const std::string_view zones = read_file("/proc/zoneinfo");
    return page_size * (sum_after("pages free", zones) + sum_after("count:", zones));
}

}  // namespace bench::system
