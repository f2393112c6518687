// What the agent asks of the user's own application. A kernel without one has the empty answers of
// no_application.cc, and linking an application replaces them with those of application/.
#pragma once

#include "apps/heaps/allocator.h"
#include "platform/call.h"
#include "vms/address_space.h"

namespace agent::application {

// Gives its variables their first values, and the subsystem its hooks.
void install(vms::AddressSpace& space);

// For a benchmark: its variables get their first values, and its heap this region.
apps::heaps::Allocator& restart_heap(Range region);

Result<u64> run(const Call& call);

// One round of the workload `app`. False once this core has no more to do.
bool work(u64 count);

// For a call that does not end: the application's latest line, if that is where the loop is.
std::source_location looping_at_or(std::source_location fallback);

// Before each probe: tells the server what the application has read and written since the last.
void report_accesses(bool recording);

}  // namespace agent::application
