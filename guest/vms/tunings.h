// Answers to the problems that the thesis leaves open. All are off unless a machine names them.
#pragma once

#include "platform/platform.h"
#include "wire/options.h"

namespace vms {

// A bit for each Tuning. It is set before the subsystem starts, and then stays.
[[gnu::used]] inline constinit u64 chosen_tunings = 0;

inline bool tuned(Tuning tuning) {
    return (chosen_tunings >> static_cast<unsigned>(tuning) & 1) != 0;
}

}  // namespace vms
