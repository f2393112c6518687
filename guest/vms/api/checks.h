// What the endpoints check before they change anything, and the handles that the console uses.
#pragma once

#include "vms/address_space.h"
#include "vms/refusal.h"

namespace vms::api {

// Whole pages that can be mapped.
Result<Range> checked_range(VirtAddr address, u64 size);

// The one bucket that owns all of `range`.
Result<Bucket*> bucket_of(AddressSpace& space, Range range);

Result<> require_held(const RwLock& lock);
Result<> require_written(const RwLock& lock);
Result<> require_not_held(const RwLock& lock);

// A lock's handle is not its address, which would change with every build of the kernel.
u64 handle_of(const RwLock& lock);
Result<RwLock*> lock_with_handle(AddressSpace& space, u64 handle);
Result<Node*> vma_with_handle(AddressSpace& space, u64 handle);

}  // namespace vms::api
