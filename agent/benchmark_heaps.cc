// The benchmark `heaps`: one allocator serves the `count` calls that the server has put on the
// disk. It runs by itself in the machine's heap region, without the console's checks. With a `size`
// of 0, nothing is timed, and the least memory in which it serves them all is reported.
#include "agent/application.h"
#include "agent/benchmarks.h"
#include "agent/subsystem.h"
#include "apps/heaps/through_calls.h"
#include "bench/team.h"
#include "platform/disk.h"

namespace agent {
namespace {

using apps::heaps::Allocator;

// As server/pagewalk/bench/malloc_trace.py packs it. A size of 0 frees the block.
struct TracedCall {
    u32 block;
    u32 size;
};

constexpr u64 most_held_blocks = 4096;
constexpr u64 starts_of_a_heap = 256;

class TraceReplay {
public:
    bool load(u64 count) {
        const u64 trace_bytes = round_up(count * sizeof(TracedCall), page_size);
        size_ = trace_bytes + most_held_blocks * sizeof(VirtAddr);
        if (bench::system::map_populated_at(place, size_) == 0) return false;
        calls_ = {reinterpret_cast<const TracedCall*>(place), count};
        held_ = {reinterpret_cast<VirtAddr*>(place + trace_bytes), most_held_blocks};
        for (u64 block = 0; block < trace_bytes / page_size; block++) {
            const auto frame = vms::translate(VirtAddr(place + block * page_size));
            if (!frame) return false;
            platform::disk::Transfer transfer{block, *frame};
            platform::disk::transfer(platform::disk::Direction::read, {&transfer, 1});
            if (transfer.has_failed) return false;
        }
        return true;
    }

    void unload() const { bench::system::unmap(place, size_); }

    // False at the first call that fails, or that finds its block overwritten.
    template <typename AfterEach>
    bool run(Allocator& heap, AfterEach after_each) {
        std::ranges::fill(held_, VirtAddr());
        for (const TracedCall& call : calls_) {
            between_timed_calls();
            if (!make(heap, call, held_[call.block % most_held_blocks])) return false;
            after_each();
        }
        return true;
    }

private:
    static constexpr u64 place = 0x100'0000'0000;

    // A program uses what it gets, so each page of a block gets a store.
    static Result<> make(Allocator& heap, TracedCall call, VirtAddr& held) {
        const bool is_new = held == VirtAddr();
        if (!is_new && TRY(platform::load(held)) != call.block) return fail(Error::eio);
        if (call.size == 0) return heap.free(std::exchange(held, {}));
        held = TRY(is_new ? heap.malloc(call.size) : heap.realloc(held, call.size));
        for (u64 at = 0; at < call.size; at += page_size)
            TRY(platform::store(held + at, call.block));
        return {};
    }

    u64 size_ = 0;
    std::span<const TracedCall> calls_;
    std::span<VirtAddr> held_;
};

// Starts any of the allocators afresh.
class Contestant {
public:
    explicit Contestant(HeapKind kind) : kind_(kind) {}

    bool has_region() const { return kind_ != HeapKind::pools; }

    Allocator& start(u64 size) {
        const Range region = Range::of(systems().heap()->region().start, size);
        if (kind_ == HeapKind::pools) return pools_;
        if (kind_ == HeapKind::app) return application::restart_heap(region);
        return *backends_.start(kind_, region, nullptr);
    }

private:
    HeapKind kind_;
    vms::Calls kernels_own_ = vms::original_calls();
    apps::heaps::ThroughCalls pools_{space(), kernels_own_};
    apps::heaps::Backends backends_;
};

// The pools start with the kernel, so only their first malloc is left to time.
void time_heap(Contestant& contestant, TraceReplay& trace, u64 size) {
    using bench::team;
    team.time(0, Timed::start, contestant.has_region() ? starts_of_a_heap : 1, [&](u64) {
        between_timed_calls();
        Allocator& heap = contestant.start(size);
        const Result<VirtAddr> first = heap.malloc(apps::heaps::least_alignment);
        return first && (contestant.has_region() || heap.free(*first));
    });
    Allocator& heap = contestant.start(size);
    team.time_whole(0, Timed::replay, bench::plan.count,
                    [&] { team.require(trace.run(heap, [] {})); });
}

// By bisection, in whole pages.
u64 least_region(Contestant& contestant, TraceReplay& trace) {
    const auto is_enough = [&](u64 size) { return trace.run(contestant.start(size), [] {}); };
    u64 too_little = apps::heaps::Backends::smallest_region - page_size;
    u64 enough = systems().heap()->region().size();
    if (!bench::team.require(is_enough(enough))) return 0;
    while (enough - too_little > page_size) {
        const u64 middle = round_up((too_little + enough) / 2 - page_size + 1, page_size);
        (is_enough(middle) ? enough : too_little) = middle;
    }
    return enough;
}

// With the page tables and VMAs of their large blocks.
u64 most_bytes_of_pools(Contestant& contestant, TraceReplay& trace) {
    const u64 before = bench::system::free_bytes();
    u64 least = before;
    const auto look = [&] { least = std::min(least, bench::system::free_bytes()); };
    bench::team.require(trace.run(contestant.start(0), look));
    return before - least;
}

}  // namespace

void benchmark_heaps(CoreId core) {
    using bench::plan;
    if (core != 0) return;
    TraceReplay trace;
    if (!bench::team.require(systems().heap() != nullptr && trace.load(plan.count))) return;
    alignas(Contestant) static constinit std::array<std::byte, sizeof(Contestant)> off_the_stack{};
    Contestant& contestant = *std::construct_at(reinterpret_cast<Contestant*>(off_the_stack.data()),
                                                static_cast<HeapKind>(plan.variant));
    if (plan.size != 0) {
        time_heap(contestant, trace, std::min(plan.size, systems().heap()->region().size()));
    } else {
        bench::team.note_used_bytes(contestant.has_region()
                                        ? least_region(contestant, trace)
                                        : most_bytes_of_pools(contestant, trace));
    }
    trace.unload();
}

}  // namespace agent
