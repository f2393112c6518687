#include "vms/paging/own_roots.h"

#include <atomic>

namespace vms::own_roots {
namespace {

// Not tracked: the picture shows the one root of which these are copies.
std::atomic_ref<u64> entry_of(CoreId core, VirtAddr address) {
    const PhysAddr root = platform::layout().own_roots.value_or(PhysAddr()) + core * page_size;
    return std::atomic_ref(platform::linear<u64>(root)[entry_index(address, root_level)]);
}

bool has_walked(CoreId core, VirtAddr address) {
    return Entry{entry_of(core, address)}.is_accessed();
}

}  // namespace

void share(VirtAddr address, Entry entry) {
    if (!exist()) return;
    for (CoreId core = 0; core < platform::core_count(); core++) {
        entry_of(core, address) = entry.bits;
    }
}

void note_walk(VirtAddr address) {
    const CoreId self = platform::current_core();
    if (self < platform::core_count() && !has_walked(self, address)) {
        entry_of(self, address) |= linux_abi::pte_accessed;
    }
}

CoreSet walkers_of(Range range) {
    if (!exist()) return platform::all_cores();
    CoreSet walkers = 0;
    for (VirtAddr at = range.start.rounded_down(span); at < range.end; at = at + span) {
        for (CoreId core = 0; core < platform::core_count(); core++) {
            if (has_walked(core, at)) walkers |= only(core);
        }
    }
    return walkers;
}

}  // namespace vms::own_roots
