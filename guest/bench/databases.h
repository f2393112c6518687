// The benchmarks of the papers on databases, and what they ask of a kernel beyond system.h.
// agent/benchmark_facilities.cc implements that for ours, and linux/facilities.cc for Linux.
#pragma once

#include <optional>
#include <span>

#include "bench/plan.h"

namespace bench {

void cycle_batches(unsigned core);
void snapshot_beside_writers(unsigned core);
void ask_for_presence(unsigned core);

}  // namespace bench

namespace bench::system {

// A stock Linux has no exmap, so there the first gives 0.
u64 create_exmap(u64 size, u64 pool_frames, u64 interfaces);
bool exmap_alloc(u64 interface, std::span<const Range> pages);
bool exmap_free(u64 interface, std::span<const Range> pages);
bool destroy_exmap();

// Memory that can have one snapshot. The first gives 0 if it fails.
u64 create_region(u64 size, u64 flags);
bool add_one(u64 address);  // atomically
bool destroy_region();

bool create_snapshot();
std::optional<u64> sum_snapshot();
bool destroy_snapshot();

bool prepare_presence();
std::optional<bool> is_present(u64 address);

}  // namespace bench::system
