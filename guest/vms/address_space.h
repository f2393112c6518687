// The whole subsystem as one object: frames, superblocks, buckets, the page table and the heap.
#pragma once

#include "vms/calls/interception.h"
#include "vms/heap/pools.h"
#include "vms/paging/page_table.h"
#include "vms/paging/shootdowns.h"
#include "vms/space/bucket.h"
#include "vms/space/superblocks.h"

namespace vms {

// Addresses that all lie in one bucket, or all in none.
struct Segment {
    Range range;
    Bucket* bucket;
};

class AddressSpace final : public platform::Handlers {
    // First, because the other members take their boot memory from it.
    EarlyAllocator early_;
    FaultGate::Announcements faults_;

public:
    // Takes over the platform's free memory, its faults and its interrupts.
    explicit AddressSpace(Design chosen = Design::superblocks, Fit chosen_fit = Fit::first,
                          u64 superblock_size = Superblocks::usual, u64 bytes_to_lend = 0);

    // For an application that needs more contiguous frames than one block has. They are not zeroed.
    const PhysRange lent_at_boot;

    // The global design has no superblocks, so every address belongs to the outside bucket.
    const Design design;
    const Fit fit;
    const bool is_first_fit_in_buckets;
    PhysicalMemory memory;
    Superblocks superblocks;
    std::array<Bucket, bucket_count> buckets;
    PageTable page_table;
    Shootdowns shootdowns;
    Pools heap;
    Calls calls = original_calls();
    Hooks hooks;

    // Until it is set, no call need look for a MAP_HUGETLB mapping that it might cut.
    std::atomic<bool> has_seen_hugetlb = false;

    Bucket& own_bucket();

    // The addresses of the outside bucket, ascending.
    std::span<const Range> outside_zones() const { return {zones_.data(), zone_count_}; }

    // The part of the platform's superblock area that small superblocks do not reach. It is one of
    // the outside zones, and takes the mappings for which no run of superblocks is left.
    Range overflow_zone() const;

    // Whether any of `range` can be mapped. The rest is the platform's, or nobody's.
    bool manages(Range range) const;

    // The longest segment that `range` begins with. It stays true while its bucket is locked.
    Segment first_segment(Range range);

    // Visits the segments of `range` that have a bucket, upwards, until one gives an error.
    Result<> for_each_owned(Range range, FunctionRef<Result<>(Segment)> visit);

    // Frees the frames behind `range`, which must lie in a bucket that is locked for writing.
    void discard_pages(Range range);

    // The same for just the tables under it that map nothing.
    void discard_empty_tables(Range range);

    // Gives a page of `mapping` its frames, in the size that the mapping asks for.
    Result<> back(VirtAddr page, Range mapping, Attributes attributes);

    // The same for every page of `range`. ENOMEM keeps the frames given so far.
    Result<> populate(Range range, Range mapping, Attributes attributes);

    // What the kernel does with a fault that the application has no handler for.
    Result<> serve_fault(VirtAddr address, Access access);

    Result<> page_fault(VirtAddr address, Access access) override;
    void interrupted(CoreSet senders) override { shootdowns.answer(senders); }

private:
    void add_outside_zone(Range zone);
    void discard(Range range, Retire what);
    void keep_faults_out(VirtAddr address, u64 span);

    std::array<Range, 8> zones_;
    u64 zone_count_ = 0;
};

}  // namespace vms
