#include "apps/heaps/heap.h"

#include "apps/common/frames.h"
#include "apps/common/words.h"
#include "vms/refusal.h"

namespace apps::heaps {
namespace {

PhysRange zeroed(PhysRange range) {
    __builtin_memset(platform::linear<void>(range.start), 0, range.size());
    return range;
}

}  // namespace

// No allocator has more than two kinds of record that may lie at any 16 bytes.
u64 Heap::bytes_to_lend(u64 size) {
    const u64 bitmap_bytes = size / least_alignment / 8;
    return round_up(size + Ledger::bytes_for(size) + 2 * bitmap_bytes + page_size, page_size);
}

Heap::Heap(HeapKind kind, u64 size, PhysRange lent)
    : watching_(zeroed({lent.start + size, lent.end})),
      ledger_(Range::of(linear_address(lent.start), size), watching_),
      backend_(backends_.start(kind, Range::of(linear_address(lent.start), size), &watching_)) {
    state_.kind = static_cast<u64>(kind);
    state_.start = linear_address(lent.start);
    state_.size = size;
    shown_.show_one(state_);
}

Result<VirtAddr> Heap::allocate(u64 size, u64 alignment) {
    if (!std::has_single_bit(alignment)) return fail(Error::einval);
    if (size > state_.size || alignment > state_.size) return vms::refuse(Refusal::heap_full, size);
    alignment = std::max(alignment, least_alignment);

    probe(Probe::allocator_ask, size);
    const auto guard = lock_if_needed();
    const Result<VirtAddr> given = backend_->allocate(size, alignment);
    if (!given && given.error() == Error::enomem) return vms::refuse(Refusal::heap_full, size);
    const VirtAddr start = TRY(given);
    if (!start.is_aligned_to(alignment)) return vms::refuse(Refusal::block_misaligned, start);
    if (!region().contains(start)) return vms::refuse(Refusal::block_outside, start);
    const u64 room = std::max<u64>({TRY(backend_->usable_size(start)), size, 1});
    if (room > region().end - start) return vms::refuse(Refusal::block_outside, start);

    const Range block = Range::of(start, round_up(room, least_alignment));
    probe(Probe::allocator_give, block.start, block.size());
    if (!ledger_.add(block)) return vms::refuse(Refusal::block_overlaps, start);
    increase(state_.blocks);
    increase(state_.bytes, block.size());
    return start;
}

Result<> Heap::free(VirtAddr block) {
    if (block == VirtAddr()) return {};
    probe(Probe::allocator_take_back, block);
    const std::optional<u64> size = ledger_.remove(block);
    if (!size) return vms::refuse(Refusal::not_allocated, block);
    increase(state_.blocks, -u64{1});
    increase(state_.bytes, -*size);
    const auto guard = lock_if_needed();
    return backend_->free(block);
}

Result<u64> Heap::usable_size(VirtAddr block) {
    if (block == VirtAddr()) return 0;
    const std::optional<u64> size = ledger_.size_at(block);
    if (!size) return vms::refuse(Refusal::not_allocated, block);
    return *size;
}

std::optional<vms::UnlessHeld<vms::WriteGuard>> Heap::lock_if_needed() {
    if (!backend_->needs_lock()) return std::nullopt;
    return std::make_optional<vms::UnlessHeld<vms::WriteGuard>>(lock_);
}

}  // namespace apps::heaps
