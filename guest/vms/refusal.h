#pragma once

#include "platform/probe.h"
#include "platform/result.h"

namespace vms {

// Fails with a reason that the user gets to read. agent/wire/refusals.toml has errno and words.
inline std::unexpected<Error> refuse(Refusal reason, Word value,
                                     std::source_location where = std::source_location::current()) {
    const Error error = refusal_errors[static_cast<u16>(reason)];
    probe(Probe::call_refuse, error, reason, value, where);
    return fail(error);
}

}  // namespace vms
