// A tracked field knows only where it lies. This finds the key of the entity that it belongs to.
#pragma once

#include "vms/address_space.h"

namespace agent {

// Nothing for a record of a system that is not on show.
std::optional<u64> key_of(const vms::AddressSpace& space, Field field, const void* location);

}  // namespace agent
