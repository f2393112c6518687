#include "vms/calls/fast_path.h"

#include "vms/bugs.h"
#include "vms/calls/placement.h"
#include "vms/calls/posix.h"
#include "vms/calls/release.h"

namespace vms::fast {
namespace {

// A core's own ranges all lie in the superblock area, and a page needs no aligning.
HOT_PATH Node* lowest_that_holds(const RbTree& free_ranges, u64 size) {
    if (!tuned(Tuning::gap_tree)) {
        Node* node = free_ranges.first();
        while (node != nullptr && node->size < size) [[unlikely]]
            node = RbTree::next(*node);
        return node;
    }
    Node* node = free_ranges.root();
    if (node == nullptr || node->largest < size) return nullptr;
    for (;;) {
        Node* left = node->left;
        const bool is_left = left != nullptr && left->largest >= size;
        if (!is_left && node->size >= size) return node;
        node = is_left ? left : node->right.get();
    }
}

HOT_PATH std::optional<Range> take_locked(Bucket& bucket, u64 size) {
    FreeRanges& free_ranges = bucket.free_ranges;
    if (!bucket.nodes.has_stock(2) || !free_ranges.lock().try_to_write()) [[unlikely]] {
        return std::nullopt;
    }
    std::optional<Range> taken;
    if (Node* node = lowest_that_holds(free_ranges.tree(), size)) [[likely]] {
        bucket.rover = node->start;
        taken = free_ranges.cut_top(*node, size);
    }
    free_ranges.lock().end_writing();
    return taken;
}

HOT_PATH std::optional<Range> try_to_map(Bucket& bucket, u64 size, Protection prot) {
    if (!bucket.vmas.lock().try_to_write()) [[unlikely]]
        return std::nullopt;
    const std::optional<Range> range = take_locked(bucket, size);
    if (range) [[likely]]
        bucket.vmas.insert(*range, {prot, {}});
    bucket.vmas.lock().end_writing();
    return range;
}

HOT_PATH bool try_to_unmap(AddressSpace& space, Bucket& bucket, Range range) {
    if (!bucket.vmas.lock().try_to_write()) [[unlikely]]
        return false;
    Node* vma = bucket.vmas.find(range.start);
    const bool is_usual = vma != nullptr && vma->start == range.start && vma->end() == range.end &&
                          !vma->flags.get().range_returned &&
                          !bucket.free_ranges.lock().is_held_by_caller();
    if (is_usual) [[likely]] {
        bucket.gate.close(range);
        space.discard_pages(range);
        return_range(space, bucket, range);
        bucket.vmas.erase(*vma);
        if (!bucket.emptied.empty()) release_emptied_locked(space.superblocks, bucket);
        bucket.gate.open();
    }
    bucket.vmas.lock().end_writing();
    return is_usual;
}

}  // namespace

HOT_ENTRY Result<VirtAddr> mmap(AddressSpace& space, VirtAddr address, u64 length, u64 prot,
                                u64 flags, u64 offset) {
    const bool is_usual = flags == (linux_abi::map_private | linux_abi::map_anonymous) &&
                          offset == 0 && length - 1 < Superblocks::largest &&
                          space.is_first_fit_in_buckets && space.hooks.place == nullptr;
    if (is_usual && !is_watched() && planted_bugs == 0) [[likely]] {
        const auto range = try_to_map(space.buckets[platform::current_core()],
                                      round_up(length, page_size), Protection::from_argument(prot));
        if (range) [[likely]]
            return range->start;
    }
    return vms::mmap(space, address, length, prot, flags, offset);
}

HOT_ENTRY Result<> munmap(AddressSpace& space, VirtAddr address, u64 length) {
    if (space.superblocks.area().contains(address) && !is_watched() && planted_bugs == 0)
        [[likely]] {
        const u8 owner = space.superblocks.byte_at(address);
        const Range range = Range::of(address, round_up(length, page_size));
        if (owner < max_cores && try_to_unmap(space, space.buckets[owner], range)) return {};
    }
    return vms::munmap(space, address, length);
}

HOT_PATH bool try_to_serve_fault(AddressSpace& space, VirtAddr address, Access access) {
    Bucket* bucket = space.first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr || !bucket->vmas.lock().try_to_read()) [[unlikely]]
        return false;
    const Node* vma = bucket->vmas.tree().find_nearby(address);
    const bool is_served = vma != nullptr && vma->attributes().needs_only_a_frame(access) &&
                           space.page_table.try_to_back(address.rounded_down(page_size), vma->prot);
    bucket->vmas.lock().end_reading();
    return is_served;
}

}  // namespace vms::fast
