#include "agent/inspect/structures.h"

namespace agent {
namespace {

using platform::is_ram;

template <typename T>
bool is_in_linear_map(const T* object, u64 alignment) {
    const PhysAddr address = platform::physical(object);
    return address.value % alignment == 0 && is_ram(address);
}

// Brent's cycle test: remember an element at each power of two, and stop on meeting it again.
template <typename T>
const T* for_each_frame_in_list(const T* first, FunctionRef<void(const T&)> visit) {
    const T* remembered = nullptr;
    u64 seen = 0;
    for (const T* element = first; element != nullptr; element = element->next) {
        if (element == remembered || !is_in_linear_map(element, page_size)) return element;
        visit(*element);
        if (std::has_single_bit(++seen)) remembered = element;
    }
    return nullptr;
}

// `tables_left` ends a walk through tables that name each other many times over.
void walk(PhysAddr frame, vms::Level level, u64 base, u64& tables_left,
          FunctionRef<bool(const EntryInTable&)> visit) {
    if (!is_ram(frame) || tables_left == 0) return;
    tables_left--;
    const vms::Table& table = vms::table_at(frame);
    for (u64 index = 0; index < vms::entries_per_table; index++) {
        const vms::Entry entry = table[index].load();
        if (entry.is_empty()) continue;
        u64 address = base + index * vms::entry_span(level);
        if (!vms::is_canonical(VirtAddr(address))) address |= ~u64{0} << 48;
        const bool descend = visit({table[index], entry, VirtAddr(address), level});
        if (descend && !entry.is_page(level)) {
            walk(entry.frame(), level - 1, address, tables_left, visit);
        }
    }
}

}  // namespace

bool is_node(const vms::Node* node) { return is_in_linear_map(node, sizeof(vms::Node)); }

const vms::Slab* for_each_slab(const vms::Bucket& bucket,
                               FunctionRef<void(const vms::Slab&)> visit) {
    return for_each_frame_in_list(bucket.nodes.first_slab(), visit);
}

const vms::HeapSlab* for_each_heap_slab(const vms::Pools& heap,
                                        FunctionRef<void(const vms::HeapSlab&)> visit) {
    return for_each_frame_in_list(heap.pages().first_slab(), visit);
}

const vms::FreeList::Block* for_each_free_block(
    const vms::FreeList& list, FunctionRef<void(const vms::FreeList::Block&)> visit) {
    return for_each_frame_in_list(list.first(), visit);
}

bool is_heap_page(const vms::Pools& heap, VirtAddr address) {
    bool found = false;
    for_each_heap_slab(heap, [&](const vms::HeapSlab& slab) {
        for (const vms::HeapPage& page : slab.records) {
            found = found || page.start.get() == address.rounded_down(page_size);
        }
    });
    return found;
}

void for_each_lock(const vms::AddressSpace& space, FunctionRef<void(const vms::RwLock&)> visit) {
    for (const vms::Bucket& bucket : space.buckets) {
        for (const vms::RbTree* tree : trees_of(bucket)) visit(tree->lock());
    }
    visit(space.page_table.shared_tables_lock());
    visit(space.heap.lock());
    if (const vms::PooledFrames* pooled = space.memory.pooled()) visit(pooled->lock());
    for (const vms::RwLock* lock : apps::exhibits.locks) {
        if (lock != nullptr) visit(*lock);
    }
}

void for_each_lent_frame(const vms::PhysicalMemory& memory, FunctionRef<void(PhysAddr)> visit) {
    u64 first = 0;
    for (const auto& row : memory.lent.rows()) {
        for (u64 bits = row.load(); bits != 0; bits &= bits - 1) {
            visit(vms::Frame{first + std::countr_zero(bits)}.address());
        }
        first += vms::row_frames;
    }
}

void for_each_boot_range(const vms::AddressSpace& space,
                         FunctionRef<void(PhysRange, IsHole)> visit) {
    PhysAddr end_of_previous;
    for (const platform::MemoryRegion& region : platform::layout().ram) {
        const PhysRange gap{end_of_previous, region.range.start};
        if (!gap.empty()) visit(gap, IsHole::yes);
        if (region.use == platform::MemoryRegion::Use::kernel) visit(region.range, IsHole::no);
        end_of_previous = region.range.end;
    }
    visit(space.memory.metadata(), IsHole::no);
}

void for_each_entry(FunctionRef<bool(const EntryInTable&)> visit) {
    u64 tables_left = vms::PhysicalMemory::total_bytes() / page_size;
    walk(platform::layout().page_table_root, vms::root_level, 0, tables_left, visit);
}

}  // namespace agent
