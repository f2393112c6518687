#pragma once

#include "platform/platform.h"

namespace bare {

// Once, on the first CPU.
void read_boot_information();

// Gives the calling core a copy of the root table, to walk from now on.
void switch_to_own_root(CoreId core);

}  // namespace bare
