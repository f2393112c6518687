// The systems above the kernel API, under the workloads that the guest runs too.
#include <map>

#include "apps/workloads/workloads.h"
#include "tests/host/fixture.h"

namespace {

struct Tally {
    u64 out_of_memory = 0;
    u64 surprises = 0;
};

class WithSystems : public Booted {
public:
    explicit WithSystems(unsigned cores, const apps::SystemOptions& options = {}, u64 disk = 0)
        : Booted(cores, 12 * mib + options.bytes_to_lend(), Design::superblocks, Fit::first, gib,
                 options.bytes_to_lend()) {
        host::insert_disk(disk);
        systems = std::make_unique<apps::Systems>(space, options);
    }

    // Summed over the cores. The invariants must hold afterwards.
    Tally run(Workload workload, u64 seed, u64 count) const {
        const auto workloads = std::make_unique<apps::Workloads>();
        workloads->begin(*systems, seed);
        host::run_on_all_cores([&](CoreId) {
            while (workloads->step(space, workload, count)) {
            }
        });
        const auto check = [&](agent::Report to) {
            agent::check_invariants(space, to, systems.get());
        };
        EXPECT_EQ(violations_from(check), "");

        Tally tally;
        for (const apps::Score& score : workloads->scores()) {
            tally.out_of_memory += score.out_of_memory;
            tally.surprises += score.surprises;
        }
        return tally;
    }

