// The one address space, built as the kernel's command line says.
#pragma once

#include "apps/workloads/workloads.h"

namespace agent {

// Builds it anew, forgetting every mapping and frame. The cores' TLBs are the caller's business.
void boot_subsystem();

vms::AddressSpace& space();
apps::Systems& systems();
apps::Workloads& workloads();

// False on most machines, where gdb's `step` then goes straight from a call into the subsystem.
bool systems_have_mappings();

// What the user's application reaches when it makes a call, also one that it has replaced.
const vms::Calls& calls_below_application();

}  // namespace agent
