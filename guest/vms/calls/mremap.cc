#include "vms/calls/placement.h"
#include "vms/calls/posix.h"
#include "vms/calls/unmap.h"

namespace vms {
namespace {

using namespace linux_abi;

// The pages that are being remapped.
struct Source {
    Range range;
    Attributes attributes;
    Bucket* last_bucket = nullptr;
    Node* last_vma = nullptr;
};

// Linux merges equal neighbours and we never do, so here they count as one mapping.
Result<Source> find_source_locked(const LockedBuckets& buckets, Range range) {
    Source source{.range = {range.start, range.start}, .attributes = {}};
    TRY(buckets.for_each_vma(range, [&](Bucket& bucket, Node& vma) -> Result<> {
        const bool differs =
            source.last_vma != nullptr && !vma.attributes().merges_with(source.attributes);
        if (vma.start.get() > source.range.end || differs) return fail(Error::efault);
        const Attributes first = source.last_vma != nullptr ? source.attributes : vma.attributes();
        source = {{range.start, std::min(vma.end(), range.end)}, first, &bucket, &vma};
        return {};
    }));
    if (source.last_vma == nullptr || source.range.end < range.end) return fail(Error::efault);
    return source;
}

// For MAP_LOCKED. As on Linux, running out of frames does not undo the call: pages fault later.
void populate_if_pinned(AddressSpace& space, Range added, Attributes attributes) {
    if (attributes.flags.locked && !added.empty()) {
        std::ignore = space.populate(added, added, attributes);
    }
}

bool grow_in_place_locked(AddressSpace& space, const LockedBuckets& buckets, const Source& source,
                          u64 new_size) {
    Bucket& bucket = *source.last_bucket;
    const Range added{source.range.end, source.range.start + new_size};
    if (added.end > platform::layout().mappable.end) return false;
    do {
        if (is_in_use_locked(bucket, added) || !bucket.nodes.stock(nodes_to_place)) return false;
        // With the mapping's own last page included, only its bucket can be the answer.
        if (!bucket_for_fixed(space, {added.start - page_size, added.end})) return false;
    } while (!take_fixed_locked(space, buckets, bucket, added, Replaces::nothing));

    Node& vma = *source.last_vma;
    probe(Probe::vma_grow, added.start, added.size(), &vma);
    vma.size = vma.size + added.size();
    populate_if_pinned(space, added, source.attributes);
    return true;
}

// `target` is taken, and `old` is isolated, so only the new page tables can still fail.
Result<VirtAddr> move_locked(AddressSpace& space, const LockedBuckets& buckets, Range old,
                             const Source& source, Segment target, u64 flags) {
    if (!space.page_table.move(source.range, target.range.start)) {
        abandon_locked(space, *target.bucket, target.range);
        return fail(Error::enomem);
    }
    target.bucket->vmas.insert(target.range, source.attributes);
    if (has(flags, mremap_dontunmap)) {
        space.discard_pages(old);
    } else {
        TRY(unmap_locked(space, buckets, old));
    }
    populate_if_pinned(space, {target.range.start + source.range.size(), target.range.end},
                       source.attributes);
    return target.range.start;
}

Result<> prepare_move_locked(const LockedBuckets& buckets, Range old, Bucket& target, u64 flags) {
    // Stocking first keeps an ordinary call from using up the reserve that munmap relies on.
    TRY(buckets.for_each_segment(old, [](Bucket& bucket, Range) { return bucket.nodes.stock(2); }));
    if (!has(flags, mremap_dontunmap)) TRY(isolate_locked(buckets, old));
    return target.nodes.stock(nodes_to_place);
}

Result<VirtAddr> shrink(AddressSpace& space, VirtAddr address, u64 old_size, u64 new_size) {
    const Range old{address, address + std::min(old_size, ~address.value)};
    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, old, FreeLocks::needed));
    TRY(find_source_locked(buckets, Range::of(address, page_size)));
    if (new_size < old_size) {
        const Range tail = TRY(range_to_unmap(address + new_size, old_size - new_size));
        TRY(buckets.check_cuts(tail));
        TRY(unmap_locked(space, buckets, tail));
    }
    return address;
}

