// With `lockless-faults`, this keeps a fault and a call that changes its page apart.
//
// A fault announces its page, and then looks whether the gate is closed there. A call closes the
// gate over its range, and then looks for announcements. Whatever the order, one sees the other:
// either the fault takes the lock after all, or the call waits for the fault.
// A fault writes only its own core's word, so faults on different cores share no cache line.
#pragma once

#include <array>
#include <atomic>

#include "platform/probe.h"
#include "vms/tunings.h"

namespace vms {

class FaultGate {
public:
    // The page of a core's fault, plus its gate's number. All gates share them.
    struct alignas(64) Announcement {
        std::atomic<u64> word = 0;
    };
    using Announcements = std::array<Announcement, max_cores>;

    FaultGate(unsigned bucket, Announcements& announcements)
        : number_(bucket + 1), announcements_(announcements) {}

    // For a fault. It must leave again, also if it was not let in.
    [[nodiscard]] bool enter(VirtAddr page);
    void leave();

    // These need the bucket's VMA lock, held for writing. Without the tuning they do nothing.

    // Returns when no fault is inside `range`, or inside what was closed before.
    void close(Range range) {
        if (tuned(Tuning::lockless_faults) && !closed().covers(range)) close_and_wait(range);
    }
    void open() {
        if (tuned(Tuning::lockless_faults) && !closed().empty()) closed_end_ = 0;
    }

private:
    Range closed() const { return {VirtAddr(closed_start_), VirtAddr(closed_end_)}; }
    void close_and_wait(Range range);

    u64 number_;
    Announcements& announcements_;
    std::atomic<u64> closed_start_ = 0;
    std::atomic<u64> closed_end_ = 0;
};

}  // namespace vms
