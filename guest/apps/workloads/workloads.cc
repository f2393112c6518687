#include "apps/workloads/workloads.h"

namespace apps {
namespace {

constexpr u64 stack_bytes = Workloads::most_pages_per_core * sizeof(u64);

}  // namespace

void Workloads::begin(Systems& systems, u64 seed) {
    systems_ = &systems;
    seed_ = seed;
    std::construct_at(&btree_);
    std::construct_at(&snapshots_);
    heap_trial_.begin();
}

bool Workloads::step(vms::AddressSpace& space, Workload workload, u64 count) {
    const CoreId core = platform::current_core();
    CountedCalls calls(space, scores_[core]);
    PageStack& pages = pages_[core];
    count = std::min(count, most_pages_per_core);
    switch (workload) {
        case Workload::mixed:
            mixed_.step(calls);
            return true;
        case Workload::bulk_mmap:
            bulk_mmap(calls, pages, count);
            return true;
        case Workload::pipeline:
            pass_a_page_on(calls);
            return true;
        case Workload::fill:
            return pages.count < count && pages.map_one(calls);
        case Workload::btree: {
            const auto database = systems_->database.try_use();
            return database && btree_.step(calls, (*database)->tree, seed_, count);
        }
        case Workload::oltp_olap: {
            const auto region = systems_->region.try_use();
            return region && snapshots_.step(calls, **region, seed_, count);
        }
        case Workload::heap_trial:
            return heap_trial_.step(calls, seed_, count);
        case Workload::app:  // the agent knows the application, and we do not
            return false;
        case Workload::clear:
            return clear(calls, pages);
    }
    return false;
}

void Workloads::bulk_mmap(CountedCalls& calls, PageStack& pages, u64 count) {
    if (pages.is_shrinking) {
        pages.is_shrinking = pages.unmap_one(calls);
    } else {
        pages.is_shrinking = pages.count >= count || !pages.map_one(calls);
    }
}

void Workloads::pass_a_page_on(CountedCalls& calls) {
    const CoreId core = platform::current_core();
    if (const auto page = calls.malloc(page_size)) {
        calls.store(*page, page->value);
        // A neighbour that is slow to collect must not make this core leak.
        if (const u64 unclaimed = outboxes_[core].exchange(page->value)) {
            calls.free(VirtAddr(unclaimed));
        }
    }
    const CoreId previous = (core + platform::core_count() - 1) % platform::core_count();
    if (const u64 page = outboxes_[previous].exchange(0)) calls.free(VirtAddr(page));
}

bool Workloads::clear(CountedCalls& calls, PageStack& pages) {
    if (pages.unmap_one(calls) || churn.clear_one(calls) || heap_trial_.clear_one(calls))
        return true;
    if (const auto stack = std::exchange(pages.addresses, std::nullopt)) {
        calls.unmap(Range::of(*stack, stack_bytes));
    }
    if (const u64 page = outboxes_[platform::current_core()].exchange(0))
        calls.free(VirtAddr(page));
    mixed_.clear(calls);
    return false;
}

bool Workloads::PageStack::map_one(CountedCalls& calls) {
    if (!addresses) addresses = calls.map(stack_bytes);
    if (!addresses) return false;
    const auto page = calls.map(page_size);
    if (!page) return false;
    if (!calls.store(*addresses + count * sizeof(u64), page->value)) {
        calls.unmap(Range::of(*page, page_size));
        return false;
    }
    count++;
    return true;
}

bool Workloads::PageStack::unmap_one(CountedCalls& calls) {
    if (count == 0 || !addresses) return false;
    if (const auto page = calls.load(*addresses + --count * sizeof(u64))) {
        calls.unmap(Range::of(VirtAddr(*page), page_size));
    }
    return true;
}

}  // namespace apps
