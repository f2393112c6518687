// Holds the VMA locks of every bucket that a call works in, so that the call is one atomic step.
#pragma once

#include "vms/address_space.h"

namespace vms {

// Whether the call will go on to take the free-range locks as well.
enum class FreeLocks : u8 { needed, not_needed };

class [[nodiscard]] LockedBuckets {
public:
    // Both give EDEADLK if the caller holds a lock that the call needs.
    static Result<LockedBuckets> lock(AddressSpace& space, Bucket& bucket);

    // Locks the owners of `range`, and `also` if given.
    static Result<LockedBuckets> lock(AddressSpace& space, Range range, FreeLocks free_locks,
                                      const Bucket* also = nullptr);

    LockedBuckets(LockedBuckets&& other) noexcept
        : space_(other.space_), locked_(std::exchange(other.locked_, 0)) {}
    ~LockedBuckets() { unlock_all(); }

    // Locks the outside bucket as well. It is the last in the order, so it may come late.
    Result<> add_outside_bucket();

    // EINVAL if an end of `range` lies inside a page of a MAP_HUGETLB mapping.
    Result<> check_cuts(Range range) const;

    // Visits the parts of `range` that lie in locked buckets, upwards, until one gives an error.
    Result<> for_each_segment(Range range, FunctionRef<Result<>(Bucket&, Range)> visit) const;

    // The same for the VMAs that overlap `range`. `visit` may split the VMA that it is given.
    Result<> for_each_vma(Range range, FunctionRef<Result<>(Bucket&, Node&)> visit) const;

private:
    using BucketSet = unsigned __int128;  // one bit for each of the 65

    explicit LockedBuckets(AddressSpace& space) : space_(space) {}

    static BucketSet bit_of(const Bucket* bucket) {
        return bucket != nullptr ? BucketSet{1} << bucket->id : 0;
    }
    BucketSet owners_of(Range range) const;
    void for_each_of(BucketSet set, FunctionRef<void(Bucket&)> visit) const;
    Result<> lock_all(BucketSet wanted, FreeLocks free_locks);
    void unlock_all();

    AddressSpace& space_;
    BucketSet locked_ = 0;
};

}  // namespace vms
