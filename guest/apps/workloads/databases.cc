#include "apps/workloads/databases.h"

#include "platform/scramble.h"

namespace apps {

// scramble() is one to one in its second argument, so no two are alike.
u64 BTreeWorkload::key_of(u64 seed, CoreId core, u64 index) {
    return scramble(seed, index * max_cores + core);
}

u64 BTreeWorkload::value_of(u64 key) { return ~key; }

bool BTreeWorkload::step(CountedCalls& calls, BTree& tree, u64 seed, u64 count) {
    constexpr u64 inserts_per_scan = 64;
    constexpr u64 scan_length = 100;
    const CoreId core = platform::current_core();
    const u64 index = inserted_[core];
    const u64 key = key_of(seed, core, index);
    if (index == count || !calls.succeeded(tree.insert(key, value_of(key)))) return false;
    inserted_[core]++;

    const CoreId other = key % platform::core_count();
    if (const u64 there = inserted_[other]) {
        const u64 earlier = key_of(seed, other, scramble(key, 0) % there);
        calls.expect(calls.value_of(tree.lookup(earlier)).value_or(value_of(earlier)) ==
                     value_of(earlier));
    }
    if (index % inserts_per_scan != 0) return true;
    std::optional<u64> previous;
    const auto check = [&](u64 found, u64 value) -> Result<> {
        calls.expect(value == value_of(found) && (previous ? found > *previous : found == key));
        previous = found;
        return {};
    };
    calls.expect(calls.value_of(tree.scan(key, scan_length, check)) != 0U);
    return true;
}

bool SnapshotWorkload::step(CountedCalls& calls, Region& region, u64 seed, u64 count) {
    if (jobs_ == count) return false;
    if (platform::current_core() == 0) analyse(calls, region);
    if (platform::current_core() != 0 || platform::core_count() == 1) transfer(calls, region, seed);
    return true;
}

void SnapshotWorkload::analyse(CountedCalls& calls, Region& region) {
    if (const std::optional<VirtAddr> view = calls.value_of(region.create_snapshot())) {
        if (const std::optional<u64> sum = calls.value_of(region.sum(*view))) {
            calls.expect(*sum == total_.value_or(*sum));
            if (!total_) total_ = sum;
        }
        calls.succeeded(region.destroy_snapshot(*view));
    }
    jobs_++;
}

void SnapshotWorkload::transfer(CountedCalls& calls, Region& region, u64 seed) {
    const CoreId core = platform::current_core();
    const u64 dice = scramble(seed, transfers_[core]++ * max_cores + core);
    const auto account = [&](u64 which) {
        const u64 bits = scramble(dice, which);
        const u64 page = bits / accounts_per_page % (region.primary().size() / page_size);
        return region.primary().start + page * page_size + bits % accounts_per_page * sizeof(u64);
    };
    calls.succeeded(region.transfer(account(0), account(1), 1 + dice % 100));
}

}  // namespace apps
