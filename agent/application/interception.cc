// The hooks of pagewalk.h that replace a call or a choice. One that is not defined is null.
#include "agent/application/crossing.h"

#pragma weak app_mmap
#pragma weak app_munmap
#pragma weak app_mprotect
#pragma weak app_madvise
#pragma weak app_mremap
#pragma weak app_mincore
#pragma weak app_malloc
#pragma weak app_free
#pragma weak app_place

namespace agent::application {
namespace {

using vms::AddressSpace;

template <typename Hook, typename... Arguments>
Result<> status_from(Hook* hook, Arguments... arguments) {
    const auto [status, error_number] = enter(Probe::app_intercept, 0, hook, arguments...);
    if (status < 0) return fail(error_from(error_number, Error::einval));
    return {};
}

template <typename Hook, typename... Arguments>
Result<VirtAddr> address_from(Hook* hook, Arguments... arguments) {
    const auto [address, error_number] = enter(Probe::app_intercept, 0, hook, arguments...);
    if (address == MAP_FAILED || address == nullptr) {
        return fail(error_from(error_number, Error::enomem));
    }
    return address_of(address);
}

Result<VirtAddr> own_mmap(AddressSpace& /*space*/, VirtAddr at, u64 length, u64 prot, u64 flags,
                          u64 offset) {
    return address_from(app_mmap, pointer_to(at), length, prot, flags, -1, offset);
}

Result<> own_munmap(AddressSpace& /*space*/, VirtAddr at, u64 length) {
    return status_from(app_munmap, pointer_to(at), length);
}

Result<> own_mprotect(AddressSpace& /*space*/, VirtAddr at, u64 length, u64 prot) {
    return status_from(app_mprotect, pointer_to(at), length, prot);
}

Result<> own_madvise(AddressSpace& /*space*/, VirtAddr at, u64 length, u64 advice) {
    return status_from(app_madvise, pointer_to(at), length, advice);
}

Result<VirtAddr> own_mremap(AddressSpace& /*space*/, VirtAddr at, u64 old_length, u64 new_length,
                            u64 flags, VirtAddr to) {
    return address_from(app_mremap, pointer_to(at), old_length, new_length, flags, pointer_to(to));
}

// The console's mincore without a vector is not Linux's, so it stays the kernel's.
Result<u64> own_mincore(AddressSpace& space, VirtAddr at, u64 length,
                        std::optional<VirtAddr> vector) {
    if (!vector) return vms::original_calls().mincore(space, at, length, vector);
    TRY(status_from(app_mincore, pointer_to(at), length, static_cast<u8*>(pointer_to(*vector))));
    return 0;
}

Result<VirtAddr> own_malloc(AddressSpace& /*space*/, u64 size) {
    return address_from(app_malloc, size);
}

Result<> own_free(AddressSpace& /*space*/, VirtAddr block) {
    enter(Probe::app_intercept, 0, app_free, pointer_to(block));
    return {};
}

std::optional<VirtAddr> own_place(u64 size, u64 alignment) {
    void* chosen = enter(Probe::app_place, size, app_place, size, alignment).value;
    return chosen != nullptr ? std::optional(address_of(chosen)) : std::nullopt;
}

}  // namespace

void install_interception(AddressSpace& space) {
    if (app_mmap != nullptr) space.calls.mmap = own_mmap;
    if (app_munmap != nullptr) space.calls.munmap = own_munmap;
    if (app_mprotect != nullptr) space.calls.mprotect = own_mprotect;
    if (app_madvise != nullptr) space.calls.madvise = own_madvise;
    if (app_mremap != nullptr) space.calls.mremap = own_mremap;
    if (app_mincore != nullptr) space.calls.mincore = own_mincore;
    if (app_malloc != nullptr && !is_a_heap()) space.calls.malloc = own_malloc;
    if (app_free != nullptr && !is_a_heap()) space.calls.free = own_free;
    if (app_place != nullptr) space.hooks.place = own_place;
}

}  // namespace agent::application
