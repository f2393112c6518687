// Below a page, a chunk from a pool. From a page upwards, a mapping of its own with no header.
#include "vms/calls/mapping.h"
#include "vms/calls/posix.h"
#include "vms/calls/unmap.h"
#include "vms/refusal.h"

namespace vms {
namespace {

// The VMA at `address`, and those that mprotect or madvise have split off it.
std::optional<Range> block_at_locked(const Bucket& bucket, VirtAddr address) {
    const Node* vma = bucket.vmas.find(address);
    if (vma == nullptr || vma->start.get() != address || !vma->flags.get().heap_block) {
        return std::nullopt;
    }
    Range block = vma->range();
    while ((vma = RbTree::next(*vma)) != nullptr && vma->start.get() == block.end &&
           vma->flags.get().heap_rest) {
        block.end = vma->end();
    }
    return block;
}

Result<> free_mapping(AddressSpace& space, VirtAddr address) {
    probe(Probe::heap_unmap, address);
    Bucket* bucket = space.first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr) return refuse(Refusal::not_allocated, address);

    const LockedBuckets locked = TRY(LockedBuckets::lock(space, *bucket));
    const std::optional<Range> block = block_at_locked(*bucket, address);
    if (!block) return refuse(Refusal::not_allocated, address);
    return unmap_locked(space, locked, *block);
}

Result<u64> size_of_mapping(AddressSpace& space, VirtAddr address) {
    Bucket* bucket = space.first_segment(Range::of(address, 1)).bucket;
    if (bucket == nullptr) return refuse(Refusal::not_allocated, address);

    const UnlessHeld<ReadGuard> guard(bucket->vmas.lock());
    const std::optional<Range> block = block_at_locked(*bucket, address);
    if (!block) return refuse(Refusal::not_allocated, address);
    return block->size();
}

Result<VirtAddr> map_block(AddressSpace& space, u64 size, u64 alignment) {
    if (size > platform::layout().mappable.size()) return fail(Error::enomem);

    probe(Probe::heap_map, size);
    const Attributes block{Protection::from_argument(linux_abi::prot_read | linux_abi::prot_write),
                           {.heap_block = 1}};
    return map_anywhere(space, round_up(size, alignment), block, Populate::no, alignment);
}

}  // namespace

Result<VirtAddr> malloc(AddressSpace& space, u64 size) {
    return size < page_size ? space.heap.allocate(size) : map_block(space, size, page_size);
}

Result<VirtAddr> aligned_alloc(AddressSpace& space, u64 alignment, u64 size) {
    if (!std::has_single_bit(alignment)) return fail(Error::einval);
    if (alignment > gib) return fail(Error::enomem);
    size = std::max(size, alignment);
    // Every power of two up to a page has a pool, whose chunks lie at multiples of their size.
    if (size < page_size) return space.heap.allocate(std::bit_ceil(size));
    return map_block(space, size, std::max(alignment, page_size));
}

Result<> free(AddressSpace& space, VirtAddr address) {
    if (address.value == 0) return {};
    return platform::ram_behind(address) ? space.heap.free(address) : free_mapping(space, address);
}

Result<u64> malloc_usable_size(AddressSpace& space, VirtAddr address) {
    if (address.value == 0) return 0;
    if (platform::ram_behind(address)) return space.heap.size_of(address);
    return size_of_mapping(space, address);
}

}  // namespace vms
