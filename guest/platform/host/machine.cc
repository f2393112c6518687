#include <array>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "platform/host/host.h"
#include "vms/tunings.h"

namespace {

// The same address space as on the bare platform, with nothing in the place of its linear map.
constexpr Range mappable{VirtAddr(64 * kib), VirtAddr(0x7fff'ffff'f000)};
constexpr Range superblock_area{VirtAddr(0x2000'0000'0000), VirtAddr(0x4000'0000'0000)};
constexpr std::array<Range, 2> outside_zones{{
    {mappable.start, superblock_area.start},
    {superblock_area.end + 512 * gib, mappable.end},
}};

platform::Layout machine_layout;
unsigned machine_cores = 0;
thread_local CoreId this_core = 0;

}  // namespace

namespace host {

Machine::Machine(unsigned cores, const std::vector<PhysRange>& ram)
    : memory_(std::aligned_alloc(page_size, ram.back().end.value)) {
    using Use = platform::MemoryRegion::Use;
    const u64 copies = vms::tuned(Tuning::narrow_shootdowns) ? cores : 0;
    const PhysRange root = PhysRange::of(ram.front().start, (1 + copies) * page_size);
    regions_.push_back({root, Use::kernel});
    for (const PhysRange& range : ram) {
        regions_.push_back({{std::max(range.start, root.end), range.end}, Use::free});
    }
    machine_cores = cores;
    machine_layout = {regions_,
                      superblock_area,
                      outside_zones,
                      mappable,
                      VirtAddr(reinterpret_cast<u64>(memory_)),
                      root.start};
    if (copies > 0) machine_layout.own_roots = root.start + page_size;
    __builtin_memset(platform::linear<void>(root.start), 0, root.size());
    reset_mmu();
    insert_disk(0);
}

Machine::~Machine() { std::free(memory_); }

OnCore::OnCore(CoreId core) : previous_(this_core) { this_core = core; }
OnCore::~OnCore() { this_core = previous_; }

}  // namespace host

namespace platform {

const Layout& layout() { return machine_layout; }
unsigned core_count() { return machine_cores; }
CoreId current_core() { return this_core; }
ThreadId current_thread() { return this_core; }

// A thread never changes its core.
NoPreemption::NoPreemption() = default;
NoPreemption::~NoPreemption() = default;

void wait_until(WaitReason, FunctionRef<bool()> condition, std::source_location) {
    while (!condition()) std::this_thread::yield();
}

// Waiters poll.
void wake_waiters(WaitReason) {}

u64 clock_ticks() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

void panic(const char* message, u64 value, std::source_location where) {
    std::fprintf(stderr, "panic at %s:%u: %s %#" PRIx64 "\n", where.file_name(), where.line(),
                 message, value);
    std::abort();
}

}  // namespace platform
