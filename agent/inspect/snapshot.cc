#include "agent/inspect/snapshot.h"

namespace agent {
namespace {

void visit_geometry(const vms::AddressSpace& space, FieldVisitor visit) {
    visit(Field::geometry_cores, 0, platform::core_count());
    visit(Field::geometry_ram_bytes, 0, vms::PhysicalMemory::total_bytes());
    visit(Field::geometry_linear_base, 0, platform::layout().linear_base);
    visit(Field::geometry_page_table_root, 0, platform::layout().page_table_root);
    visit(Field::geometry_superblock_base, 0, space.superblocks.area().start);
    visit(Field::geometry_superblock_size, 0, space.superblocks.size());
    visit(Field::geometry_superblock_count, 0, space.superblocks.owners().size());
    visit(Field::geometry_outside_bucket, 0, vms::outside_bucket);
    visit(Field::geometry_frame_count, 0, space.memory.llfree().frame_count());
    visit(Field::geometry_tree_frames, 0, vms::tree_frames);
    visit(Field::geometry_child_frames, 0, vms::child_frames);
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
}

// Nodes are read from their slabs, not through the trees, so one that is not linked yet shows too.
void visit_bucket(const vms::Bucket& bucket, FieldVisitor visit) {
    for (const vms::RbTree* tree : {&bucket.vmas.tree(), &bucket.free_ranges.tree()}) {
        visit(Field::tree_root, tree->lock().key(), tree->root());
        visit(Field::tree_count, tree->lock().key(), tree->count());
    }
    for_each_slab(bucket, [&](const vms::Slab& slab) {
        visit(Field::slab_nodes, platform::physical(&slab).value, slab.node_count.get());
        for (const vms::Node& node : slab.nodes) visit_node(node, visit);
    });
}

void visit_paging(const vms::AddressSpace& space, FieldVisitor visit) {
    for_each_entry([&](const EntryInTable& found) {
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

void visit_frames(const vms::LLFree& llfree, FieldVisitor visit) {
    visit_array(Field::frame_tree_word, 0, llfree.trees().words(), visit);
    visit_array(Field::frame_row_bits, 0, llfree.lower().bits().rows(), visit);
    for (u64 tree = 0; tree < llfree.trees().count(); tree++) {
        visit_array(Field::frame_child_word, tree * vms::tree_children,
                    llfree.lower().trees()[tree].children, visit);
    }
    u64 core = 0;
    for (const vms::Trees::Local& local : llfree.trees().locals()) {
        visit_array(Field::reservation_word, core * vms::tree_kinds, local.reservations, visit);
        visit(Field::free_history_word, core++, local.history.load());
    }
}

}  // namespace

void snapshot(const vms::AddressSpace& space, FieldVisitor visit) {
    const auto unless_zero = [&](Field field, u64 key, Word value) {
        if (value.bits != 0) visit(field, key, value);
    };
    visit_geometry(space, unless_zero);
    u64 index = 0;
    for (const vms::Superblocks::Owner& owner : space.superblocks.owners()) {
        const u8 byte = owner.load();
        if (byte != vms::Superblocks::free) visit(Field::superblock_owner, index, byte);
        index++;
    }
    for (const vms::Bucket& bucket : space.buckets) visit_bucket(bucket, unless_zero);
    for_each_lock(space, [&](const vms::RwLock& lock) {
        unless_zero(Field::lock_state, lock.key(), lock.state());
        unless_zero(Field::lock_reader_cores, lock.key(), lock.reader_cores());
    });
    visit_paging(space, unless_zero);
    visit_frames(space.memory.llfree(), unless_zero);
}

}  // namespace agent
