// Figures about the subsystem as it stands. agent/wire/measures.toml says what each one is.
#pragma once

#include "agent/inspect/structures.h"
#include "wire/agent_ids.h"

namespace agent {

class Measures {
public:
    u64& operator[](Measure measure) { return values_[static_cast<u16>(measure)]; }
    std::span<const u64> values() const { return values_; }

private:
    std::array<u64, measure_count> values_{};
};

// Those that the structures tell, or nothing if a tree is too damaged to walk.
std::optional<Measures> measure_state(const vms::AddressSpace& space);

}  // namespace agent
