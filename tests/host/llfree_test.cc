#include <atomic>
#include <set>

#include "tests/host/fixture.h"

namespace {

using namespace vms;

struct Block {
    Frame first;
    Order order;
};

// LLFree alone, beside an independent record of which frames are out.
class Allocator {
public:
    Allocator(u64 frames, unsigned cores, ReserveOnFree reserve = ReserveOnFree::no)
        : machine_(cores, 4 * mib),
          arena_(EarlyAllocator(platform::layout().ram)
                     .allocate(LLFree::metadata_bytes(frames, cores))),
          llfree(frames, cores, arena_, reserve),
          used_(frames) {}

    std::optional<Block> get(CoreId core, Order order, Mobility mobility = Mobility::fixed) {
        const Result<Frame> first = llfree.get(core, order, mobility);
        if (!first) return std::nullopt;
        EXPECT_EQ(first->number % order.frames(), 0U);
        mark({*first, order}, true);
        return Block{*first, order};
    }

    bool get_at(Block block) {
        if (!llfree.get_at(block.first, block.order)) return false;
        mark(block, true);
        return true;
    }

    void put(CoreId core, Block block) {
        mark(block, false);
        EXPECT_TRUE(llfree.put(core, block.first, block.order));
    }

    bool is_free(Block block) const {
        const auto first = used_.begin() + static_cast<long>(block.first.number);
        return block.first.number + block.order.frames() <= used_.size() &&
               std::none_of(first, first + static_cast<long>(block.order.frames()),
                            [](const auto& used) { return used.load(std::memory_order_relaxed); });
    }

    bool has_free(Order order) const {
        for (u64 first = 0; first < used_.size(); first += order.frames()) {
            if (is_free({{first}, order})) return true;
        }
        return false;
    }

    void expect_consistent() const {
        u64 used = 0;
        EXPECT_EQ(
            violations_from([&](agent::Report to) { used = agent::check_llfree(llfree, to); }), "");
        EXPECT_EQ(used, static_cast<u64>(std::count(used_.begin(), used_.end(), true)));
        EXPECT_EQ(llfree.free_frames(), used_.size() - used);
    }

    TreeIndex reserved_tree(CoreId core, TreeKind kind = TreeKind::fixed) const {
        const ReservationWord word = llfree.trees().reservation({core, kind});
        EXPECT_TRUE(word.present);
        return word.tree();
    }

private:
    void mark(Block block, bool used) {
        u64 already = 0;
        for (u64 i = 0; i < block.order.frames(); i++) {
            already +=
                used_.at(block.first.number + i).exchange(used, std::memory_order_relaxed) == used;
        }
        EXPECT_EQ(already, 0U) << "frames handed out twice, from " << block.first.number;
    }

