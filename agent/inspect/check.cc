#include "agent/inspect/check.h"

namespace agent {

void check_invariants(const vms::AddressSpace& space, Report report) {
    // One broken word can cause thousands of violations, and the first say the most.
    unsigned reports_left = 20;
    const auto first_few = [&](Violation violation, u64 first, u64 second) {
        if (reports_left == 0) return;
        reports_left--;
        report(violation, first, second);
    };
    if (check_buckets(space, first_few)) check_pages(space, first_few);
}

}  // namespace agent
