// A bucket's supply of tree nodes, cut from frames in the linear map. Slabs are never given back.
//
// A call first stocks all the nodes that it may need, and only then changes anything, so that it
// never has to undo half a change.
#pragma once

#include <array>
#include <atomic>

#include "vms/frames/physical_memory.h"
#include "vms/space/node.h"
#include "vms/spin_lock.h"

namespace vms {

struct Slab {
    static constexpr u64 capacity = page_size / sizeof(Node) - 1;

    Slab* next = nullptr;
    Tracked<u64, Field::slab_nodes> node_count;
    std::array<Node, capacity> nodes;
};

static_assert(sizeof(Slab) == page_size);

class NodePool {
public:
    NodePool(PhysicalMemory& memory, u64 bucket)
        : memory_(memory), bucket_(bucket), lock_({platform::WaitKind::node_pool, bucket}) {}

    void add_slab(PhysAddr zeroed_frame);

    // Makes sure that take() can be called `count` times without touching the reserve.
    Result<> stock(u64 count);
    bool has_stock(u64 count) const { return spare_count_ >= count + reserve; }

    // The same, but it falls back on the reserve when frames have run out. It always leaves the
    // one node that returning a range needs; erasing the range's VMA then gives one back.
    Result<> stock_for_unmap(u64 count);

    Node& take(NodeKind kind, Range range);
    void give(Node& unlinked);

    // Whether `address` is that of a node in one of this pool's slabs.
    bool contains(VirtAddr address) const;

    u64 capacity() const { return slab_count_ * Slab::capacity; }
    const Slab* first_slab() const { return slabs_; }

private:
    static constexpr u64 reserve = 16;

    void push_spare_locked(Node& node);

    PhysicalMemory& memory_;
    u64 bucket_;
    SpinLock lock_;  // the bucket's trees have different locks, so their common pool needs its own
    std::atomic<u64> spare_count_ = 0;
    std::atomic<u64> slab_count_ = 0;
    Node* spares_ = nullptr;
    std::atomic<Slab*> slabs_ = nullptr;
};

}  // namespace vms
