#include "vms/frames/physical_memory.h"

namespace vms {
namespace {

u64 metadata_bytes(Design design) {
    const u64 frames = PhysicalMemory::frame_count();
    const unsigned cores = platform::core_count();
    return decltype(PhysicalMemory::lent)::metadata_bytes(frames) +
           (design == Design::global ? PooledFrames::metadata_bytes(frames, cores)
                                     : LLFree::metadata_bytes(frames, cores));
}

}  // namespace

PhysicalMemory::PhysicalMemory(EarlyAllocator& early, Design design)
    : metadata_(early.allocate(metadata_bytes(design))),
      arena_(metadata_),
      lent(frame_count(), arena_) {
    if (design == Design::global) {
        pooled_.emplace(frame_count(), platform::core_count(), arena_);
    } else {
        llfree_.emplace(frame_count(), platform::core_count(), arena_);
    }
}

void PhysicalMemory::finish_boot(const EarlyAllocator& early) {
    Frame used_from{0};
    early.for_each_free([&](PhysRange free) {
        if (pooled_) pooled_->add_at_boot(free);
        if (llfree_) llfree_->mark_used(used_from, Frame::at(free.start));
        used_from = Frame::at(free.end);
    });
    if (llfree_) llfree_->mark_used(used_from, {frame_count()});
}

Result<PhysAddr> PhysicalMemory::allocate_zeroed(Order order) {
    const PhysAddr first = TRY(get(order)).address();
    zero(first, order);
    return first;
}

void PhysicalMemory::zero(PhysAddr first, Order order) {
    probe(Probe::frame_zero, first, order.frames());
    __builtin_memset(platform::linear<void>(first), 0, order.bytes());
}

void PhysicalMemory::free(PhysAddr first, Order order) {
    if (put(Frame::at(first), order)) return;
    // LLFree takes a huge block back in one piece only if it went out in one piece.
    verify(order.is_huge(), "freeing a frame that is not in use", first.value);
    const Order half{order.value - 1};
    free(first, half);
    free(first + half.bytes(), half);
}

HOT_PATH Result<Frame> PhysicalMemory::get(Order order) {
    if (pooled_) return pooled_->get(platform::current_core(), order);
    return llfree_ ? llfree_->get(platform::current_core(), order) : fail(Error::enomem);
}

Result<> PhysicalMemory::put(Frame first, Order order) {
    if (pooled_) return pooled_->put(platform::current_core(), first, order);
    return llfree_ ? llfree_->put(platform::current_core(), first, order) : fail(Error::einval);
}

u64 PhysicalMemory::free_bytes() const {
    return page_size * (pooled() != nullptr ? pooled()->free_frames() : llfree()->free_frames());
}

u64 PhysicalMemory::total_bytes() {
    u64 bytes = 0;
    for (const platform::MemoryRegion& region : platform::layout().ram) {
        bytes += region.range.size();
    }
    return bytes;
}

u64 PhysicalMemory::frame_count() {
    return Frame::at(platform::layout().ram.back().range.end).number;
}

}  // namespace vms
