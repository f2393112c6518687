#include "vms/api/checks.h"

#include "vms/calls/placement.h"

namespace vms::api {

Result<Range> checked_range(VirtAddr address, u64 size) {
    const u64 rounded = round_up(size, page_size);
    if (rounded == 0 || !fixed_range(address, rounded)) return refuse(Refusal::bad_range, address);
    return Range::of(address, rounded);
}

Result<Bucket*> bucket_of(AddressSpace& space, Range range) {
    if (space.design == Design::superblocks) probe(Probe::owner_find, range.start);
    const Segment segment = space.first_segment(range);
    if (segment.bucket == nullptr) return refuse(Refusal::no_bucket, range.start);
    if (segment.range.end != range.end) return refuse(Refusal::spans_buckets, segment.range.end);
    return segment.bucket;
}

Result<> require_held(const RwLock& lock) {
    probe(Probe::lock_check, lock.key());
    if (!lock.is_held_by_caller()) return refuse(Refusal::lock_missing, lock.key());
    return {};
}

Result<> require_written(const RwLock& lock) {
    probe(Probe::lock_check, lock.key());
    if (!lock.is_written_by_caller()) return refuse(Refusal::write_lock_missing, lock.key());
    return {};
}

Result<> require_not_held(const RwLock& lock) {
    if (lock.is_held_by_caller()) return refuse(Refusal::own_lock, lock.key());
    return {};
}

u64 handle_of(const RwLock& lock) { return linux_abi::lock_handle_base + lock.key(); }

Result<RwLock*> lock_with_handle(AddressSpace& space, u64 handle) {
    const u64 key = handle - linux_abi::lock_handle_base;
    if (key == lock_keys::shared_tables) return &space.page_table.shared_tables_lock();
    const u64 id = key / 2;
    if (id != outside_bucket && (id >= platform::core_count() || space.design == Design::global)) {
        return refuse(Refusal::not_a_lock, handle);
    }
    return key % 2 == 0 ? &space.buckets[id].vmas.lock() : &space.buckets[id].free_ranges.lock();
}

Result<Node*> vma_with_handle(AddressSpace& space, u64 handle) {
    const auto has_it = [&](const Bucket& bucket) {
        return bucket.nodes.contains(VirtAddr(handle));
    };
    if (std::ranges::any_of(space.buckets, has_it)) {
        auto* node = reinterpret_cast<Node*>(handle);
        if (node->kind == NodeKind::vma || node->kind == NodeKind::loose) return node;
    }
    return refuse(Refusal::not_a_vma, handle);
}

}  // namespace vms::api
