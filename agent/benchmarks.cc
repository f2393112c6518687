#include "agent/benchmarks.h"

#include "agent/recorder.h"
#include "agent/subsystem.h"
#include "bench/benchmarks.h"
#include "bench/system.h"

void agent::run_benchmark() {
    bench::Plan plan{};
    static_assert(sizeof(plan) == sizeof(Mailbox::bench_plan));
    __builtin_memcpy(&plan, const_cast<const u64*>(mailbox().bench_plan), sizeof(plan));
    verify(plan.cores <= platform::core_count(), "a benchmark cannot have cores:", plan.cores);
    bench::prepare(plan);

    watch_changes(Watch::nothing);
    const auto benchmark = static_cast<Benchmark>(plan.benchmark);
    if (plan.cores > 0) {
        free_run.run_once(benchmark == Benchmark::vmcache ? benchmark_vmcache
                          : benchmark == Benchmark::heaps ? benchmark_heaps
                                                          : bench::run);
    }

    const bench::Report report = bench::report();
    static_assert(sizeof(report) == sizeof(Mailbox::bench_report));
    __builtin_memcpy(const_cast<u64*>(mailbox().bench_report), &report, sizeof(report));
}

namespace bench::system {
namespace {

using agent::between_timed_calls;
using agent::space;
using namespace linux_abi;

constexpr u64 read_write = prot_read | prot_write;
constexpr u64 anonymous = map_private | map_anonymous;
constexpr platform::WaitReason for_other_cores{platform::WaitKind::nothing, 0};

u64 address_or_null(Result<VirtAddr> result) { return result ? result->value : 0; }

}  // namespace

u64 map(u64 size) {
    between_timed_calls();
    return address_or_null(space().calls.mmap(space(), {}, size, read_write, anonymous, 0));
}

u64 map_populated_at(u64 address, u64 size) {
    constexpr u64 flags = anonymous | map_fixed | map_populate;
    return address_or_null(
        space().calls.mmap(space(), VirtAddr(address), size, read_write, flags, 0));
}

u64 allocate(u64 size) {
    between_timed_calls();
    return address_or_null(space().calls.malloc(space(), size));
}

bool unmap(u64 address, u64 size) {
    between_timed_calls();
    return space().calls.munmap(space(), VirtAddr(address), size).has_value();
}

bool deallocate(u64 address, u64) {
    between_timed_calls();
    return space().calls.free(space(), VirtAddr(address)).has_value();
}

bool store(u64 address) {
    between_timed_calls();
    return platform::store(VirtAddr(address), 1).has_value();
}

bool discard(u64 address, u64 size) {
    between_timed_calls();
    return space().calls.madvise(space(), VirtAddr(address), size, madv_dontneed).has_value();
}

bool searches_downwards() { return false; }

void wait_while(const std::atomic<u32>& word, u32 value) {
    platform::wait_until(for_other_cores, [&] { return word != value; });
}

void wake_all(const std::atomic<u32>&) { platform::wake_waiters(for_other_cores); }

Counts counts() {
    Counts sum;
    for (const agent::Core& core : agent::cores()) {
        sum.lock_waits += core.totals.lock_waits;
        sum.lost_swaps += core.totals.lost_swaps;
        sum.ipis += core.totals.ipis;
    }
    return sum;
}

u64 free_bytes() { return space().memory.free_bytes(); }

}  // namespace bench::system
