// Using memory as a program does: through the MMU of the calling core, faulting where needed.
// An access gives SIGSEGV where Linux would, and ENOMEM if its fault finds no frame.
#pragma once

#include "platform/platform.h"

namespace vms {

Result<u64> load(VirtAddr address);
Result<> store(VirtAddr address, u64 value);

// Writes to each page of the range without changing it, and stops at the first that fails.
Result<> touch(VirtAddr address, u64 size);

}  // namespace vms
