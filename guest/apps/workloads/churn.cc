#include "apps/workloads/churn.h"

#include <limits>

#include "vms/calls/access.h"

namespace apps {
namespace {

// Few enough that a pause need not wait long.
constexpr u64 touched_in_a_step = 64 * page_size;

constexpr auto dies_later = [](const auto& one, const auto& other) { return one.due > other.due; };

}  // namespace

constinit std::array<Churn::Allocation, Churn::most_alive> Churn::table{};

void Churn::begin(const ChurnPlan& plan) {
    planned_before_ += plan_.count;
    plan_ = plan;
    done_ = 0;
    for (CoreId core = 0; core < max_cores; core++) {
        // The deal goes on where the last plan ended, so two short plans are one long one.
        const u64 first = (core + plan.cores - planned_before_ % plan.cores) % plan.cores;
        workers_[core].next = core < plan.cores ? first : plan.count;
        workers_[core].untouched = {};
    }
}

bool Churn::has_work() const { return workers_[platform::current_core()].next < plan_.count; }

bool Churn::has_turn() const {
    return plan_.is_parallel || workers_[platform::current_core()].next == done_;
}

void Churn::step(CountedCalls& calls) {
    Worker& worker = workers_[platform::current_core()];
    if (worker.untouched.empty()) allocate(calls, worker);
    if (!worker.untouched.empty()) touch_some(calls, worker);
    if (!worker.untouched.empty()) return;

    while (worker.alive > 0 && own_table().front().due <= worker.made) free_earliest(calls, worker);
    worker.next += plan_.cores;
    done_++;
}

bool Churn::clear_one(CountedCalls& calls) {
    Worker& worker = workers_[platform::current_core()];
    if (worker.alive == 0) return false;
    free_earliest(calls, worker);
    return true;
}

u64 Churn::alive() const {
    u64 count = 0;
    for (const Worker& worker : workers_) count += worker.alive;
    return count;
}

u64 Churn::random_bits(const Worker& worker, Draw draw) const {
    return scramble(scramble(plan_.seed, 1 + static_cast<u64>(draw)),
                    planned_before_ + worker.next);
}

std::span<Churn::Allocation> Churn::own_table() {
    const u64 share = most_alive / platform::core_count();
    return std::span(table).subspan(platform::current_core() * share, share);
}

// An allocation that fails is counted, and still takes its time.
void Churn::allocate(CountedCalls& calls, Worker& worker) {
    const std::span<Allocation> heap = own_table();
    if (worker.alive == heap.size()) {
        free_earliest(calls, worker);
        cut_short_++;
    }
    worker.made++;
    const u64 size = plan_.sizes.draw(random_bits(worker, Draw::size));
    const std::optional<VirtAddr> start = plan_.uses_malloc ? calls.malloc(size) : calls.map(size);
    if (!start) return;

    const u64 pages = round_up(size, page_size) / page_size;
    const u64 due = worker.made + plan_.lifetimes.draw(random_bits(worker, Draw::lifetime));
    heap[worker.alive++] = {*start, plan_.uses_malloc ? 0 : static_cast<u32>(pages),
                            static_cast<u32>(std::min<u64>(due, std::numeric_limits<u32>::max()))};
    std::ranges::push_heap(heap.first(worker.alive), dies_later);

    // A chunk of the heap has its frame already.
    if (platform::ram_behind(*start)) return;
    // Rounding at random lets half of all single pages be touched, if half is asked for.
    const u64 rounding = random_bits(worker, Draw::pages) % ChurnPlan::every_page;
    const u64 touched = (pages * plan_.touched + rounding) / ChurnPlan::every_page;
    worker.untouched = Range::of(*start, touched * page_size);
}

// All the steps of one allocation count as one call.
void Churn::touch_some(CountedCalls& calls, Worker& worker) {
    Range& rest = worker.untouched;
    const u64 size = std::min(rest.size(), touched_in_a_step);
    const Result<> result = vms::touch(rest.start, size);
    rest.start = result ? rest.start + size : rest.end;
    if (rest.empty()) calls.succeeded(result);
}

void Churn::free_earliest(CountedCalls& calls, Worker& worker) {
    const std::span<Allocation> heap = own_table().first(worker.alive--);
    std::ranges::pop_heap(heap, dies_later);
    const Allocation& dead = heap.back();
    if (dead.pages == 0) {
        calls.free(dead.start);
    } else {
        calls.unmap(Range::of(dead.start, dead.pages * page_size));
    }
}

}  // namespace apps
