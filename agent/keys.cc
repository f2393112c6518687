#include "agent/keys.h"

#include "agent/core.h"
#include "apps/common/exhibits.h"

namespace agent {
namespace {

template <typename T>
u64 offset_from(const T& object, const void* location) {
    return Word(location).bits - Word(&object).bits;
}

// Which element of `array` contains `location`.
template <typename Array>
u64 index_in(const Array& array, const void* location) {
    return offset_from(array[0], location) / sizeof(array[0]);
}

template <typename T>
bool lies_in(const T& object, const void* location) {
    return offset_from(object, location) < sizeof(object);
}

u64 tree_or_lock_key(const vms::AddressSpace& space, const void* location) {
    for (const vms::RwLock* lock : apps::exhibits.locks) {
        if (lock != nullptr && lies_in(*lock, location)) return lock->key();
    }
    if (lies_in(space.page_table, location)) return vms::lock_keys::shared_tables;
    if (lies_in(space.heap, location)) return vms::lock_keys::heap;
    if (lies_in(space.memory, location)) return vms::lock_keys::frame_list;
    const vms::Bucket& bucket = space.buckets[index_in(space.buckets, location)];
    if (lies_in(bucket.vmas, location)) return bucket.vmas.tree().lock().key();
    if (lies_in(bucket.taken, location)) return bucket.taken.tree().lock().key();
    return bucket.free_ranges.tree().lock().key();
}

u64 heap_page_key(const void* location) {
    const auto* slab =
        platform::linear<vms::HeapSlab>(platform::physical(location).rounded_down(page_size));
    return Word(&slab->records[index_in(slab->records, location)]).bits;
}

u64 child_key(const vms::Lower& lower, const void* location) {
    const u64 tree = index_in(lower.trees(), location);
    return tree * vms::tree_children + index_in(lower.trees()[tree].children, location);
}

u64 reservation_key(const vms::Trees& trees, const void* location) {
    const u64 core = index_in(trees.locals(), location);
    return core * vms::tree_kinds + index_in(trees.locals()[core].reservations, location);
}

}  // namespace

std::optional<u64> key_of(const vms::AddressSpace& space, Field field, const void* location) {
    const vms::LLFree* llfree = space.memory.llfree();
    switch (field) {
        case Field::superblock_owner:
            return index_in(space.superblocks.owners(), location);
        case Field::tree_root:
        case Field::tree_count:
        case Field::lock_state:
        case Field::lock_reader_cores:
        case Field::lock_by_hand:
            return tree_or_lock_key(space, location);
        case Field::node_kind:
        case Field::node_start:
        case Field::node_size:
        case Field::node_prot:
        case Field::node_flags:
        case Field::node_parent:
        case Field::node_left:
        case Field::node_right:
        case Field::node_colour:
        case Field::node_largest:
            return round_down(Word(location).bits, sizeof(vms::Node));
        case Field::slab_nodes:
        case Field::free_block_size:
            return platform::physical(location).rounded_down(page_size).value;
        case Field::pte_value:
            return platform::physical(location).value;
        case Field::shootdown_start:
        case Field::shootdown_size:
        case Field::shootdown_pending:
            return index_in(space.shootdowns.requests(), location);
        case Field::frame_tree_word:
            return index_in(llfree->trees().words(), location);
        case Field::frame_child_word:
            return child_key(llfree->lower(), location);
        case Field::frame_row_bits:
            return index_in(space.memory.used_rows(), location);
        case Field::lent_row_bits:
            return index_in(space.memory.lent.rows(), location);
        case Field::page_pool_count:
            return index_in(space.memory.pooled()->pools(), location);
        case Field::heap_pool_pages:
        case Field::heap_pool_chunks_used:
            return index_in(space.heap.pools(), location);
        case Field::heap_page_start:
        case Field::heap_page_chunk_size:
        case Field::heap_page_used_0:
        case Field::heap_page_used_1:
        case Field::heap_page_used_2:
        case Field::heap_page_used_3:
            return heap_page_key(location);
        case Field::reservation_word:
            return reservation_key(llfree->trees(), location);
        case Field::free_history_word:
            return index_in(llfree->trees().locals(), location);
        case Field::core_state:
        case Field::core_waits_for:
        case Field::core_wait_key:
            return index_in(all_cores, location);
        default:
            return apps::exhibits.key_of(location);
    }
}

}  // namespace agent
