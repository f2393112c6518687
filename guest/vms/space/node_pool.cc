#include "vms/space/node_pool.h"

namespace vms {

RARE_PATH void NodePool::add_slab(PhysAddr zeroed_frame) {
    probe(Probe::slab_add, zeroed_frame);
    Slab* slab = platform::linear<Slab>(zeroed_frame);
    slab->node_count = Slab::capacity;
    const SpinGuard guard(lock_);
    slab->next = slabs_;
    slabs_ = slab;
    slab_count_++;
    for (u64 i = Slab::capacity; i-- > 0;) push_spare_locked(slab->nodes[i]);
}

Result<> NodePool::stock(u64 count) {
    while (!has_stock(count)) [[unlikely]]
        add_slab(TRY(memory_.allocate_zeroed()));
    return {};
}

Result<> NodePool::stock_for_unmap(u64 count) {
    if (count == 0 || stock(count) || spare_count_ > count) return {};
    return fail(Error::enomem);
}

HOT_PATH Node& NodePool::take(NodeKind kind, Range range) {
    const SpinGuard guard(lock_);
    Node* node = spares_;
    verify(node != nullptr, "a node was taken but not stocked, in bucket", bucket_);
    spares_ = node->next_spare;
    spare_count_.store(spare_count_ - 1, std::memory_order_relaxed);
    node->kind = kind;
    node->set_range(range);
    return *node;
}

HOT_PATH void NodePool::give(Node& unlinked) {
    unlinked.kind = NodeKind::spare;
    unlinked.set_range({});
    unlinked.set_attributes({});
    const SpinGuard guard(lock_);
    push_spare_locked(unlinked);
}

bool NodePool::contains(VirtAddr address) const {
    if (!address.is_aligned_to(sizeof(Node)) || address.is_page_aligned()) return false;
    for (const Slab* slab = slabs_; slab != nullptr; slab = slab->next) {
        if (Word(slab).bits == address.rounded_down(page_size).value) return true;
    }
    return false;
}

void NodePool::push_spare_locked(Node& node) {
    node.next_spare = spares_;
    spares_ = &node;
    spare_count_.store(spare_count_ + 1, std::memory_order_relaxed);
}

}  // namespace vms
