// The calls of the systems above the kernel API, from raw arguments to those systems.
#pragma once

#include "apps/systems.h"
#include "platform/call.h"

namespace agent {

Result<u64> execute_in_systems(apps::Systems& systems, const vms::Calls& posix, const Call& call);

// Nothing if the systems have no say in this call of the kernel's.
std::optional<Result<u64>> intercept(apps::Systems& systems, const vms::Calls& posix,
                                     const Call& call);

}  // namespace agent
