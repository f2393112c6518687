// Trees, superblocks and boot, one core at a time or with a race staged at a probe.
#include <set>

#include "tests/host/fixture.h"

namespace {

using namespace linux_abi;

unsigned height(const vms::Node* node) {
    return node == nullptr ? 0 : 1 + std::max(height(node->left), height(node->right));
}

TEST(Boot, TakesAMemoryMapWithHolesAndUsesEveryFrame) {
    const std::vector<PhysRange> ram{{PhysAddr(0), PhysAddr(12 * kib)},
                                     {PhysAddr(mib + 4 * kib), PhysAddr(3 * mib + 8 * kib)},
                                     {PhysAddr(17 * mib), PhysAddr(19 * mib + 4 * kib)}};
    const Booted booted(2, ram);
    EXPECT_EQ(booted.violations(), "");
    EXPECT_EQ(vms::touch(booted.map(gib).value(), gib).error(), Error::enomem);
    EXPECT_EQ(booted.space.memory.free_bytes(), 0U);
    EXPECT_EQ(booted.violations(), "");
}

TEST(Trees, StayBalancedAndEqualAModelThroughRandomInsertsAndErases) {
    const Booted booted(1);
    const vms::RbTree& tree = booted.space.buckets[0].vmas.tree();
    Dice dice(1);
    std::set<u64> model;
    for (u64 i = 0; i < rounds(3000); i++) {
        const VirtAddr page = booted.superblock(0) + dice.below(300) * page_size;
        if (model.erase(page.value) != 0) {
            ASSERT_TRUE(vms::munmap(booted.space, page, page_size));
        } else {
            ASSERT_TRUE(booted.map_at(page, page_size));
            model.insert(page.value);
        }
        if (i % 8 != 0) continue;
        ASSERT_EQ(booted.violations(), "");
        std::set<u64> found;
        for (const vms::Node* n = tree.first(); n != nullptr; n = vms::RbTree::next(*n)) {
            found.insert(n->start.get().value);
        }
        ASSERT_EQ(found, model);
    }
}

TEST(Trees, StayShallowWhenAddressesComeInOrder) {
    const Booted booted(1);
    for (unsigned i = 0; i < 4095; i++) ASSERT_TRUE(booted.map(page_size));
    EXPECT_LE(height(booted.space.buckets[0].vmas.tree().root()), 24U);
}

TEST(Superblocks, LosingPartOfARunGivesTheRestBack) {
    const Booted booted(2);
    host::before_probe(Probe::superblock_reserve, 3, [&] {
        const host::OnCore other(1);
        EXPECT_EQ(booted.owner(1), 254U);
        EXPECT_TRUE(booted.map(page_size));
    });
    EXPECT_EQ(booted.map(3 * gib).value(), booted.superblock(3));
    EXPECT_EQ(booted.owner(0), 255U);
    EXPECT_EQ(booted.owner(1), 255U);
    EXPECT_EQ(booted.owner(2), 1U);
    EXPECT_EQ(booted.violations(), "");
}

TEST(Superblocks, AFixedMappingThatLosesItsSuperblockMovesToTheWinnersBucket) {
    const Booted booted(2);
    host::before_probe(Probe::superblock_take, 1, [&] {
        const host::OnCore other(1);
        EXPECT_TRUE(booted.map(page_size));
    });
    EXPECT_TRUE(booted.map_at(booted.superblock(0), page_size));
    EXPECT_EQ(booted.space.buckets[1].vmas.tree().count(), 2U);
    EXPECT_EQ(booted.violations(), "");
}

TEST(Faults, TheLoserOfARaceForAPageOrATableFreesItsFrame) {
    for (const Probe last_moment : {Probe::entry_install, Probe::table_link}) {
        const Booted booted(2);
        const VirtAddr page = booted.map(page_size).value();
        // The first table is linked under a lock, which the intruder would wait for.
        host::before_probe(last_moment, last_moment == Probe::table_link ? 2 : 1, [&] {
            const host::OnCore other(1);
            EXPECT_TRUE(vms::store(page, 7));
        });
        EXPECT_EQ(vms::load(page).value(), 7U);
        EXPECT_EQ(booted.violations(), "");
    }
}

// Each call meets the end of memory at every one of its allocations in turn.
TEST(OutOfMemory, EveryAllocationInACallMayFail) {
    for (u64 frames_left = 0; frames_left < 8; frames_left++) {
        const Booted booted(1, 4 * mib);
        const VirtAddr kept = booted.map(2 * page_size, map_populate).value();
        ASSERT_TRUE(vms::store(kept + page_size, 7));
        std::vector<PhysAddr> hoard;
        while (booted.space.memory.free_bytes() > frames_left * page_size) {
            hoard.push_back(booted.space.memory.allocate_zeroed().value());
        }

        const VirtAddr far(600 * gib - page_size);
        const auto moved = vms::mremap(booted.space, kept, 2 * page_size, 2 * page_size,
                                       mremap_maymove | mremap_fixed, far);
        EXPECT_EQ(moved.has_value(), frames_left >= 5);
        EXPECT_EQ(vms::load(moved.value_or(kept) + page_size).value(), 7U);
        EXPECT_EQ(booted.map(16 * page_size, map_populate).error(), Error::enomem);
        EXPECT_EQ(vms::touch(booted.map(gib).value(), gib).error(), Error::enomem);

        for (const PhysAddr frame : hoard) booted.space.memory.free(frame);
        EXPECT_EQ(booted.violations(), "");
    }
}

}  // namespace
