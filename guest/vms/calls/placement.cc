#include "vms/calls/placement.h"

#include "vms/baseline/holes.h"
#include "vms/calls/release.h"
#include "vms/calls/unmap.h"
#include "vms/refusal.h"

namespace vms {
namespace {

bool would_replace_locked(Bucket& bucket, Range range, Replaces replaces) {
    return replaces == Replaces::nothing && bucket.taken.first_overlapping(range);
}

// What the new superblocks have outside `range` becomes free.
bool adopt_superblocks_locked(AddressSpace& space, Bucket& bucket, Range range, Replaces replaces) {
    const Segment owned = space.first_segment(range);
    if (owned.bucket == &bucket && owned.range.end == range.end) return true;

    probe(Probe::superblock_adopt, range.start, bucket.id);
    const WriteGuard guard(bucket.free_ranges.lock());
    Superblocks& superblocks = space.superblocks;
    const bool first_is_new = superblocks.byte_at(range.start) != bucket.id;
    const bool last_is_new = superblocks.byte_at(range.end - 1) != bucket.id;
    const bool is_partly_owned =
        !first_is_new || superblocks.run_of(Superblocks::free, range).end < range.end;
    if (would_replace_locked(bucket, range, replaces)) return false;
    if (!superblocks.claim_under(range, bucket.id)) return false;
    // The claim cannot be undone, so nobody may take the bucket's older part of the range either.
    if (replaces == Replaces::nothing && is_partly_owned) {
        bucket.free_ranges.carve(range);
    }

    const Range below{range.start.rounded_down(superblocks.size()), range.start};
    const Range above{range.end, range.end.rounded_up(superblocks.size())};
    if (first_is_new && !below.empty()) bucket.free_ranges.give(below);
    if (last_is_new && !above.empty()) bucket.free_ranges.give(above);
    return true;
}

Result<Range> take_as_placed(Bucket& bucket, VirtAddr start, u64 size, u64 alignment) {
    const Range range = Range::of(start, size);
    if (!start.is_aligned_to(alignment) || range.end < start || !bucket.free_ranges.covers(range)) {
        return refuse(Refusal::bad_placement, start);
    }
    bucket.free_ranges.carve(range);
    return range;
}

Node* find_free_range(const Bucket& bucket, Fit fit, const Wanted& wanted) {
    const RbTree& free_ranges = bucket.free_ranges.tree();
    if (fit == Fit::best) return best_fit(free_ranges, wanted);
    if (fit == Fit::next) return next_fit(free_ranges, wanted, bucket.rover);
    if (tuned(Tuning::gap_tree)) return first_fit_by_gaps(free_ranges, wanted);
    return first_fit(free_ranges, wanted);
}

Result<Segment> take_in(AddressSpace& space, Bucket& bucket, u64 size, u64 alignment) {
    const WriteGuard guard(bucket.free_ranges.lock());
    return Segment{TRY(take_from_free_ranges(space, bucket, size, alignment)), &bucket};
}

}  // namespace

Result<Range> fixed_range(VirtAddr address, u64 size) {
    const Range mappable = platform::layout().mappable;
    if (size > mappable.end.value || address > mappable.end - size) return fail(Error::enomem);
    if (!address.is_page_aligned()) return fail(Error::einval);
    if (address < mappable.start) return fail(Error::eperm);
    return Range::of(address, size);
}

Result<Bucket*> bucket_for_fixed(AddressSpace& space, Range range) {
    if (space.superblocks.area().covers(range)) {
        const std::optional<CoreId> owner = TRY(space.superblocks.sole_owner(range));
        return owner ? &space.buckets[*owner] : &space.own_bucket();
    }
    if (space.design == Design::superblocks) probe(Probe::owner_find, range.start);
    const Segment segment = space.first_segment(range);
    if (segment.bucket == nullptr || segment.range.end < range.end) return fail(Error::enomem);
    return segment.bucket;
}

bool is_in_use_locked(Bucket& bucket, Range range) {
    return bucket.vmas.first_in(range) != nullptr || bucket.taken.first_overlapping(range);
}

Result<Segment> take_anywhere_locked(AddressSpace& space, LockedBuckets& locked, Bucket& bucket,
                                     u64 size, u64 alignment) {
    if (space.design == Design::global) {
        const Wanted wanted{platform::layout().superblock_area, size, alignment};
        return Segment{TRY(find_hole_locked(bucket, space.fit, wanted)), &bucket};
    }
    probe(Probe::range_find, size, bucket.id);
    const Result<Segment> own = take_in(space, bucket, size, alignment);
    if (own || space.overflow_zone().empty()) return own;

    probe(Probe::range_overflow, size);
    Bucket& outside = space.buckets[outside_bucket];
    TRY(locked.add_outside_bucket());
    TRY(outside.nodes.stock(nodes_to_place));
    return take_in(space, outside, size, alignment);
}

Result<Range> take_from_free_ranges(AddressSpace& space, Bucket& bucket, u64 size, u64 alignment) {
    const bool overflows = bucket.id == outside_bucket;
    if (space.hooks.place != nullptr && !overflows) {
        const std::optional<VirtAddr> start = space.hooks.place(size, alignment);
        if (start) return take_as_placed(bucket, *start, size, alignment);
    }
    const Wanted wanted{overflows ? space.overflow_zone() : space.superblocks.area(), size,
                        alignment};
    if (Node* node = find_free_range(bucket, space.fit, wanted)) {
        bucket.rover = node->start;
        return bucket.free_ranges.cut_from(*node, wanted);
    }
    if (overflows) return fail(Error::enomem);

    const Range claimed = TRY(space.superblocks.claim_any(size, bucket.id, alignment));
    const Range rest{claimed.start, claimed.end - size};
    probe(Probe::range_cut_claimed, rest.end, size);
    if (!rest.empty()) bucket.free_ranges.give(rest);
    bucket.rover = claimed.start;
    return Range{rest.end, claimed.end};
}

bool take_fixed_locked(AddressSpace& space, const LockedBuckets& locked, Bucket& bucket,
                       Range range, Replaces replaces) {
    if (!adopt_superblocks_locked(space, bucket, range, replaces)) return false;
    bucket.is_replacing = replaces == Replaces::anything;
    verify(unmap_locked(space, locked, range).has_value(), "too few nodes were stocked for",
           range.start.value);
    std::optional<WriteGuard> guard;
    if (space.design == Design::superblocks) {
        guard.emplace(bucket.free_ranges.lock());
        if (would_replace_locked(bucket, range, replaces)) return false;
        bucket.free_ranges.carve(range);
    }
    bucket.taken.remove_any_part(range);
    bucket.is_replacing = false;
    return true;
}

void abandon_locked(AddressSpace& space, Bucket& bucket, Range range) {
    space.discard_pages(range);
    return_range(space, bucket, range);
}

HOT_PATH void return_range(const AddressSpace& space, Bucket& bucket, Range range) {
    if (space.design == Design::global) return;
    const WriteGuard guard(bucket.free_ranges.lock());
    const Range merged = bucket.free_ranges.give(range);
    if (tuned(Tuning::release_superblocks)) note_if_empty_locked(space.superblocks, bucket, merged);
}

}  // namespace vms
