#include "vms/paging/fault_gate.h"

namespace vms {

bool FaultGate::enter(VirtAddr page) {
    announcements_[platform::current_core()].word = page.value + number_;
    return !closed().contains(page);
}

void FaultGate::leave() {
    announcements_[platform::current_core()].word = 0;
    platform::wake_waiters({platform::WaitKind::fault, platform::current_core()});
}

void FaultGate::close_and_wait(Range range) {
    range = closed().widened_to(range);
    probe(Probe::faults_exclude, range.start, range.size());
    closed_start_ = range.start.value;
    closed_end_ = range.end.value;
    for (CoreId core = 0; core < platform::core_count(); core++) {
        const auto is_outside = [&] {
            const u64 word = announcements_[core].word;
            return word % page_size != number_ || !range.contains(VirtAddr(word - number_));
        };
        if (!is_outside()) platform::wait_until({platform::WaitKind::fault, core}, is_outside);
    }
}

}  // namespace vms
