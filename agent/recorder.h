// Turns what the subsystem reports into records.
#pragma once

#include "vms/address_space.h"

namespace agent {

// Null turns recording off. The cores take the same turns either way.
void record_changes_of(const vms::AddressSpace* space);

}  // namespace agent
