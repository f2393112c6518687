#include "vms/api/api.h"
#include "vms/api/checks.h"
#include "vms/baseline/holes.h"
#include "vms/calls/placement.h"

namespace vms::api {
namespace {

// Claims the free superblocks under `range`, one run at a time. False if a run was lost.
Result<bool> claim_free_parts(AddressSpace& space, Bucket& bucket, Range range) {
    const u64 size = space.superblocks.size();
    while (!range.empty()) {
        const Segment segment = space.first_segment(range);
        range.start = segment.range.end;
        if (segment.bucket == &bucket) continue;

        TRY(require_not_held(bucket.free_ranges.lock()));
        TRY(bucket.nodes.stock(1));
        probe(Probe::superblock_adopt, segment.range.start, bucket.id);
        const WriteGuard guard(bucket.free_ranges.lock());
        const Range run{segment.range.start.rounded_down(size), segment.range.end.rounded_up(size)};
        // Under the lock, nobody else can claim in this bucket's name.
        const bool is_still_free = space.superblocks.byte_at(run.start) == Superblocks::free &&
                                   space.superblocks.run_of(Superblocks::free, run).end == run.end;
        if (!is_still_free || !space.superblocks.claim_under(run, bucket.id)) return false;
        bucket.free_ranges.give(run);
    }
    return true;
}

bool is_free_locked(const AddressSpace& space, Bucket& bucket, Range range) {
    if (space.design == Design::superblocks) return bucket.free_ranges.covers(range);
    return !is_in_use_locked(bucket, range);
}

// The baseline finds its holes among the VMAs, so it needs their lock to take a range.
std::optional<UnlessHeld<ReadGuard>> lock_vmas_for_holes(const AddressSpace& space,
                                                         Bucket& bucket) {
    if (space.design == Design::superblocks) return std::nullopt;
    return std::make_optional<UnlessHeld<ReadGuard>>(bucket.vmas.lock());
}

// Notes that the range of some whole VMAs is free already, unless `range` is anything else.
Result<bool> mark_as_returned_locked(Bucket& bucket, Range range) {
    Node* first = bucket.vmas.first_in(range);
    VirtAddr covered = range.start;
    for (const Node* vma = first; vma != nullptr; vma = Vmas::next_in(range, *vma)) {
        if (vma->start.get() != covered || vma->flags.get().range_returned) return false;
        covered = vma->end();
    }
    if (covered != range.end) return false;
    TRY(bucket.nodes.stock_for_unmap(1));
    for (Node* vma = first; vma != nullptr; vma = Vmas::next_in(range, *vma)) {
        VmaFlags flags = vma->flags;
        flags.range_returned = 1;
        vma->flags = flags;
    }
    return true;
}

Result<VirtAddr> reserve_locked(AddressSpace& space, Bucket& bucket, u64 size) {
    const Range range =
        TRY(space.design == Design::global
                ? find_hole_locked(bucket, space.fit, {platform::layout().superblock_area, size})
                : take_from_free_ranges(space, bucket, size, page_size));
    bucket.taken.add(range);
    return range.start;
}

Result<VirtAddr> reserve_in(AddressSpace& space, Bucket& bucket, u64 size) {
    TRY(require_not_held(bucket.free_ranges.lock()));
    TRY(bucket.nodes.stock(2));

    if (bucket.id != outside_bucket) probe(Probe::range_find, size, bucket.id);
    {
        const auto vmas_guard = lock_vmas_for_holes(space, bucket);
        const WriteGuard guard(bucket.free_ranges.lock());
        if (!bucket.is_replacing) return reserve_locked(space, bucket, size);
    }
    // Some addresses only seem free, until the call that replaces them gives up the VMA lock.
    const ReadGuard vmas_guard(bucket.vmas.lock());
    const WriteGuard guard(bucket.free_ranges.lock());
    return reserve_locked(space, bucket, size);
}

}  // namespace

Result<bool> validate(AddressSpace& space, VirtAddr address, u64 size) {
    const u64 rounded = round_up(size, page_size);
    if (rounded == 0 || !address.is_page_aligned()) return refuse(Refusal::bad_range, address);
    const Result<Range> range = fixed_range(address, rounded);
    if (!range) return false;
    while (const Result<Bucket*> bucket = bucket_for_fixed(space, *range)) {
        if (TRY(claim_free_parts(space, **bucket, *range))) return true;
    }
    return false;
}

Result<> allocate_range(AddressSpace& space, VirtAddr address, u64 size) {
    const Range range = TRY(checked_range(address, size));
    Bucket& bucket = *TRY(bucket_of(space, range));
    TRY(require_written(bucket.free_ranges.lock()));
    const auto vmas_guard = lock_vmas_for_holes(space, bucket);
    if (!is_free_locked(space, bucket, range)) return refuse(Refusal::not_free, range.start);

    TRY(bucket.nodes.stock(2));
    if (space.design == Design::superblocks) bucket.free_ranges.carve(range);
    bucket.taken.add(range);
    return {};
}

Result<VirtAddr> reserve_range(AddressSpace& space, u64 size) {
    if (size == 0) return refuse(Refusal::bad_size, size);
    if (size > platform::layout().mappable.size()) return fail(Error::enomem);
    size = round_up(size, page_size);
    const Result<VirtAddr> own = reserve_in(space, space.own_bucket(), size);
    if (own || own.error() != Error::enomem || space.overflow_zone().empty()) return own;
    probe(Probe::range_overflow, size);
    return reserve_in(space, space.buckets[outside_bucket], size);
}

Result<> free_range(AddressSpace& space, VirtAddr address, u64 size) {
    const Range range = TRY(checked_range(address, size));
    Bucket& bucket = *TRY(bucket_of(space, range));
    TRY(require_not_held(bucket.free_ranges.lock()));

    const WriteGuard guard(bucket.free_ranges.lock());
    if (!TRY(bucket.taken.remove_whole(range)) && !(bucket.vmas.lock().is_written_by_caller() &&
                                                    TRY(mark_as_returned_locked(bucket, range)))) {
        return refuse(Refusal::not_taken, range.start);
    }
    if (space.design == Design::superblocks) bucket.free_ranges.give(range);
    return {};
}

}  // namespace vms::api
