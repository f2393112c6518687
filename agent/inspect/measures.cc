#include "agent/inspect/measures.h"

#include "agent/inspect/check.h"

namespace agent {
namespace {

void for_each_range(const vms::RbTree& tree, FunctionRef<void(Range)> visit) {
    for (const vms::Node* node = tree.first(); node != nullptr; node = vms::RbTree::next(*node)) {
        visit(node->range());
    }
}

void count_hole(Range hole, Measures& measures) {
    if (hole.empty()) return;
    measures[Measure::holes]++;
    measures[Measure::hole_bytes] += hole.size();
    measures[Measure::largest_gap] = std::max(measures[Measure::largest_gap], hole.size());
}

// The baseline's. What lies above the last VMA or taken range is no hole.
void count_gaps(const vms::Bucket& bucket, Measures& measures) {
    const Range area = platform::layout().superblock_area;
    const vms::Node* vma = bucket.vmas.tree().first();
    const vms::Node* taken = bucket.taken.tree().first();
    VirtAddr covered = area.start;
    while (vma != nullptr || taken != nullptr) {
        const bool is_vma = taken == nullptr || (vma != nullptr && vma->start.get() < taken->start);
        const vms::Node*& lowest = is_vma ? vma : taken;
        if (area.overlaps(lowest->range())) {
            count_hole({covered, lowest->start}, measures);
            covered = std::max(covered, lowest->end());
        }
        lowest = vms::RbTree::next(*lowest);
    }
}

void measure_addresses(const vms::AddressSpace& space, Measures& measures) {
    for (const vms::Superblocks::Owner& owner : space.superblocks.owners()) {
        if (owner.load() < max_cores) measures[Measure::superblocks]++;
    }
    measures[Measure::claimed_bytes] = measures[Measure::superblocks] * space.superblocks.size();

    const Range overflow = space.overflow_zone();
    for (const vms::Bucket& bucket : space.buckets) {
        for_each_range(bucket.vmas.tree(), [&](Range vma) {
            measures[Measure::vmas]++;
            measures[Measure::mapped_bytes] += vma.size();
            if (overflow.covers(vma)) measures[Measure::overflow_bytes] += vma.size();
        });
        if (bucket.id != vms::outside_bucket) {
            for_each_range(bucket.free_ranges.tree(),
                           [&](Range hole) { count_hole(hole, measures); });
        } else if (space.design == Design::global) {
            count_gaps(bucket, measures);
        }
    }
}

u64 count_page_tables(const vms::AddressSpace& space) {
    u64 tables = 0;
    for_each_entry([&](const EntryInTable& found) {
        if (found.entry.is_page(found.level) ||
            !space.manages(Range::of(found.address, vms::entry_span(found.level)))) {
            return false;
        }
        tables++;
        return found.level > vms::huge_level;
    });
    return tables;
}

u64 count_free_huge_frames(const vms::PhysicalMemory& memory) {
    const vms::LLFree* llfree = memory.llfree();
    u64 count = 0;
    for (u64 child = 0; child < vms::PhysicalMemory::frame_count() / vms::child_frames; child++) {
        const auto rows = memory.used_rows().subspan(child * vms::child_rows, vms::child_rows);
        const bool is_used_whole = llfree != nullptr && llfree->lower().child(child).load().huge;
        if (!is_used_whole &&
            std::ranges::all_of(rows, [](auto& row) { return row.load() == 0; })) {
            count++;
        }
    }
    return count;
}

}  // namespace

std::optional<Measures> measure_state(const vms::AddressSpace& space) {
    if (!check_trees(space, [](Violation, u64, u64) {})) return std::nullopt;
    Measures measures;
    measure_addresses(space, measures);
    measures[Measure::page_table_bytes] = count_page_tables(space) * page_size;
    measures[Measure::free_bytes] = space.memory.free_bytes();
    measures[Measure::free_huge_frames] = count_free_huge_frames(space.memory);
    return measures;
}

}  // namespace agent
