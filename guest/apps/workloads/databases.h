// The workloads that keep the systems above the kernel API busy, and check what those answer.
#pragma once

#include "apps/systems.h"
#include "apps/workloads/counted_calls.h"

namespace apps {

// Each core inserts `count` keys of its own. After each insert it looks up one that any core has
// inserted, and now and then it scans. The keys and values follow from the seed alone.
class BTreeWorkload {
public:
    static u64 key_of(u64 seed, CoreId core, u64 index);
    static u64 value_of(u64 key);

    bool step(CountedCalls& calls, BTree& tree, u64 seed, u64 count);

private:
    std::array<std::atomic<u64>, max_cores> inserted_{};
};

// OLTP beside OLAP. Core 0 takes `count` snapshots, sums each and destroys it, while the other
// cores move money between random accounts. Every sum must be that of the first snapshot.
class SnapshotWorkload {
public:
    bool step(CountedCalls& calls, Region& region, u64 seed, u64 count);

private:
    static constexpr u64 accounts_per_page = 4;

    void analyse(CountedCalls& calls, Region& region);
    void transfer(CountedCalls& calls, Region& region, u64 seed);

    std::atomic<u64> jobs_ = 0;
    std::optional<u64> total_;
    std::array<u64, max_cores> transfers_{};
};

}  // namespace apps
