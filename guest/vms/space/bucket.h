// All the addresses of one core, or all those outside the superblock area.
//
// Locking: take vmas.lock() before free_ranges.lock(), and the VMA locks of several buckets in
// ascending order. A POSIX call that changes the bucket holds the VMA lock for writing from start
// to end, so nobody sees a range that is taken but has no VMA yet.
#pragma once

#include "vms/paging/fault_gate.h"
#include "vms/space/free_ranges.h"
#include "vms/space/taken_ranges.h"
#include "vms/space/vmas.h"

namespace vms {

using BucketId = unsigned;

inline constexpr BucketId outside_bucket = max_cores;
inline constexpr unsigned bucket_count = max_cores + 1;

struct alignas(cache_line) Bucket {
    Bucket(BucketId bucket, PhysicalMemory& memory, FaultGate::Announcements& faults)
        : id(bucket),
          nodes(memory, bucket),
          vmas(u64{2} * bucket, nodes),
          free_ranges(u64{2} * bucket + 1, nodes),
          taken(lock_keys::taken_ranges + bucket, nodes),
          gate(bucket, faults) {
        vmas.lock().fault_gate = &gate;
    }

    const BucketId id;
    NodePool nodes;
    Vmas vmas;
    FreeRanges free_ranges;
    TakenRanges taken;
    FaultGate gate;
    VirtAddr rover;  // where next fit resumes; guarded by the lock that a search takes
    Range emptied;   // the superblocks that the present call may release; guarded by the VMA lock
    // Set by a fixed mapping while the addresses that it replaces pass through free_ranges.
    std::atomic<bool> is_replacing = false;
};

}  // namespace vms
