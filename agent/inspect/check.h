// The subsystem's invariants. They hold whenever no call is running.
#pragma once

#include "agent/inspect/structures.h"
#include "apps/systems.h"
#include "wire/agent_ids.h"

namespace agent {

// agent/wire/violations.toml says what the two values mean.
using Report = FunctionRef<void(Violation violation, u64 first, u64 second)>;

// Reports the first few violations, or none.
void check_invariants(const vms::AddressSpace& space, Report report,
                      const apps::Systems* systems = nullptr);

// The parts of that check.

// Trees, tiling, superblocks and locks. Returns whether the trees are safe to search.
bool check_buckets(const vms::AddressSpace& space, Report report);

// Just the trees, with the same result.
bool check_trees(const vms::AddressSpace& space, Report report);

// Every entry lies in a VMA that permits it, and every used frame has one user.
void check_pages(const vms::AddressSpace& space, Report report);

// LLFree's counters match its bits. Returns how many frames are used.
u64 check_llfree(const vms::LLFree& llfree, Report report);

// The baseline's list and pools hold exactly the free frames. Returns how many are used.
u64 check_pooled_frames(const vms::PooledFrames& frames, Report report);

// The heap's counters match its records. Visits each frame that it uses.
void check_heap(const vms::Pools& heap, Report report, FunctionRef<void(PhysAddr)> visit);

// The page cache, exmap, vmcache and its tree, the snapshots, and the heap allocator.
void check_systems(const apps::Systems& systems, Report report);

}  // namespace agent
