#include "vms/baseline/pooled_frames.h"

namespace vms {

u64 PooledFrames::metadata_bytes(u64 frames, unsigned cores) {
    return decltype(used_)::metadata_bytes(frames) + cores * Arena::bytes_for<u32>(pool_capacity) +
           Arena::bytes_for<u32>(shared_capacity);
}

PooledFrames::PooledFrames(u64 frames, unsigned cores, Arena& metadata) : used_(frames, metadata) {
    used_.add({0}, used_.rows().size() * row_frames);
    for (CoreId core = 0; core < cores; core++) {
        pools_[core].numbers = metadata.take<u32>(pool_capacity);
    }
    pools_[shared_pool_key].numbers = metadata.take<u32>(shared_capacity);
}

void PooledFrames::add_at_boot(PhysRange free) {
    verify(used_.remove(Frame::at(free.start), free.size() / page_size),
           "a boot frame is free twice", free.start.value);
    list_.give(free);
}

Result<Frame> PooledFrames::get(CoreId core, Order order) {
    std::optional<Frame> frame;
    if (order.frames() == 1) {
        probe(Probe::pool_take);
        frame = pop(pools_[core]);
    }
    if (!frame) {
        const WriteGuard guard(lock_);
        frame = take_locked(pools_[core], order);
        if (!frame) {
            probe(Probe::pools_drain);
            for (Pool& pool : pools_) return_to_list_locked(pool, shared_capacity);
            frame = take_locked(pools_[core], order);
        }
    }
    if (!frame) return fail(Error::enomem);
    used_.add(*frame, order.frames());
    return *frame;
}

Result<> PooledFrames::put(CoreId core, Frame first, Order order) {
    if (order.frames() > 1) {
        const WriteGuard guard(lock_);
        probe(Probe::list_give, first.address(), order.frames());
        if (!used_.remove(first, order.frames())) return fail(Error::einval);
        list_.give(PhysRange::of(first.address(), order.bytes()));
        return {};
    }
    probe(Probe::pool_give, first.address(), order.frames());
    if (!used_.remove(first, 1)) return fail(Error::einval);
    while (!push(pools_[core], first)) {
        const WriteGuard guard(lock_);
        probe(Probe::pool_spill, batch);
        Pool& shared = pools_[shared_pool_key];
        if (shared.count.load() + batch > shared_capacity) return_to_list_locked(shared, batch);
        move(pools_[core], shared, batch);
    }
    return {};
}

u64 PooledFrames::free_frames() const {
    u64 frames = list_.frames();
    for (const Pool& pool : pools_) frames += pool.count.load();
    return frames;
}

std::optional<Frame> PooledFrames::take_locked(Pool& own, Order order) {
    if (order.frames() > 1) {
        probe(Probe::list_take, order.frames());
        return list_.take(order);
    }
    probe(Probe::pool_refill, batch);
    fill_shared_pool_locked();
    move(pools_[shared_pool_key], own, batch);
    return pop(own);
}

// Fills it to two batches, so that the next core's refill need not walk the list.
void PooledFrames::fill_shared_pool_locked() {
    Pool& shared = pools_[shared_pool_key];
    if (shared.count.load() >= batch) return;
    u64 count = shared.count.load();
    for (; count < 2 * batch; count++) {
        const std::optional<Frame> frame = list_.take(single_frame);
        if (!frame) break;
        shared.numbers[count] = frame->number;
    }
    shared.count.store(count);
}

// In ascending order, so that all of them together cost one walk of the list.
void PooledFrames::return_to_list_locked(Pool& pool, u64 count) {
    const SpinGuard guard(pool.lock);
    const auto held = pool.numbers.first(pool.count.load());
    const auto leaving = held.last(std::min<u64>(count, held.size()));
    std::ranges::make_heap(leaving);
    std::ranges::sort_heap(leaving);
    FreeList::Block* below = nullptr;
    for (const u32 number : leaving) {
        below = list_.give(PhysRange::of(Frame{number}.address(), page_size), below);
    }
    pool.count.store(held.size() - leaving.size());
}

std::optional<Frame> PooledFrames::pop(Pool& pool) {
    const SpinGuard guard(pool.lock);
    const u64 count = pool.count.load();
    if (count == 0) return std::nullopt;
    pool.count.store(count - 1);
    return Frame{pool.numbers[count - 1]};
}

bool PooledFrames::push(Pool& pool, Frame frame) {
    const SpinGuard guard(pool.lock);
    const u64 count = pool.count.load();
    if (count == pool.numbers.size()) return false;
    pool.numbers[count] = frame.number;
    pool.count.store(count + 1);
    return true;
}

// Only the holder of the list's lock takes two pools' locks, so their order does not matter.
void PooledFrames::move(Pool& from, Pool& to, u64 count) {
    const SpinGuard from_guard(from.lock);
    const SpinGuard to_guard(to.lock);
    count = std::min(count, from.count.load());
    const u64 staying = from.count.load() - count;
    std::ranges::copy(from.numbers.subspan(staying, count), &to.numbers[0] + to.count.load());
    from.count.store(staying);
    to.count.store(to.count.load() + count);
}

}  // namespace vms