    host::Machine machine_;
    Arena arena_;

public:
    LLFree llfree;

private:
    std::vector<std::atomic<bool>> used_;
};

Order any_order(Dice& dice) { return {static_cast<unsigned>(dice.below(max_order.value + 1))}; }

// Frees one of `blocks`, or only its upper half.
void put_some(Allocator& allocator, CoreId core, std::vector<Block>& blocks, Dice& dice) {
    std::swap(blocks[dice.below(blocks.size())], blocks.back());
    Block& block = blocks.back();
    if (block.order.value > 0 && dice.one_in(3)) {
        block.order.value--;
        allocator.put(core, {{block.first.number + block.order.frames()}, block.order});
    } else {
        allocator.put(core, block);
        blocks.pop_back();
    }
}

struct Shape {
    u64 frames;
    unsigned cores;
    ReserveOnFree reserve = ReserveOnFree::no;
};

// With kinds, with reservations only, with neither, and with a last tree that is not whole.
constexpr std::array<Shape, 5> shapes{{{7 * tree_frames, 2},
                                       {5 * tree_frames, 4},
                                       {2 * tree_frames, 4},
                                       {3 * tree_frames + 777, 1},
                                       {7 * tree_frames, 2, ReserveOnFree::yes}}};

TEST(LLFree, FailsOnlyWhenNoSuchBlockIsFree) {
    for (const Shape& shape : shapes) {
        Allocator allocator(shape.frames, shape.cores, shape.reserve);
        Dice dice(shape.frames);
        std::vector<Block> blocks;
        u64 failures = 0;
        for (u64 i = 0; i < rounds(3000); i++) {
            const auto core = static_cast<CoreId>(dice.below(shape.cores));
            const Order order = any_order(dice);
            if (!blocks.empty() && dice.below(5) < 2) {
                put_some(allocator, core, blocks, dice);
            } else if (dice.one_in(5)) {
                const Block wanted{{round_down(dice.below(shape.frames), order.frames())}, order};
                const bool was_free = allocator.is_free(wanted);
                ASSERT_EQ(allocator.get_at(wanted), was_free);
                if (was_free) blocks.push_back(wanted);
            } else if (auto block = allocator.get(core, order, Mobility(dice.below(2)))) {
                blocks.push_back(*block);
            } else {
                failures++;
                ASSERT_FALSE(allocator.has_free(order));
            }
            if (i % 100 == 0) allocator.expect_consistent();
        }
        EXPECT_GT(failures, 0U);
        for (const Block& block : blocks) allocator.put(0, block);
        allocator.expect_consistent();
    }
}

TEST(LLFree, CoresRacingOverAllOrdersNeverShareAFrame) {
    for (const Shape& shape : shapes) {
        Allocator allocator(shape.frames, shape.cores, shape.reserve);
        host::run_on_all_cores([&](CoreId core) {
            Dice dice(core);
            std::vector<Block> blocks;
            for (u64 i = 0; i < rounds(2000); i++) {
                if (!blocks.empty() && dice.below(5) < 2) {
                    put_some(allocator, core, blocks, dice);
                } else if (auto block = allocator.get(core, any_order(dice), Mobility(i % 2))) {
                    blocks.push_back(*block);
                }
            }
        });
        allocator.expect_consistent();
    }
}

// Nothing is freed here, so a core that is refused proves that memory was empty at that moment.
TEST(LLFree, RacingCoresAreRefusedOnlyAfterTheLastFrame) {
    Allocator allocator(5 * tree_frames, 4);
    host::run_on_all_cores([&](CoreId core) {
        while (allocator.get(core, single_frame)) {
        }
        for (TreeIndex tree = 0; tree < 5; tree++) {
            EXPECT_EQ(allocator.llfree.lower().supply(tree, single_frame), Lower::Supply::none);
        }
    });
    allocator.expect_consistent();
}

TEST(LLFree, RacingCoresSplitAHugeFrameOnce) {
    Allocator allocator(2 * tree_frames, 4);
    for (u64 i = 0; i < rounds(200); i++) {
        const Frame first = allocator.get(0, {9}).value().first;
        host::run_on_all_cores(
            [&](CoreId core) { allocator.put(core, {{first.number + u64{core} * 128}, {7}}); });
    }
    allocator.expect_consistent();
}

TEST(LLFree, EachCoreReservesItsOwnTreeForEachKind) {
    Allocator allocator(16 * tree_frames, 4);
    std::set<TreeIndex> trees;
    for (CoreId core = 0; core < 4; core++) {
        const TreeIndex small = allocator.get(core, single_frame).value().first.tree();
        const TreeIndex huge = allocator.get(core, {9}).value().first.tree();
        EXPECT_EQ(allocator.reserved_tree(core), small);
        EXPECT_EQ(allocator.reserved_tree(core, TreeKind::huge), huge);
        trees.insert({small, huge});
    }
    EXPECT_EQ(trees.size(), 8U);
}

TEST(LLFree, SyncReusesWhatOthersFreedIntoTheReservedTree) {
    Allocator allocator(4 * tree_frames, 2);
    std::vector<Block> blocks(tree_frames);
    for (Block& block : blocks) block = allocator.get(0, single_frame).value();
    allocator.put(1, blocks[77]);
    EXPECT_EQ(allocator.get(0, single_frame).value().first.number, blocks[77].first.number);
    allocator.expect_consistent();
}

TEST(LLFree, StealsFromAnotherCoresReservation) {
    Allocator allocator(3 * tree_frames, 2);
    ASSERT_TRUE(allocator.get(1, single_frame));
    u64 taken = 0;
    while (allocator.get(0, single_frame)) taken++;
    EXPECT_EQ(taken, 3 * tree_frames - 1);
    allocator.expect_consistent();
}

TEST(LLFree, TheFifthFreeInARowReservesTheTreeIfAskedTo) {
    Allocator allocator(5 * tree_frames, 2, ReserveOnFree::yes);
    for (u64 frame = 0; frame < 5; frame++) {
        ASSERT_TRUE(allocator.get_at({{3 * tree_frames + frame}, single_frame}));
    }
    for (u64 frame = 0; frame < 5; frame++) {
        EXPECT_FALSE(allocator.llfree.trees().word(3).reserved);
        allocator.put(1, {{3 * tree_frames + frame}, single_frame});
    }
    EXPECT_EQ(allocator.reserved_tree(1), 3U);
}

TEST(LLFree, LosingALaterRowUndoesTheEarlierOnes) {
    Allocator allocator(tree_frames, 2);
    host::before_probe(Probe::row_set, 3,
                       [&] { EXPECT_TRUE(allocator.get_at({{200}, single_frame})); });
    EXPECT_FALSE(allocator.get_at({{0}, {8}}));
    allocator.expect_consistent();
}

TEST(LLFree, RefusesWhatIsNoUsedBlock) {
    Allocator allocator(tree_frames + 8, 1);
    LLFree& llfree = allocator.llfree;
    EXPECT_EQ(llfree.get(0, {11}).error(), Error::einval);
    for (unsigned order = 0; order <= max_order.value; order++) {
        const Block block = allocator.get(0, {order}).value();
        if (order > 0) {
            EXPECT_EQ(llfree.put(0, {block.first.number + 1}, {order}).error(), Error::einval);
        }
        allocator.put(0, block);
        EXPECT_EQ(llfree.put(0, block.first, block.order).error(), Error::einval);
    }
    EXPECT_EQ(llfree.put(0, {tree_frames + 8}, single_frame).error(), Error::einval);
    EXPECT_EQ(llfree.get_at({tree_frames}, {4}).error(), Error::einval);
    allocator.expect_consistent();
}

}  // namespace
