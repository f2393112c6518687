#include "apps/workloads/counted_calls.h"

#include "vms/calls/access.h"

namespace apps {

std::optional<VirtAddr> CountedCalls::map(u64 size, u64 flags, VirtAddr at) {
    using namespace linux_abi;
    return value_of(space.calls.mmap(space, at, size, prot_read | prot_write,
                                     map_private | map_anonymous | flags, 0));
}

// The linear map needs no MMU of ours, and the host platform's has no entries for it.
std::optional<u64> CountedCalls::load(VirtAddr address) {
    if (const auto ram = platform::ram_behind(address)) return *platform::linear<u64>(*ram);
    return value_of(vms::load(address));
}

bool CountedCalls::store(VirtAddr address, u64 value) {
    const auto ram = platform::ram_behind(address);
    if (!ram) return succeeded(vms::store(address, value));
    *platform::linear<u64>(*ram) = value;
    return true;
}

}  // namespace apps
