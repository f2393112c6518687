// The calls of agent/wire/calls.toml, from raw arguments to the subsystem.
#pragma once

#include "vms/address_space.h"
#include "wire/agent_ids.h"

namespace agent {

struct Call {
    Function function{};
    std::array<u64, 6> args{};
};

Result<u64> execute(vms::AddressSpace& space, const Call& call);

}  // namespace agent
