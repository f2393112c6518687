// An application that intercepts two calls, so that an unusable page follows each plain mapping.
// Mappings are otherwise packed tightly, and a program that overruns one silently hits the next.
#pragma once

#include "vms/address_space.h"

namespace apps {

void install_guard_pages(vms::AddressSpace& space);

}  // namespace apps
