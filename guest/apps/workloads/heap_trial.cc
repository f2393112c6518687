#include "apps/workloads/heap_trial.h"

#include "platform/scramble.h"

namespace apps {
namespace {

constexpr u64 link_size = 2000;

// Touched frames are real memory of the host, so a larger heap is never used up.
constexpr u64 longest_chain = gib / link_size;

// Whole words. Most are small, and one in 32 is up to 64 KiB.
u64 random_size(u64 dice) {
    const u64 limit = u64{2} << scramble(dice, 1) % (dice % 32 == 0 ? 13 : 8);
    return (1 + scramble(dice, 2) % limit) * sizeof(u64);
}

// Every word of a small block, and some of a large one with its last.
void for_each_marked_offset(u64 size, FunctionRef<void(u64)> visit) {
    const u64 step = size <= 512 ? sizeof(u64) : 31 * sizeof(u64);
    for (u64 offset = 0; offset < size - sizeof(u64); offset += step) visit(offset);
    visit(size - sizeof(u64));
}

}  // namespace

void HeapTrial::begin() {
    rounds_ = {};
    cores_done_ = 0;
    is_exhausted_ = false;
}

bool HeapTrial::step(CountedCalls& calls, u64 seed, u64 count) {
    const CoreId core = platform::current_core();
    if (rounds_[core] < count) {
        const u64 dice = scramble(seed, rounds_[core]++ * max_cores + core);
        Slot& slot = slots_[scramble(dice, 0) % slots_.size()];
        if (!slot.is_busy.exchange(true)) {
            act(calls, slot, dice);
            slot.is_busy = false;
        }
        if (rounds_[core] == count) cores_done_++;
        return true;
    }
    if (core != 0) return false;
    if (cores_done_ < platform::core_count()) return true;
    if (!is_exhausted_) is_exhausted_ = chain_length_ == longest_chain || !grow_chain(calls);
    return !is_exhausted_ || clear_one(calls);
}

void HeapTrial::act(CountedCalls& calls, Slot& slot, u64 dice) {
    heaps::ThroughCalls heap(calls.space, calls.space.calls);
    if (slot.size == 0) return allocate(calls, slot, dice);
    check(calls, slot, slot.size);
    if (scramble(dice, 3) % 2 == 0) {
        calls.free(slot.block);
        slot.size = 0;
    } else if (const auto moved = calls.value_of(heap.realloc(slot.block, random_size(dice)))) {
        slot.block = *moved;
        calls.expect(moved->is_aligned_to(heaps::least_alignment));
        check(calls, slot, random_size(dice));
        slot.size = random_size(dice);
        mark(calls, slot, dice);
    }
}

void HeapTrial::allocate(CountedCalls& calls, Slot& slot, u64 dice) {
    heaps::ThroughCalls heap(calls.space, calls.space.calls);
    const u64 size = random_size(dice);
    const u64 way = scramble(dice, 3) % 8;
    const u64 alignment = heaps::least_alignment << (way == 0 ? scramble(dice, 4) % 10 : 0);
    const auto block =
        calls.value_of(way == 1 ? heap.calloc(1, size) : heap.allocate(size, alignment));
    if (!block) return;
    calls.expect(block->is_aligned_to(alignment));
    calls.expect(calls.value_of(heap.usable_size(*block)).value_or(0) >= size);
    if (way == 1) {
        for_each_marked_offset(
            size, [&](u64 offset) { calls.expect(calls.load(*block + offset).value_or(0) == 0); });
    }
    slot.block = *block;
    slot.size = size;
    mark(calls, slot, dice);
}

// A block that is a mapping may find no frame. It is then given up.
void HeapTrial::mark(CountedCalls& calls, Slot& slot, u64 tag) {
    bool is_whole = true;
    slot.tag = tag;
    for_each_marked_offset(slot.size, [&](u64 offset) {
        is_whole = is_whole && calls.store(slot.block + offset, tag + offset);
    });
    if (is_whole) return;
    calls.free(slot.block);
    slot.size = 0;
}

void HeapTrial::check(CountedCalls& calls, const Slot& slot, u64 up_to) {
    for_each_marked_offset(slot.size, [&](u64 offset) {
        if (offset < up_to) calls.expect(calls.load(slot.block + offset) == slot.tag + offset);
    });
}

bool HeapTrial::grow_chain(CountedCalls& calls) {
    const std::optional<VirtAddr> block = calls.malloc(link_size);
    if (!block) return false;
    calls.store(*block, std::exchange(chain_, *block).value);
    calls.store(*block + link_size - sizeof(u64), ++chain_length_);
    return true;
}

bool HeapTrial::clear_one(CountedCalls& calls) {
    if (platform::current_core() != 0) return false;
    if (chain_length_ > 0) {
        const bool is_intact = calls.load(chain_ + link_size - sizeof(u64)) == chain_length_--;
        calls.expect(is_intact);
        if (!is_intact) chain_length_ = 0;
        calls.free(std::exchange(chain_, VirtAddr(calls.load(chain_).value_or(0))));
        return true;
    }
    const auto slot = std::ranges::find_if(slots_, [](const Slot& each) { return each.size != 0; });
    if (slot == slots_.end()) return false;
    check(calls, *slot, slot->size);
    calls.free(slot->block);
    slot->size = 0;
    return true;
}

}  // namespace apps
