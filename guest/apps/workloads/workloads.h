// Programs that keep all cores busy at once. agent/wire/options.toml says what each does.
// What they have allocated stays between runs, until `clear` frees it.
#pragma once

#include "apps/workloads/churn.h"
#include "apps/workloads/databases.h"
#include "apps/workloads/heap_trial.h"
#include "apps/workloads/mixed.h"

namespace apps {

class Workloads {
public:
    static constexpr u64 most_pages_per_core = u64{1} << 20;

    // Before a run, for the workloads that start from their beginning each time.
    void begin(Systems& systems, u64 seed);

    // Makes a few calls on the calling core. Returns false once that core has no more to do.
    bool step(vms::AddressSpace& space, Workload workload, u64 count);

    std::span<Score> scores() { return {scores_.data(), platform::core_count()}; }

    // It has a plan in place of a count, and is stepped by itself.
    Churn churn;

private:
    // The pages that one core has mapped. Their addresses lie in a mapping of their own.
    struct PageStack {
        std::optional<VirtAddr> addresses;
        u64 count = 0;
        bool is_shrinking = false;

        bool map_one(CountedCalls& calls);
        bool unmap_one(CountedCalls& calls);
    };

    static void bulk_mmap(CountedCalls& calls, PageStack& pages, u64 count);
    void pass_a_page_on(CountedCalls& calls);
    bool clear(CountedCalls& calls, PageStack& pages);

    Systems* systems_ = nullptr;
    u64 seed_ = 0;
    BTreeWorkload btree_;
    SnapshotWorkload snapshots_;
    HeapTrial heap_trial_;
    Mixed mixed_;
    std::array<PageStack, max_cores> pages_;
    std::array<std::atomic<u64>, max_cores> outboxes_{};
    std::array<Score, max_cores> scores_;
};

}  // namespace apps
