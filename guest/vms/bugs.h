// Bugs that a machine can be booted with, to see what each safeguard is for. All are off unless
// named. Each costs the sound code one line, which starts with `if (planted(`.
#pragma once

#include "platform/platform.h"
#include "wire/options.h"

namespace vms {

// A bit for each Bug. It is set before the subsystem starts, and then stays.
inline constinit u64 planted_bugs = 0;

inline bool planted(Bug bug) { return (planted_bugs >> static_cast<unsigned>(bug) & 1) != 0; }

}  // namespace vms
