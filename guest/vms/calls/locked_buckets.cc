#include "vms/calls/locked_buckets.h"

#include "vms/bugs.h"
#include "vms/calls/release.h"
#include "vms/refusal.h"

namespace vms {

Result<LockedBuckets> LockedBuckets::lock(AddressSpace& space, Bucket& bucket) {
    LockedBuckets buckets(space);
    TRY(buckets.lock_all(bit_of(&bucket), FreeLocks::needed));
    return buckets;
}

Result<LockedBuckets> LockedBuckets::lock(AddressSpace& space, Range range, FreeLocks free_locks,
                                          const Bucket* also) {
    LockedBuckets buckets(space);
    if (space.design == Design::superblocks) probe(Probe::owner_find, range.start);
    // While this core waited for a lock, another may have claimed a superblock in the range.
    for (;;) {
        const BucketSet wanted = buckets.owners_of(range) | bit_of(also);
        if (wanted == buckets.locked_) break;
        buckets.unlock_all();
        TRY(buckets.lock_all(wanted, free_locks));
    }
    if (tuned(Tuning::lockless_faults)) {
        TRY(buckets.for_each_segment(range, [](Bucket& bucket, Range part) -> Result<> {
            bucket.gate.close(part);
            return {};
        }));
    }
    return buckets;
}

Result<> LockedBuckets::add_outside_bucket() {
    const BucketSet before = locked_;
    TRY(lock_all(bit_of(&space_.buckets[outside_bucket]) & ~before, FreeLocks::needed));
    locked_ |= before;
    return {};
}

Result<> LockedBuckets::check_cuts(Range range) const {
    if (!space_.has_seen_hugetlb) return {};
    for (const VirtAddr cut : {range.start, range.end}) {
        if (cut.is_aligned_to(huge_page_size)) continue;
        TRY(for_each_vma(Range::of(cut, 1), [&](Bucket&, Node& vma) -> Result<> {
            if (vma.flags.get().hugetlb) return refuse(Refusal::inside_huge_page, cut);
            return {};
        }));
    }
    return {};
}

Result<> LockedBuckets::for_each_segment(Range range,
                                         FunctionRef<Result<>(Bucket&, Range)> visit) const {
    return space_.for_each_owned(range, [&](Segment segment) -> Result<> {
        if ((locked_ & bit_of(segment.bucket)) == 0) return {};
        return visit(*segment.bucket, segment.range);
    });
}

Result<> LockedBuckets::for_each_vma(Range range,
                                     FunctionRef<Result<>(Bucket&, Node&)> visit) const {
    return for_each_segment(range, [&](Bucket& bucket, Range part) -> Result<> {
        for (Node* vma = bucket.vmas.first_in(part); vma != nullptr;) {
            Node* following = Vmas::next_in(part, *vma);
            TRY(visit(bucket, *vma));
            vma = following;
        }
        return {};
    });
}

LockedBuckets::BucketSet LockedBuckets::owners_of(Range range) const {
    BucketSet owners = 0;
    std::ignore = space_.for_each_owned(range, [&](Segment segment) -> Result<> {
        owners |= bit_of(segment.bucket);
        return {};
    });
    return owners;
}

// Ascending, which is the order that keeps two such calls from deadlocking.
void LockedBuckets::for_each_of(BucketSet set, FunctionRef<void(Bucket&)> visit) const {
    for (BucketId id = 0; set >> id != 0; id++) {
        if ((set >> id & 1) != 0) visit(space_.buckets[id]);
    }
}

Result<> LockedBuckets::lock_all(BucketSet wanted, FreeLocks free_locks) {
    const RwLock* own = nullptr;
    for_each_of(wanted, [&](Bucket& bucket) {
        const RwLock& free_lock = bucket.free_ranges.lock();
        if (free_locks == FreeLocks::needed && free_lock.is_held_by_caller()) own = &free_lock;
        if (bucket.vmas.lock().is_held_by_caller()) own = &bucket.vmas.lock();
    });
    if (own != nullptr) return refuse(Refusal::own_lock, own->key());

    locked_ = wanted;
    if (planted(Bug::unlocked_vma_tree)) return {};
    for_each_of(locked_, [](Bucket& bucket) {
        probe(Probe::buckets_lock, bucket.id);
        bucket.vmas.lock().lock_for_writing();
    });
    return {};
}

void LockedBuckets::unlock_all() {
    const BucketSet locked = std::exchange(locked_, 0);
    for_each_of(locked, [&](Bucket& bucket) {
        if (!bucket.emptied.empty()) release_emptied_locked(space_.superblocks, bucket);
        bucket.gate.open();
        if (planted(Bug::unlocked_vma_tree)) return;
        bucket.vmas.lock().unlock_after_writing();
    });
}

}  // namespace vms