    std::unique_ptr<apps::Systems> systems;
};

class EachHeap : public testing::TestWithParam<HeapKind> {};

std::string name_of_heap(const testing::TestParamInfo<HeapKind>& each) {
    constexpr std::array names{"pools", "bootalloc", "buddy", "tlsf", "tinyalloc", "mimalloc"};
    return names.at(static_cast<u64>(each.param));
}

INSTANTIATE_TEST_SUITE_P(, EachHeap,
                         testing::Values(HeapKind::pools, HeapKind::bootalloc, HeapKind::buddy,
                                         HeapKind::tlsf, HeapKind::tinyalloc, HeapKind::mimalloc),
                         name_of_heap);

TEST_P(EachHeap, PassesTheTrial) {
    // Each core of mimalloc needs a segment, and so does each large block.
    const u64 size = GetParam() == HeapKind::mimalloc ? 24 * mib : 4 * mib;
    for (u64 seed = 0; seed < rounds(1); seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const WithSystems booted(1 + (seed + 2) % 4, {.heap = GetParam(), .heap_size = size});
        const Tally tally = booted.run(Workload::heap_trial, seed, 1500);
        EXPECT_EQ(tally.surprises, 0U);
        EXPECT_GT(tally.out_of_memory, 0U);
        for (const auto& pool : booted.space.heap.pools()) EXPECT_EQ(pool.chunks_used.get(), 0U);
        if (const apps::heaps::Heap* heap = booted.systems->heap()) {
            EXPECT_FALSE(heap->ledger().holds_any_of(heap->region()));
        }
        EXPECT_EQ(booted.space.calls.malloc(booted.space, 2000).has_value(),
                  GetParam() != HeapKind::bootalloc);
    }
}

// No sanitizer sees inside RAM, so only the trial's own marks can tell.
TEST(HeapTrial, NoticesBlocksThatOverlap) {
    const WithSystems booted(1, {.heap = HeapKind::tinyalloc, .heap_size = 4 * mib});
    static vms::Calls honest;
    honest = booted.space.calls;
    booted.space.calls.malloc = [](vms::AddressSpace& space, u64 size) {
        return honest.malloc(space, size == 64 ? 48 : size);
    };
    booted.space.calls.malloc_usable_size = [](vms::AddressSpace& space, VirtAddr block) {
        const u64 size = honest.malloc_usable_size(space, block).value();
        return Result<u64>(size == 48 ? 64 : size);
    };
    EXPECT_GT(booted.run(Workload::heap_trial, 0, 3000).surprises, 0U);
}

// The thief's dice decide which list it tries first, so there are several rounds.
TEST(ExmapPool, AThiefFindsAFrameThatIsFreedBehindItsSearch) {
    constexpr u64 thief = 0;
    constexpr u64 behind = 1;
    constexpr u64 ahead = 2;
    const WithSystems booted(1);
    apps::FramePool pool(booted.space);
    ASSERT_TRUE(pool.fill(2, 3));
    std::array<PhysAddr, 2> frames;
    ASSERT_EQ(pool.take(thief, frames), 2U);
    for (u64 round = 0; round < 20; round++) {
        pool.give(ahead, frames[0]);
        host::before_probe(Probe::exmap_steal, 1, [&] {
            pool.hold_back(behind, frames[1]);
            pool.release_held_back(behind);
            pool.take(ahead, std::span(frames).last(1));
        });
        ASSERT_EQ(pool.take(thief, std::span(frames).first(1)), 1U) << "in round " << round;
    }
}

// On the thesis's design and with every tuning, for each of a system's flags.
class WithFlags : public testing::TestWithParam<std::tuple<u64, u64>> {
protected:
    static u64 flags() { return std::get<1>(GetParam()); }

private:
    Variant variant_{std::get<0>(GetParam()), false};
};

class BTreeStress : public WithFlags {};

INSTANTIATE_TEST_SUITE_P(, BTreeStress,
                         testing::Combine(testing::Values(0, every_tuning),
                                          testing::Values(0, linux_abi::vmcache_exmap)));

std::map<u64, u64> records_of(apps::BTree& tree) {
    std::map<u64, u64> records;
    const auto note = [&](u64 key, u64 value) -> Result<> {
        records[key] = value;
        return {};
    };
    const u64 visited = tree.scan(0, ~u64{0}, note).value();
    EXPECT_EQ(visited, records.size());
    return records;
}

TEST_P(BTreeStress, ATreeOfEightPoolsEqualsItsModel) {
    constexpr unsigned cores = 4;
    constexpr u64 pool = 16;
    constexpr u64 keys_per_core = 150;
    for (u64 seed = 0; seed < rounds(1); seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const WithSystems booted(cores, {.resident_limit = 3}, 4 * mib);
        apps::Systems& systems = *booted.systems;
        const u64 file = systems.files.open({1}, 2 * mib).value();
        const auto start = [&](apps::Database& database) -> Result<> {
            TRY(database.cache.start(file, pool, flags(), 0));
            return database.tree.open(5);
        };
        ASSERT_TRUE(systems.database.create(start, systems.space, systems.files, systems.exmap));

        const Tally tally = booted.run(Workload::btree, seed, keys_per_core);
        EXPECT_EQ(tally.surprises + tally.out_of_memory, 0U);

        std::map<u64, u64> model;
        for (u64 each = 0; each < cores * keys_per_core; each++) {
            const u64 key = apps::BTreeWorkload::key_of(seed, each % cores, each / cores);
            model[key] = apps::BTreeWorkload::value_of(key);
        }
        const auto database = systems.database.use().value();
        EXPECT_GE(database->tree.state().pages.load(), 8 * pool);
        EXPECT_TRUE(records_of(database->tree) == model);
    }
}

class SnapshotStress : public WithFlags {};

constexpr u64 every_snapshot_flag = linux_abi::snapshot_parallel |
                                    linux_abi::snapshot_reader_invalidation |
                                    linux_abi::snapshot_no_free | linux_abi::snapshot_present_check;

INSTANTIATE_TEST_SUITE_P(, SnapshotStress,
                         testing::Combine(testing::Values(0, every_tuning),
                                          testing::Values(0, every_snapshot_flag)));

TEST_P(SnapshotStress, EachHoldsOneInstantAndNoFrameIsLost) {
    const WithSystems booted(4);
    apps::Systems& systems = *booted.systems;
    const auto start = [&](apps::Region& region) {
        return region.start(2 * mib + 64 * kib, flags());
    };
    const auto finish = [](apps::Region&) { return Result<>(); };
    const auto lent_frames = [&] {
        u64 frames = 0;
        agent::for_each_lent_frame(booted.space.memory, [&](PhysAddr) { frames++; });
        return frames;
    };
    for (u64 seed = 0; seed < rounds(1); seed++) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        ASSERT_TRUE(systems.region.create(start, systems.space));
        // A run may be over before any writer has met a snapshot.
        while (systems.region.peek()->state().copies.load() < 100) {
            const Tally tally = booted.run(Workload::oltp_olap, seed, 8);
            ASSERT_EQ(tally.surprises + tally.out_of_memory, 0U);
        }
        EXPECT_GT(lent_frames(), 0U);
        ASSERT_TRUE(systems.region.destroy(finish));
        EXPECT_EQ(lent_frames(), 0U);
        EXPECT_EQ(booted.violations(), "");
    }
}

}  // namespace
