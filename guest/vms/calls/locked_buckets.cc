#include "vms/calls/locked_buckets.h"

namespace vms {

LockedBuckets::LockedBuckets(AddressSpace& space, Bucket& bucket)
    : space_(space), locked_(bit_of(&bucket)) {
    lock_all();
}

LockedBuckets::LockedBuckets(AddressSpace& space, Range range, const Bucket* also)
    : space_(space), locked_(0) {
    probe(Probe::owner_find, range.start);
    // While this core waited for a lock, another may have claimed a superblock in the range.
    for (;;) {
        const BucketSet wanted = owners_of(range) | bit_of(also);
        if (wanted == locked_) return;
        unlock_all();
        locked_ = wanted;
        lock_all();
    }
}

Result<> LockedBuckets::for_each_segment(Range range,
                                         FunctionRef<Result<>(Bucket&, Range)> visit) const {
    while (!range.empty()) {
        const Segment segment = space_.first_segment(range);
        if ((locked_ & bit_of(segment.bucket)) != 0) TRY(visit(*segment.bucket, segment.range));
        range.start = segment.range.end;
    }
    return {};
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
    while (!range.empty()) {
        const Segment segment = space_.first_segment(range);
        owners |= bit_of(segment.bucket);
        range.start = segment.range.end;
    }
    return owners;
}

// Ascending, which is the order that keeps two such calls from deadlocking.
void LockedBuckets::for_each_locked(FunctionRef<void(Bucket&)> visit) const {
    for (BucketId id = 0; locked_ >> id != 0; id++) {
        if ((locked_ >> id & 1) != 0) visit(space_.buckets[id]);
    }
}

void LockedBuckets::lock_all() {
    for_each_locked([](Bucket& bucket) {
        probe(Probe::buckets_lock, bucket.id);
        bucket.vmas.lock().lock_for_writing();
    });
}

void LockedBuckets::unlock_all() {
    for_each_locked([](Bucket& bucket) { bucket.vmas.lock().unlock_after_writing(); });
}

}  // namespace vms
