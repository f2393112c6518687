// The one address space, built as the kernel's command line says.
#pragma once

#include "apps/workloads/workloads.h"

namespace agent {

// Builds it anew, forgetting every mapping and frame. The cores' TLBs are the caller's business.
void boot_subsystem();

vms::AddressSpace& space();
apps::Workloads& workloads();

}  // namespace agent
