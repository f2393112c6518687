// How a database does without our systems: a snapshot is a child process, and pagemap tells which
// pages are present.
#include "bench/databases.h"
#include "bench/linux/calls.h"
#include "bench/system.h"
#include "wire/linux_abi.h"

namespace bench::system {
namespace {

// In a page that parent and child share.
struct Orders {
    enum Kind : u32 { wait, sum, end };
    std::atomic<u32> next;
    u64 total;
};

constinit Orders* orders = nullptr;
constinit std::span<u64> region_words;
constinit u64 child = 0;
constinit u64 pagemap = 0;

// Unlike the futexes of system.cc, these reach across processes.
void give_order(u32 order) {
    constexpr u64 futex_wake = 1;
    orders->next = order;
    call_linux(Syscall::futex, pointer(&orders->next), futex_wake, 1);
}

void await_other_order_than(u32 order) {
    constexpr u64 futex_wait = 0;
    while (orders->next == order) {
        call_linux(Syscall::futex, pointer(&orders->next), futex_wait, order);
    }
}

[[noreturn]] void follow_orders() {
    for (;;) {
        await_other_order_than(Orders::wait);
        if (orders->next == Orders::end) call_linux(Syscall::exit_group);
        u64 total = 0;
        for (const u64 word : region_words) total += word;
        orders->total = total;
        give_order(Orders::wait);
    }
}

}  // namespace

u64 create_exmap(u64 /*size*/, u64 /*pool_frames*/, u64 /*interfaces*/) { return 0; }
bool exmap_alloc(u64 /*interface*/, std::span<const Range> /*pages*/) { return false; }
bool exmap_free(u64 /*interface*/, std::span<const Range> /*pages*/) { return false; }
bool destroy_exmap() { return false; }

u64 create_region(u64 size, u64 /*flags*/) {
    using namespace linux_abi;
    const u64 shared = call_linux(Syscall::mmap, 0, page_size, prot_read | prot_write,
                                  map_shared | map_anonymous, -u64{1});
    if (is_error(shared)) return 0;
    orders = reinterpret_cast<Orders*>(shared);
    const u64 start = map(size);
    region_words = {reinterpret_cast<u64*>(start), size / sizeof(u64)};
    return start;
}

bool add_one(u64 address) {
    __atomic_fetch_add(reinterpret_cast<u64*>(address), 1, __ATOMIC_RELAXED);
    return true;
}

bool destroy_region() {
    return unmap(pointer(orders), page_size) &&
           unmap(pointer(region_words.data()), region_words.size_bytes());
}

// The child stays on its parent's CPU.
bool create_snapshot() {
    orders->next = Orders::wait;
    child = call_linux(Syscall::fork);
    if (child == 0) follow_orders();
    return !is_error(child);
}

std::optional<u64> sum_snapshot() {
    if (is_error(child)) return std::nullopt;
    give_order(Orders::sum);
    await_other_order_than(Orders::sum);
    return orders->total;
}

bool destroy_snapshot() {
    give_order(Orders::end);
    return !is_error(child) && call_linux(Syscall::wait4, child) == child;
}

bool prepare_presence() {
    if (pagemap == 0) pagemap = call_linux(Syscall::open, pointer("/proc/self/pagemap"));
    return !is_error(pagemap);
}

std::optional<bool> is_present(u64 address) {
    u64 entry = 0;
    const u64 offset = address / page_size * sizeof(entry);
    const u64 got = call_linux(Syscall::pread, pagemap, pointer(&entry), sizeof(entry), offset);
    if (got != sizeof(entry)) return std::nullopt;
    return entry >> 63 != 0;
}

}  // namespace bench::system
