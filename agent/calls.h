// The calls of agent/wire/calls.toml, from raw arguments to the subsystem.
#pragma once

#include "platform/call.h"
#include "vms/address_space.h"

namespace agent {

Result<u64> execute(vms::AddressSpace& space, const vms::Calls& posix, const Call& call);

}  // namespace agent
