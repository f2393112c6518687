#include "apps/systems.h"

namespace apps {
namespace {

// The kernel's hooks are plain functions.
constinit Systems* installed = nullptr;

std::optional<Result<>> serve_systems_fault(VirtAddr address, Access access) {
    if (const auto region = installed->region.try_use()) {
        if ((*region)->window().contains(address)) return (*region)->serve_fault(address, access);
    }
    return Disk::exists() ? installed->files.serve_fault(address, access) : std::nullopt;
}

void replace_pools(vms::Calls& calls) {
    using vms::AddressSpace;
    calls.malloc = [](AddressSpace&, u64 size) { return installed->heap()->allocate(size, 1); };
    calls.free = [](AddressSpace&, VirtAddr block) { return installed->heap()->free(block); };
    calls.aligned_alloc = [](AddressSpace&, u64 alignment, u64 size) {
        return installed->heap()->allocate(size, alignment);
    };
    calls.malloc_usable_size = [](AddressSpace&, VirtAddr block) {
        return installed->heap()->usable_size(block);
    };
}

}  // namespace

Systems::Systems(vms::AddressSpace& address_space, const SystemOptions& options)
    : space(address_space), files(space, options.resident_limit, options.eviction) {
    installed = this;
    space.hooks.unusual_fault = serve_systems_fault;
    if (options.heap == HeapKind::pools) return;
    heap_.emplace(options.heap, options.heap_size, space.lent_at_boot);
    replace_pools(space.calls);
}

Result<> Systems::check_not_owned(VirtAddr address, u64 length) {
    const Range range = Range::of(address, std::min(length, ~address.value));
    Range met;
    const auto look_at = [&](Range owned) {
        if (owned.overlaps(range)) met = owned;
    };
    if (const auto used = exmap.try_use()) look_at((*used)->window());
    if (const auto used = database.try_use()) look_at((*used)->cache.range());
    if (const auto used = region.try_use()) look_at((*used)->window());
    if (!met.empty()) return vms::refuse(Refusal::owned_by_system, met.start);
    return {};
}

}  // namespace apps
