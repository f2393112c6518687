// All that the subsystem asks of the machine below it. Each platform implements this header.
#pragma once

#include <optional>
#include <source_location>
#include <span>

#include "platform/address.h"
#include "platform/function_ref.h"
#include "platform/hot_path.h"
#include "platform/result.h"

using CoreId = unsigned;
using ThreadId = unsigned;
using CoreSet = u64;  // one bit for each core

inline constexpr unsigned max_cores = 64;

constexpr CoreSet only(CoreId core) { return CoreSet{1} << core; }

enum class Access : u8 { read, write };

namespace platform {

// Cores count from 0, and the agent's CPU is not one of them. Locks belong to threads, because a
// platform may move a thread to another core.
unsigned core_count();
inline CoreSet all_cores() { return ~CoreSet{0} >> (max_cores - core_count()); }
CoreId current_core();
ThreadId current_thread();

// Keeps the thread on its core. Interrupts still arrive.
class NoPreemption {
public:
    NoPreemption();
    ~NoPreemption();  // NOLINT(performance-trivially-destructible): that depends on the platform
    NoPreemption(const NoPreemption&) = delete;
    NoPreemption& operator=(const NoPreemption&) = delete;
};

// Holds interrupts back, so no shootdown can end meanwhile. Do not wait or pass a probe inside.
class NoInterrupts {
public:
    NoInterrupts();
    ~NoInterrupts();
    NoInterrupts(const NoInterrupts&) = delete;
    NoInterrupts& operator=(const NoInterrupts&) = delete;

private:
    bool were_enabled_;
};

struct MemoryRegion {
    enum class Use : u8 { free, kernel };
    PhysRange range;
    Use use;
};

// What the subsystem runs inside. It behaves the same in each; this is for those who watch it.
enum class Host : u8 { none, osv, osv_with_program };

struct Layout {
    std::span<const MemoryRegion> ram;  // page-aligned and ascending; the gaps are holes
    Range superblock_area;
    std::span<const Range> outside_zones;  // what else may be mapped; ascending, not touching
    Range mappable;                        // from Linux's mmap_min_addr to its TASK_SIZE
    VirtAddr linear_base;                  // where all physical memory appears
    PhysAddr page_table_root;
    Host host = Host::none;
    // If the cores do not share the root table: their copies of it, one frame after the other.
    std::optional<PhysAddr> own_roots = std::nullopt;
};

const Layout& layout();

template <typename T>
T* linear(PhysAddr address) {
    return reinterpret_cast<T*>(layout().linear_base.value + address.value);
}

inline PhysAddr physical(const void* in_linear_map) {
    return PhysAddr(reinterpret_cast<u64>(in_linear_map) - layout().linear_base.value);
}

inline bool is_ram(PhysAddr address) {
    return std::ranges::any_of(
        layout().ram, [&](const MemoryRegion& region) { return region.range.contains(address); });
}

// The RAM behind an address of the linear map.
inline std::optional<PhysAddr> ram_behind(VirtAddr address) {
    const PhysAddr found(address - layout().linear_base);
    return is_ram(found) ? std::optional(found) : std::nullopt;
}

// How the platform enters the subsystem.
class Handlers {
public:
    // Runs on the faulting thread and may wait. On success the access is tried again.
    virtual Result<> page_fault(VirtAddr address, Access access) = 0;
    // Runs on the core that interrupt() named, whatever that core was doing. A platform that
    // cannot tell who sent the interrupt passes every core.
    virtual void interrupted(CoreSet senders) = 0;

protected:
    ~Handlers() = default;
};

void install(Handlers& handlers);
void interrupt(CoreId core);

// These flush the calling core's TLB.
void flush_page(VirtAddr page);
void flush_tlb();

// Accesses through the MMU. A fault that the handler refuses becomes the access's error.
Result<u64> load(VirtAddr address);
Result<> store(VirtAddr address, u64 value);
Result<> touch(VirtAddr address);  // a write that leaves the byte as it is

// The same for aligned words. A copy that fails has moved the words before the fault.
Result<> add(VirtAddr address, u64 amount);  // atomically
Result<> copy_in(VirtAddr from, std::span<u64> to);
Result<> copy_out(VirtAddr to, std::span<const u64> from);

enum class WaitKind : u8 {
    nothing,
    lock,
    superblock,
    shootdown,
    frame_tree,
    node_pool,
    page_pool,
    fault,
    disk,
    page,
    eviction,
    interface,
    snapshot,
    table,
};

struct WaitReason {
    WaitKind kind;
    u64 key;
};

inline constexpr u64 any_key = ~u64{0};

// The one way to wait; the core answers interrupts meanwhile. Any CPU may evaluate the condition,
// so it must only read. Whoever may have made a condition true calls wake_waiters().
void wait_until(WaitReason reason, FunctionRef<bool()> condition,
                std::source_location where = std::source_location::current());
void wake_waiters(WaitReason reason);

u64 clock_ticks();

[[noreturn]] void panic(const char* message, u64 value,
                        std::source_location where = std::source_location::current());

}  // namespace platform

// States an invariant. `value` is the one that a reader of the panic will want to see.
inline void verify(bool holds, const char* message, u64 value,
                   std::source_location where = std::source_location::current()) {
    if (!holds) platform::panic(message, value, where);
}
