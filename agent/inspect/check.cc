#include "agent/inspect/check.h"

namespace agent {

void check_invariants(const vms::AddressSpace& space, Report report, const apps::Systems* systems) {
    // One broken word can cause thousands of violations, and the first say the most.
    unsigned reports_left = 20;
    bool is_sound = true;
    const auto first_few = [&](Violation violation, u64 first, u64 second) {
        is_sound = false;
        if (reports_left == 0) return;
        reports_left--;
        report(violation, first, second);
    };
    if (check_buckets(space, first_few)) check_pages(space, first_few);
    // These walk the page table as the kernel does, and so must be able to trust it.
    if (systems != nullptr && is_sound) check_systems(*systems, first_few);
}

}  // namespace agent
