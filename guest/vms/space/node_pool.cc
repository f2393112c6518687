#include "vms/space/node_pool.h"

namespace vms {

void NodePool::add_slab(PhysAddr zeroed_frame) {
    probe(Probe::slab_add, zeroed_frame);
    Slab* slab = platform::linear<Slab>(zeroed_frame);
    slab->node_count = Slab::capacity;
    lock();
    slab->next = slabs_;
    slabs_ = slab;
    for (u64 i = Slab::capacity; i-- > 0;) push_spare_locked(slab->nodes[i]);
    unlock();
}

Result<> NodePool::stock(u64 count) {
    while (spare_count_ < count + reserve) add_slab(TRY(memory_.allocate_zeroed_frame()));
    return {};
}

Result<> NodePool::stock_for_unmap(u64 count) {
    if (count == 0 || stock(count) || spare_count_ > count) return {};
    return fail(Error::enomem);
}

Node& NodePool::take(NodeKind kind, Range range) {
    lock();
    Node* node = spares_;
    verify(node != nullptr, "a node was taken but not stocked, in bucket", bucket_);
    spares_ = node->next_spare;
    spare_count_--;
    unlock();

    node->kind = kind;
    node->set_range(range);
    return *node;
}

void NodePool::give(Node& unlinked) {
    unlinked.kind = NodeKind::spare;
    unlinked.set_range({});
    unlinked.set_attributes({});
    lock();
    push_spare_locked(unlinked);
    unlock();
}

void NodePool::push_spare_locked(Node& node) {
    node.next_spare = spares_;
    spares_ = &node;
    spare_count_++;
}

void NodePool::lock() {
    while (locked_.exchange(true)) {
        platform::wait_until({platform::WaitKind::node_pool, bucket_}, [this] { return !locked_; });
    }
}

void NodePool::unlock() {
    locked_ = false;
    platform::wake_waiters();
}

}  // namespace vms
