// Turns what the subsystem reports into records.
#pragma once

#include "platform/address.h"

namespace agent {

// Each includes the one before. The cores take the same turns whichever it is.
enum class Watch : u8 { nothing, digest, recording };

void watch_changes(Watch watch);

// A hash of the kernel's state, kept up to date with each change since boot.
u64 digest();
void reset_digest();

}  // namespace agent
