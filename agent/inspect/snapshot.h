// The ground truth: every entity of the subsystem, read from the real structures.
#pragma once

#include "agent/inspect/structures.h"

namespace agent {

using FieldVisitor = FunctionRef<void(Field field, u64 key, Word value)>;

// May leave out fields that have their default.
void snapshot(const vms::AddressSpace& space, FieldVisitor visit);

}  // namespace agent
