#include "agent/inspect/structures.h"

namespace agent {
namespace {

template <typename T>
bool is_in_linear_map(const T* object, u64 alignment) {
    const PhysAddr address = platform::physical(object);
    return address.value % alignment == 0 && is_ram(address);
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
        if (descend && level > vms::leaf_level && !entry.is_huge()) {
            walk(entry.frame(), level - 1, address, tables_left, visit);
        }
    }
}

}  // namespace

bool is_ram(PhysAddr address) {
    return std::ranges::any_of(platform::layout().ram, [&](const platform::MemoryRegion& region) {
        return region.range.contains(address);
    });
}

bool is_node(const vms::Node* node) { return is_in_linear_map(node, sizeof(vms::Node)); }

const vms::Slab* for_each_slab(const vms::Bucket& bucket,
                               FunctionRef<void(const vms::Slab&)> visit) {
    // Brent's cycle test: remember a slab at each power of two, and stop on meeting it again.
    const vms::Slab* remembered = nullptr;
    u64 seen = 0;
    for (const vms::Slab* slab = bucket.nodes.first_slab(); slab != nullptr; slab = slab->next) {
        if (slab == remembered || !is_in_linear_map(slab, page_size)) return slab;
        visit(*slab);
        if (std::has_single_bit(++seen)) remembered = slab;
    }
    return nullptr;
}

void for_each_lock(const vms::AddressSpace& space, FunctionRef<void(const vms::RwLock&)> visit) {
    for (const vms::Bucket& bucket : space.buckets) {
        visit(bucket.vmas.tree().lock());
        visit(bucket.free_ranges.tree().lock());
    }
    visit(space.page_table.shared_tables_lock());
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