Result<VirtAddr> grow_or_move(AddressSpace& space, Range old, u64 new_size, u64 flags) {
    Bucket& own = space.own_bucket();
    const Bucket* also = has(flags, mremap_maymove) ? &own : nullptr;
    LockedBuckets buckets = TRY(LockedBuckets::lock(space, old, FreeLocks::needed, also));
    const Source source = TRY(find_source_locked(buckets, old));
    if (source.attributes.flags.hugetlb) return fail(Error::einval);
    if (!has(flags, mremap_dontunmap) && grow_in_place_locked(space, buckets, source, new_size)) {
        return old.start;
    }
    if (!has(flags, mremap_maymove)) return fail(Error::enomem);

    TRY(prepare_move_locked(buckets, old, own, flags));
    const Segment target = TRY(take_anywhere_locked(space, buckets, own, new_size));
    return move_locked(space, buckets, old, source, target, flags);
}

bool suits_hugetlb(Range old, Range target, u64 flags) {
    return target.start.is_aligned_to(huge_page_size) && target.end.is_aligned_to(huge_page_size) &&
           target.size() <= old.size() && !has(flags, mremap_dontunmap);
}

Result<VirtAddr> move_to_fixed(AddressSpace& space, Range old, Range target, u64 flags) {
    const Range kept = Range::of(old.start, std::min(old.size(), target.size()));
    for (;;) {
        Bucket& bucket = *TRY(bucket_for_fixed(space, target));
        const LockedBuckets buckets =
            TRY(LockedBuckets::lock(space, old, FreeLocks::needed, &bucket));
        const Source source = TRY(find_source_locked(buckets, kept));
        if (source.attributes.flags.hugetlb && !suits_hugetlb(old, target, flags)) {
            return fail(Error::einval);
        }
        TRY(buckets.check_cuts(old));
        TRY(buckets.check_cuts(target));
        TRY(prepare_move_locked(buckets, old, bucket, flags));
        if (take_fixed_locked(space, buckets, bucket, target, Replaces::anything)) {
            return move_locked(space, buckets, old, source, {target, &bucket}, flags);
        }
    }
}

// An old size of 0 asks Linux for a second view of shared memory, which this kernel lacks.
Result<VirtAddr> refuse_empty_source(AddressSpace& space, VirtAddr address) {
    const Range page = Range::of(address, page_size);
    const LockedBuckets buckets = TRY(LockedBuckets::lock(space, page, FreeLocks::not_needed));
    TRY(find_source_locked(buckets, page));
    return fail(Error::einval);
}

}  // namespace

Result<VirtAddr> mremap(AddressSpace& space, VirtAddr address, u64 old_length, u64 new_length,
                        u64 flags, VirtAddr new_address) {
    const u64 old_size = round_up(old_length, page_size);
    const u64 new_size = round_up(new_length, page_size);
    const VirtAddr limit = platform::layout().mappable.end;
    const bool must_move = has(flags, mremap_fixed | mremap_dontunmap);
    if (has(flags, ~(mremap_maymove | mremap_fixed | mremap_dontunmap)) ||
        !address.is_page_aligned() || new_size == 0 || new_size > limit.value ||
        (has(flags, mremap_dontunmap) && old_size != new_size)) {
        return fail(Error::einval);
    }
    const Range old = Range::of(address, old_size);
    if (must_move &&
        (!has(flags, mremap_maymove) || !new_address.is_page_aligned() ||
         new_address > limit - new_size || old.overlaps(Range::of(new_address, new_size)))) {
        return fail(Error::einval);
    }

    if (!must_move && new_size <= old_size) return shrink(space, address, old_size, new_size);
    if (old.empty()) return refuse_empty_source(space, address);
    if (!has(flags, mremap_fixed)) return grow_or_move(space, old, new_size, flags);
    return move_to_fixed(space, old, TRY(fixed_range(new_address, new_size)), flags);
}

}  // namespace vms
