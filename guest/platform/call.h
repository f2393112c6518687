#pragma once

#include <array>

#include "platform/address.h"
#include "wire/agent_ids.h"

// One of the calls in agent/wire/calls.toml, with raw arguments.
struct Call {
    Function function{};
    std::array<u64, 6> args{};
    u64 entry = 0;  // which function it is, if one of the user's application
};
