// The ground truth: every entity of the subsystem, read from the real structures.
#pragma once

#include "agent/inspect/structures.h"

namespace agent {

using FieldVisitor = FunctionRef<void(Field field, u64 key, Word value)>;

// May leave out fields that have their default.
void snapshot(const vms::AddressSpace& space, FieldVisitor visit);

// The part of that which is safe to read while the cores run: owners, counters and locks.
void summary(const vms::AddressSpace& space, FieldVisitor visit);

// Every word that is not 0 in the frames that hold the application's data.
void data_words(const vms::AddressSpace& space, FieldVisitor visit);

}  // namespace agent
