// Linux's system calls, without a C library: the benchmarks then measure the kernel alone.
#pragma once

#include "platform/address.h"

namespace bench {

enum class Syscall : u8 {
    read = 0,
    write = 1,
    open = 2,
    close = 3,
    mmap = 9,
    munmap = 11,
    ioctl = 16,
    pread = 17,
    madvise = 28,
    fork = 57,
    wait4 = 61,
    mount = 165,
    futex = 202,
    sched_setaffinity = 203,
    exit_group = 231,
};

inline bool is_error(u64 result) { return result > -u64{4096}; }

inline u64 call_linux(Syscall number, u64 first = 0, u64 second = 0, u64 third = 0, u64 fourth = 0,
                      u64 fifth = 0, u64 sixth = 0) {
    auto result = static_cast<u64>(number);
    register const u64 r10 asm("r10") = fourth;
    register const u64 r8 asm("r8") = fifth;
    register const u64 r9 asm("r9") = sixth;
    asm volatile("syscall"
                 : "+a"(result)
                 : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                 : "rcx", "r11", "memory");
    return result;
}

inline u64 pointer(const void* object) { return reinterpret_cast<u64>(object); }

}  // namespace bench
