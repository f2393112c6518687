// All cores make random calls at once. The sanitizers watch, and the invariants must hold after.
#include <atomic>
#include <set>

#include "apps/guard_pages.h"
#include "apps/workloads/workloads.h"
#include "tests/host/fixture.h"
#include "vms/api/api.h"

namespace {

using namespace linux_abi;

u64 frames_kept_for_good(const vms::AddressSpace& space) {
    u64 frames = 0;
    agent::for_each_boot_range(
        space, [&](PhysRange range, agent::IsHole) { frames += range.size() / page_size; });
    for (const vms::Bucket& bucket : space.buckets) {
        agent::for_each_slab(bucket, [&](const vms::Slab&) { frames++; });
    }
    agent::for_each_heap_slab(space.heap, [&](const vms::HeapSlab&) { frames++; });
    agent::for_each_entry([&](const agent::EntryInTable& found) {
        const bool is_shared = vms::entry_span(found.level) > space.superblocks.size();
        frames += is_shared ? 1 : 0;
        return is_shared;
    });
    return frames;
}

void expect_clean_end(const Booted& booted) {
    EXPECT_EQ(booted.violations(), "");
    booted.unmap_everything();
    EXPECT_EQ(booted.violations(), "");
    EXPECT_EQ(vms::PhysicalMemory::frame_count() - booted.space.memory.free_bytes() / page_size,
              frames_kept_for_good(booted.space));
}

void make_random_call(const Booted& booted, Dice& dice, VirtAddr at, VirtAddr elsewhere) {
    vms::AddressSpace& space = booted.space;
    const u64 size = (1 + dice.below(12)) * page_size;
    const u64 populate = dice.one_in(3) ? map_populate : 0;
    switch (dice.below(12)) {
        case 0:
        case 1:
            std::ignore = booted.map(size, map_fixed | populate, at);
            break;
        case 2:
            std::ignore = booted.map(size, map_fixed_noreplace, at);
            break;
        case 3:
            std::ignore = booted.map(dice.one_in(40) ? 2 * gib : size, populate);
            break;
        case 4:
            std::ignore = vms::fast::munmap(space, at, size);
            break;
        case 5:
            std::ignore = vms::mprotect(space, at, size, dice.below(4));
            break;
        case 6:
            std::ignore = vms::madvise(space, at, size, madv_dontneed);
            break;
        case 7:
            std::ignore = vms::mremap(space, at, (1 + dice.below(3)) * page_size, size,
                                      dice.below(4), elsewhere);
            break;
        case 8:
            std::ignore = vms::touch(at, size);
            break;
        case 9:
            std::ignore = vms::translate(at);
            break;
        default:
            std::ignore =
                dice.one_in(2) ? vms::store(at, 1).has_value() : vms::load(at).has_value();
    }
}

// Each test runs on the thesis's design and with every tuning, watched and on the fast paths.
class Stress : public testing::TestWithParam<std::tuple<u64, bool>> {
    Variant variant_{std::get<0>(GetParam()), std::get<1>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(, Stress,
                         testing::Combine(testing::Values(0, every_tuning), testing::Bool()));

// The server gives the baseline no tunings.
Design baseline_unless_tuned() {
    return vms::chosen_tunings == 0 ? Design::global : Design::superblocks;
}

// The cores fight over a few pages around the edges of superblocks, and of the superblock area.
TEST_P(Stress, CallsOnTheSameAddressesKeepTheInvariants) {
    constexpr std::array fits{Fit::first, Fit::best, Fit::first, Fit::next};
    constexpr std::array sizes{gib, 2 * mib, 2 * mib, 4 * gib, gib};
    for (u64 seed = 0; seed < rounds(12); seed++) {
        // Every other machine is so small that it keeps running out of frames.
        const Booted booted(4, seed % 2 == 0 ? 96 * mib : 400 * kib,
                            seed % 3 == 0 ? baseline_unless_tuned() : Design::superblocks,
                            fits[(seed + seed / 4) % fits.size()], sizes[seed % sizes.size()]);
        host::run_on_all_cores([&](CoreId core) {
            Dice dice(seed * max_cores + core);
            const auto somewhere = [&] {
                return booted.superblock(dice.below(4)) - 12 * page_size +
                       dice.below(24) * page_size;
            };
            for (unsigned i = 0; i < 500; i++) {
                const VirtAddr at = somewhere();
                make_random_call(booted, dice, at, somewhere());
            }
        });
        expect_clean_end(booted);
    }
}

// A frame that is freed early, or reached through a stale translation, shows as a wrong value.
TEST_P(Stress, MappingsPassedBetweenCoresKeepTheirContents) {
    const Booted booted(4, 96 * mib);
    std::array<std::atomic<u64>, 8> shelf{};
    host::run_on_all_cores([&](CoreId core) {
        Dice dice(core);
        for (u64 i = 0; i < rounds(1500); i++) {
            VirtAddr mine = booted.map(2 * page_size).value();
            ASSERT_EQ(vms::load(mine).value(), 0U);
            if (dice.one_in(3)) {
                mine = vms::mremap(booted.space, mine, 2 * page_size, 3 * page_size, mremap_maymove)
                           .value();
                ASSERT_TRUE(vms::munmap(booted.space, mine + 2 * page_size, page_size));
            }
            ASSERT_TRUE(vms::store(mine, ~mine.value));

            const VirtAddr theirs(shelf[dice.below(shelf.size())].exchange(mine.value));
            if (theirs.value == 0) continue;
            ASSERT_EQ(vms::load(theirs).value(), ~theirs.value);
            ASSERT_TRUE(vms::fast::munmap(booted.space, theirs, 2 * page_size));
        }
    });
    expect_clean_end(booted);
}

void run_workload(const Booted& booted, apps::Workloads& workloads, Workload workload, u64 steps) {
    host::run_on_all_cores([&](CoreId) {
        for (u64 i = 0; i < steps && workloads.step(booted.space, workload, 20); i++) {
        }
    });
    EXPECT_EQ(booted.violations(), "");
}

void expect_exhaustion_but_no_surprise(apps::Workloads& workloads) {
    u64 out_of_memory = 0;
    for (const apps::Score& score : workloads.scores()) {
        EXPECT_EQ(score.surprises, 0U);
        out_of_memory += score.out_of_memory;
    }
    EXPECT_GT(out_of_memory, 0U);
}

// The heap, huge pages and exhaustion, and with the application also the kernel API.
TEST_P(Stress, TheWorkloadsMeetNoSurpriseAndLoseNoFrame) {
    for (const Design design : std::set{Design::superblocks, baseline_unless_tuned()}) {
        for (const bool is_guarded : {false, true}) {
            const Booted booted(8, 12 * mib, design, is_guarded ? Fit::next : Fit::first,
                                is_guarded ? 2 * mib : gib);
            if (is_guarded) apps::install_guard_pages(booted.space);
            const auto workloads = std::make_unique<apps::Workloads>();
            run_workload(booted, *workloads, Workload::mixed, rounds(250));
            run_workload(booted, *workloads, Workload::pipeline, rounds(30));
            run_workload(booted, *workloads, Workload::bulk_mmap, rounds(50));
            run_workload(booted, *workloads, Workload::clear, ~u64{0});
            expect_exhaustion_but_no_surprise(*workloads);
            expect_clean_end(booted);
        }
    }
}

// The cores use up the superblocks, and go on together in the outside bucket.
TEST_P(Stress, MappingsThatOverflowKeepTheirContents) {
    for (const Fit fit : {Fit::first, Fit::best, Fit::next}) {
        const Booted booted(4, 64 * mib, Design::superblocks, fit, 2 * mib);
        vms::AddressSpace& space = booted.space;
        ASSERT_TRUE(booted.map(space.superblocks.area().size() - 8 * mib));
        std::atomic<u64> overflowed = 0;
        host::run_on_all_cores([&](CoreId core) {
            Dice dice(core);
            for (u64 i = 0; i < rounds(20); i++) {
                const u64 size = (1 + dice.below(3)) * mib;
                VirtAddr mine = booted.map(size).value();
                ASSERT_TRUE(vms::store(mine, core + 1));
                const VirtAddr by_hand = vms::api::reserve_range(space, size).value();
                mine = vms::mremap(space, mine, size, 3 * size, mremap_maymove).value();
                overflowed += space.overflow_zone().contains(mine) ? 1 : 0;
                ASSERT_EQ(vms::load(mine).value(), core + 1);
                ASSERT_TRUE(vms::api::free_range(space, by_hand, size));
                if (dice.one_in(2)) {
                    ASSERT_TRUE(vms::munmap(space, mine, 3 * size));
                }
            }
        });
        EXPECT_GT(overflowed, 0U);
        expect_clean_end(booted);
    }
}

TEST_P(Stress, AParallelChurnRunsOutOfFramesAndLosesNone) {
    using apps::Distribution;
    const std::array<Distribution::Piece, 1> sizes{
        {{~u64{0}, Distribution::one, 64 * kib * Distribution::one}}};
    const std::array<Distribution::Piece, 1> lifetimes{{{~u64{0}, 0, 40 * Distribution::one}}};
    for (const Design design : std::set{Design::superblocks, baseline_unless_tuned()}) {
        const Booted booted(4, 2 * mib, design, Fit::best, 2 * mib);
        const auto workloads = std::make_unique<apps::Workloads>();
        workloads->churn.begin({.count = rounds(400),
                                .sizes = Distribution(sizes),
                                .lifetimes = Distribution(lifetimes),
                                .touched = apps::ChurnPlan::every_page,
                                .uses_malloc = true,
                                .cores = 4,
                                .is_parallel = true});
        host::run_on_all_cores([&](CoreId core) {
            apps::CountedCalls calls(booted.space, workloads->scores()[core]);
            while (workloads->churn.has_work()) workloads->churn.step(calls);
        });
        EXPECT_EQ(workloads->churn.done(), rounds(400));
        run_workload(booted, *workloads, Workload::clear, ~u64{0});
        expect_exhaustion_but_no_surprise(*workloads);
        EXPECT_EQ(booted.space.buckets[0].vmas.tree().count(), 0U);
        expect_clean_end(booted);
    }
}

// Taking ranges needs no VMA lock, so it goes on beside fixed mappings of the same addresses.
TEST_P(Stress, RangesTakenByHandRaceWithFixedMappings) {
    for (const Design design : std::set{Design::superblocks, baseline_unless_tuned()}) {
        const Booted booted(4, 32 * mib, design, Fit::next);
        vms::AddressSpace& space = booted.space;
        host::run_on_all_cores([&](CoreId core) {
            Dice dice(core);
            for (u64 i = 0; i < rounds(400); i++) {
                const VirtAddr at =
                    booted.superblock(dice.below(3)) + (dice.below(16) - 8) * page_size;
                const u64 size = (1 + dice.below(4)) * page_size;
                if (dice.one_in(2)) {
                    make_random_call(booted, dice, at, at + 16 * page_size);
                } else if (dice.one_in(2)) {
                    std::ignore = vms::api::free_range(
                        space, vms::api::reserve_range(space, size).value(), size);
                } else if (vms::api::validate(space, at, size).value()) {
                    vms::RwLock& lock = *vms::api::free_ranges_lock(space, at).value();
                    ASSERT_TRUE(vms::api::write_lock(lock));
                    std::ignore = vms::api::allocate_range(space, at, size);
                    ASSERT_TRUE(vms::api::unlock(lock));
                    std::ignore = vms::api::free_range(space, at, size);
                }
            }
        });
        expect_clean_end(booted);
    }
}

TEST_P(Stress, OnlyOneOfAMappingAndATakingGetsAFreePage) {
    const Booted booted(2, 32 * mib);
    vms::AddressSpace& space = booted.space;
    const VirtAddr page = booted.map(page_size).value() - page_size;
    vms::RwLock& lock = *vms::api::free_ranges_lock(space, page).value();
    host::run_on_all_cores([&](CoreId core) {
        for (u64 i = 0; i < rounds(3000); i++) {
            if (core == 0) {
                const u64 flags = map_private | map_anonymous | map_fixed_noreplace;
                if (vms::mmap(space, page, page_size, prot_read, flags)) {
                    ASSERT_TRUE(vms::munmap(space, page, page_size));
                }
                continue;
            }
            ASSERT_TRUE(vms::api::write_lock(lock));
            const bool is_taken = vms::api::allocate_range(space, page, page_size).has_value();
            ASSERT_TRUE(vms::api::unlock(lock));
            ASSERT_TRUE(!is_taken || vms::api::free_range(space, page, page_size));
        }
    });
    expect_clean_end(booted);
}

TEST_P(Stress, NobodyReservesTheAddressesThatAFixedMappingReplaces) {
    const Booted booted(2, 32 * mib);
    const VirtAddr page = booted.map(page_size).value();
    host::run_on_all_cores([&](CoreId core) {
        for (u64 i = 0; i < rounds(3000); i++) {
            if (core == 1) {
                ASSERT_TRUE(booted.map(page_size, map_fixed, page));
                continue;
            }
            const VirtAddr reserved = vms::api::reserve_range(booted.space, page_size).value();
            ASSERT_NE(reserved, page);
            ASSERT_TRUE(vms::api::free_range(booted.space, reserved, page_size));
        }
    });
    expect_clean_end(booted);
}

// Tables and whole superblocks come and go beside the faults on their neighbours.
TEST_P(Stress, FaultsBesideUnmapsLoseNoStore) {
    const Booted booted(4, 64 * mib, Design::superblocks, Fit::first, 2 * mib);
    const VirtAddr first = booted.superblock(0) + 2 * mib - 2 * page_size;
    host::run_on_all_cores([&](CoreId core) {
        const VirtAddr mine = first + core * page_size;
        for (u64 i = 1; i <= rounds(500); i++) {
            ASSERT_TRUE(booted.map_at(mine, page_size));
            ASSERT_TRUE(vms::store(mine, i));
            ASSERT_TRUE(vms::mprotect(booted.space, mine, page_size, prot_read));
            ASSERT_FALSE(vms::store(mine, 0));
            ASSERT_EQ(vms::load(mine).value(), i);
            ASSERT_TRUE(vms::fast::munmap(booted.space, mine, page_size));
            ASSERT_FALSE(vms::load(mine));
        }
    });
    expect_clean_end(booted);
}

TEST_P(Stress, CoresRacingForRunsOfSuperblocksAllGetTheirOwn) {
    const Booted booted(8);
    host::run_on_all_cores([&](CoreId core) {
        for (u64 i = 0; i < 40; i++) {
            const u64 size = (1 + i % 5) * gib;
            const VirtAddr start = booted.map(size).value();
            EXPECT_EQ(booted.space.superblocks.byte_at(start), core);
            EXPECT_EQ(booted.space.superblocks.byte_at(start + size - 1), core);
        }
    });
    expect_clean_end(booted);
}

}  // namespace
