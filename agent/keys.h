// A tracked field knows only where it lies. This finds the key of the entity that it belongs to.
#pragma once

#include "vms/address_space.h"

namespace agent {

u64 key_of(const vms::AddressSpace& space, Field field, const void* location);

}  // namespace agent
