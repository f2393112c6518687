#include "agent/inspect/snapshot.h"

namespace agent {
namespace {

void visit_geometry(const vms::AddressSpace& space, FieldVisitor visit) {
    visit(Field::geometry_cores, 0, platform::core_count());
    visit(Field::geometry_design, 0, space.design);
    visit(Field::geometry_fit, 0, space.fit);
    visit(Field::geometry_tunings, 0, vms::chosen_tunings);
    visit(Field::geometry_host, 0, platform::layout().host);
    visit(Field::geometry_ram_bytes, 0, vms::PhysicalMemory::total_bytes());
    visit(Field::geometry_linear_base, 0, platform::layout().linear_base);
    visit(Field::geometry_page_table_root, 0, platform::layout().page_table_root);
    visit(Field::geometry_superblock_base, 0, platform::layout().superblock_area.start);
    visit(Field::geometry_superblock_size, 0, space.superblocks.size());
    visit(Field::geometry_superblock_count, 0, space.superblocks.owners().size());
    visit(Field::geometry_outside_bucket, 0, vms::outside_bucket);
    visit(Field::geometry_frame_count, 0, vms::PhysicalMemory::frame_count());
    visit(Field::geometry_tree_frames, 0, vms::tree_frames);
    visit(Field::geometry_child_frames, 0, vms::child_frames);
    if (space.memory.pooled() != nullptr) {
        visit(Field::geometry_page_pool_capacity, 0, vms::PooledFrames::pool_capacity);
    }
    for_each_boot_range(space, [&](PhysRange range, IsHole is_hole) {
        visit(Field::boot_range_size, range.start.value, range.size());
        visit(Field::boot_range_hole, range.start.value, is_hole);
    });
}

void visit_node(const vms::Node& node, FieldVisitor visit) {
    const u64 key = Word(&node).bits;
    visit(Field::node_kind, key, node.kind.get());
    visit(Field::node_start, key, node.start.get());
    visit(Field::node_size, key, node.size.get());
    visit(Field::node_prot, key, node.prot.get());
    visit(Field::node_flags, key, node.flags.get());
    visit(Field::node_parent, key, node.parent.get());
    visit(Field::node_left, key, node.left.get());
    visit(Field::node_right, key, node.right.get());
    visit(Field::node_colour, key, node.colour.get());
    visit(Field::node_largest, key, node.largest.get());
}

// Nodes are read from their slabs, not through the trees, so one that is not linked yet shows too.
void visit_bucket(const vms::Bucket& bucket, FieldVisitor visit) {
    for (const vms::RbTree* tree : trees_of(bucket)) {
        visit(Field::tree_root, tree->lock().key(), tree->root());
    }
    for_each_slab(bucket, [&](const vms::Slab& slab) {
        visit(Field::slab_nodes, platform::physical(&slab).value, slab.node_count.get());
        for (const vms::Node& node : slab.nodes) visit_node(node, visit);
    });
}

// Such as OSv's, which change without a report.
bool leads_to_foreign_tables(const vms::AddressSpace& space, const EntryInTable& found) {
    return found.level == vms::root_level && !platform::is_ram(found.entry.frame()) &&
           !space.manages(Range::of(found.address, vms::entry_span(found.level)));
}

void visit_paging(const vms::AddressSpace& space, FieldVisitor visit) {
    for_each_entry([&](const EntryInTable& found) {
        if (leads_to_foreign_tables(space, found)) return false;
        const u64 key = platform::physical(&found.slot).value;
        visit(Field::pte_value, key, found.entry.bits & ~vms::Entry::set_by_mmu);
        visit(Field::pte_marks, key, found.entry.bits & vms::Entry::set_by_mmu);
        return true;
    });
    u64 core = 0;
    for (const vms::Shootdowns::Request& request : space.shootdowns.requests()) {
        visit(Field::shootdown_start, core, request.start.get());
        visit(Field::shootdown_size, core, request.size.get());
        visit(Field::shootdown_pending, core++, request.pending.load());
    }
}

template <typename Words>
void visit_array(Field field, u64 first_key, const Words& words, FieldVisitor visit) {
    for (const auto& word : words) visit(field, first_key++, word.load());
}

void visit_frame_counters(const vms::PhysicalMemory& memory, FieldVisitor visit) {
    u64 key = 0;
    if (const vms::PooledFrames* pooled = memory.pooled()) {
        for (const auto& pool : pooled->pools())
            visit(Field::page_pool_count, key++, pool.count.load());
        return;
    }
    const vms::Trees& trees = memory.llfree()->trees();
    visit_array(Field::frame_tree_word, 0, trees.words(), visit);
    for (const vms::Trees::Local& local : trees.locals()) {
        visit_array(Field::reservation_word, key * vms::tree_kinds, local.reservations, visit);
        visit(Field::free_history_word, key++, local.history.load());
    }
}

void visit_frames(const vms::PhysicalMemory& memory, FieldVisitor visit) {
    visit_array(Field::frame_row_bits, 0, memory.used_rows(), visit);
    visit_array(Field::lent_row_bits, 0, memory.lent.rows(), visit);
    if (const vms::PooledFrames* pooled = memory.pooled()) {
        for_each_free_block(pooled->list(), [&](const vms::FreeList::Block& block) {
            visit(Field::free_block_size, platform::physical(&block).value, block.size.get());
        });
        return;
    }
    u64 tree = 0;
    for (const vms::Lower::TreeChildren& each : memory.llfree()->lower().trees()) {
        visit_array(Field::frame_child_word, tree++ * vms::tree_children, each.children, visit);
    }
}

void visit_heap(const vms::Pools& heap, FieldVisitor visit) {
    for (u64 key = 0; key < heap.pools().size(); key++) {
        visit(Field::heap_pool_chunk_size, key, vms::chunk_sizes[key]);
        visit(Field::heap_pool_pages, key, heap.pools()[key].pages.get());
        visit(Field::heap_pool_chunks_used, key, heap.pools()[key].chunks_used.get());
    }
    for_each_heap_slab(heap, [&](const vms::HeapSlab& slab) {
        visit(Field::slab_nodes, platform::physical(&slab).value, slab.record_count.get());
        for (const vms::HeapPage& page : slab.records) {
            const u64 key = Word(&page).bits;
            visit(Field::heap_page_start, key, page.start.get());
            visit(Field::heap_page_chunk_size, key, page.chunk_size.get());
            for (u64 word = 0; word < vms::HeapPage::words; word++) {
                visit(page.used.field_of(word), key, page.used[word]);
            }
        }
    });
}

auto unless_zero(FieldVisitor visit) {
    return [visit](Field field, u64 key, Word value) {
        if (value.bits != 0) visit(field, key, value);
    };
}

void visit_words(PhysRange frames, FieldVisitor visit) {
    if (!platform::is_ram(frames.start) || !platform::is_ram(frames.end - 1)) return;
    const u64* word = platform::linear<u64>(frames.start);
    for (u64 at = frames.start.value; at < frames.end.value; at += sizeof(u64), word++) {
        if (*word != 0) visit(Field::word_value, at, *word);
    }
}

bool is_all_records(PhysAddr frame) {
    const u8* first = platform::linear<u8>(frame);
    return std::ranges::any_of(apps::exhibits.list, [&](const apps::Exhibit& exhibit) {
        return exhibit.occupied == nullptr && exhibit.first <= first &&
               first + page_size <= exhibit.first + exhibit.count * exhibit.stride;
    });
}

}  // namespace

void summary(const vms::AddressSpace& space, FieldVisitor visit) {
    const auto visit_set = unless_zero(visit);
    u64 index = 0;
    for (const vms::Superblocks::Owner& owner : space.superblocks.owners()) {
        const u8 byte = owner.load();
        if (byte != vms::Superblocks::free) visit(Field::superblock_owner, index, byte);
        index++;
    }
    for (const vms::Bucket& bucket : space.buckets) {
        for (const vms::RbTree* tree : trees_of(bucket)) {
            visit_set(Field::tree_count, tree->lock().key(), tree->count());
        }
    }
    for_each_lock(space, [&](const vms::RwLock& lock) {
        visit_set(Field::lock_state, lock.key(), lock.state());
        visit_set(Field::lock_reader_cores, lock.key(), lock.reader_cores());
        visit_set(Field::lock_by_hand, lock.key(), lock.held_by_hand());
    });
    visit_frame_counters(space.memory, visit_set);
}

void snapshot(const vms::AddressSpace& space, FieldVisitor visit) {
    const auto visit_set = unless_zero(visit);
    visit_geometry(space, visit_set);
    summary(space, visit);
    for (const vms::Bucket& bucket : space.buckets) visit_bucket(bucket, visit_set);
    visit_paging(space, visit_set);
    visit_frames(space.memory, visit_set);
    visit_heap(space.heap, visit_set);
    for (const apps::Exhibit& exhibit : apps::exhibits.list) {
        exhibit.for_each_word(
            [&](Field field, const void*, u64 key, u64 value) { visit(field, key, value); });
    }
}

void data_words(const vms::AddressSpace& space, FieldVisitor visit) {
    for_each_entry([&](const EntryInTable& found) {
        const u64 span = vms::entry_span(found.level);
        if (!space.manages(Range::of(found.address, span))) return false;
        if (found.entry.is_page(found.level) && found.entry.names_frame()) {
            visit_words(PhysRange::of(found.entry.frame(), span), visit);
        }
        return true;
    });
    for_each_heap_slab(space.heap, [&](const vms::HeapSlab& slab) {
        for (const vms::HeapPage& page : slab.records) {
            const std::optional<PhysAddr> frame = platform::ram_behind(page.start);
            if (frame) visit_words(PhysRange::of(*frame, page_size), visit);
        }
    });
    for_each_lent_frame(space.memory, [&](PhysAddr frame) {
        if (!is_all_records(frame)) visit_words(PhysRange::of(frame, page_size), visit);
    });
}

}  // namespace agent
