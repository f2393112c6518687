// The baseline's frame allocator: one list under one lock. To take that lock less often, single
// frames pass in batches through a shared pool and a pool for each core.
//
//   core's pool (512)  <-- 256 at a time -->  shared pool (4,096)  <-->  list
#pragma once

#include "vms/baseline/free_list.h"
#include "vms/frames/frame_set.h"
#include "vms/rw_lock.h"
#include "vms/spin_lock.h"

namespace vms {

class PooledFrames {
public:
    static constexpr u64 pool_capacity = 512;
    static constexpr u64 shared_pool_key = max_cores;

    // A stack of frame numbers.
    struct alignas(cache_line) Pool {
        SpinLock lock{{platform::WaitKind::page_pool, 0}};
        TrackedAtomic<u64, Field::page_pool_count> count;
        std::span<u32> numbers;
    };

    static u64 metadata_bytes(u64 frames, unsigned cores);

    // Every frame starts out used.
    PooledFrames(u64 frames, unsigned cores, Arena& metadata);
    void add_at_boot(PhysRange free);

    // These have the contracts of LLFree's.
    Result<Frame> get(CoreId core, Order order);
    Result<> put(CoreId core, Frame first, Order order);

    u64 free_frames() const;
    const RwLock& lock() const { return lock_; }
    const FreeList& list() const { return list_; }
    std::span<const Pool> pools() const { return pools_; }
    const auto& used() const { return used_; }

private:
    static constexpr u64 batch = pool_capacity / 2;
    static constexpr u64 shared_capacity = 8 * pool_capacity;

    static std::optional<Frame> pop(Pool& pool);
    static bool push(Pool& pool, Frame frame);
    static void move(Pool& from, Pool& to, u64 count);

    std::optional<Frame> take_locked(Pool& own, Order order);
    void fill_shared_pool_locked();
    void return_to_list_locked(Pool& pool, u64 count);

    RwLock lock_{lock_keys::frame_list};  // guards the list and the shared pool
    FreeList list_;
    std::array<Pool, max_cores + 1> pools_;
    // The allocator needs no bits. These catch a double free, and let the page draw the frames.
    FrameSet<Field::frame_row_bits> used_;
};

}  // namespace vms
