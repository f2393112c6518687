// All that the benchmarks ask of a kernel. agent/benchmarks.cc implements it for ours, and
// linux/system.cc for Linux.
#pragma once

#include <atomic>

#include "bench/plan.h"

namespace bench::system {

// Private, anonymous and writable. They give 0 if they fail.
u64 map(u64 size);
u64 map_populated_at(u64 address, u64 size);
u64 allocate(u64 size);  // from the heap

bool unmap(u64 address, u64 size);
bool deallocate(u64 address, u64 size);
bool store(u64 address);
bool discard(u64 address, u64 size);  // MADV_DONTNEED

// Whether a search for free addresses begins at the highest.
bool searches_downwards();

void wait_while(const std::atomic<u32>& word, u32 value);
void wake_all(const std::atomic<u32>& word);

// Since boot, over all cores.
Counts counts();
u64 free_bytes();

}  // namespace bench::system
