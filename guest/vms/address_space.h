// The whole subsystem as one object: frames, superblocks, buckets and the page table.
#pragma once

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

public:
    // Takes over the platform's free memory, its faults and its interrupts.
    AddressSpace();

    PhysicalMemory memory;
    Superblocks superblocks;
    std::array<Bucket, bucket_count> buckets;
    PageTable page_table;
    Shootdowns shootdowns;

    Bucket& own_bucket() { return buckets[platform::current_core()]; }

    // The longest segment that `range` begins with. It stays true while its bucket is locked.
    Segment first_segment(Range range);

    // Frees the frames behind `range`, which must lie in a bucket that is locked for writing.
    void discard_pages(Range range);

    // Gives every page of `range` a frame, under the same lock. ENOMEM keeps those given so far.
    Result<> populate(Range range, Protection prot);

    Result<> page_fault(VirtAddr address, Access access) override;
    void interrupted() override { shootdowns.answer(); }
};

}  // namespace vms
