// What the server asks of a benchmark, and what it gets back. Both are plain 64-bit words, which
// server/pagewalk/bench/plan.py writes and reads.
#pragma once

#include <array>

#include "platform/address.h"
#include "wire/options.h"

namespace bench {

struct Plan {
    u64 benchmark;
    u64 cores;
    u64 count;  // pages; or holes, or allocations
    u64 size;   // of an allocation, a mapping, a batch, a pool or a heap
    u64 seed;
    u64 variant;  // a PageSupply, a HeapKind, or the flags of vmcache or of a region
};

// The variants of `exmap`: who provides the frames, and how they are given back.
enum class PageSupply : u8 { faults, faults_one_range, exmap, exmap_by_stealing };

struct Counts {
    u64 lock_waits = 0;
    u64 lost_swaps = 0;
    u64 ipis = 0;
};

// The cost of one kind of call, over all cores.
struct Cost {
    u64 calls = 0;
    u64 core_ticks = 0;  // the sum of each core's own time
    u64 wall_ticks = 0;  // from the first core's start to the last one's end
    Counts counts;
};

struct Report {
    u64 clock = 0;  // when it was written, from which the server learns the length of a tick
    u64 failed_calls = 0;
    u64 used_bytes = 0;  // by `overhead` and `heaps`
    std::array<Cost, static_cast<u64>(Timed::replay) + 1> costs;
};

}  // namespace bench
