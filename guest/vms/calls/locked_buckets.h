// Holds the VMA locks of every bucket that a call works in, so that the call is one atomic step.
#pragma once

#include "vms/address_space.h"

namespace vms {

class [[nodiscard]] LockedBuckets {
public:
    LockedBuckets(AddressSpace& space, Bucket& bucket);

    // Locks the owners of `range`, and `also` if given.
    LockedBuckets(AddressSpace& space, Range range, const Bucket* also = nullptr);

    ~LockedBuckets() { unlock_all(); }
    LockedBuckets(const LockedBuckets&) = delete;
    LockedBuckets& operator=(const LockedBuckets&) = delete;

    // Visits the parts of `range` that lie in locked buckets, upwards, until one gives an error.
    Result<> for_each_segment(Range range, FunctionRef<Result<>(Bucket&, Range)> visit) const;

    // The same for the VMAs that overlap `range`. `visit` may split the VMA that it is given.
    Result<> for_each_vma(Range range, FunctionRef<Result<>(Bucket&, Node&)> visit) const;

private:
    using BucketSet = unsigned __int128;  // one bit for each of the 65

    static BucketSet bit_of(const Bucket* bucket) {
        return bucket != nullptr ? BucketSet{1} << bucket->id : 0;
    }
    BucketSet owners_of(Range range) const;
    void for_each_locked(FunctionRef<void(Bucket&)> visit) const;
    void lock_all();
    void unlock_all();

    AddressSpace& space_;
    BucketSet locked_;
};

}  // namespace vms
