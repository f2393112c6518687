// The benchmarks whose one source runs on our kernel and on Linux.
#pragma once

#include "bench/plan.h"

namespace bench {

// First one CPU calls prepare(), then each core run(), and when all have returned, one report().
// A run leaves nothing mapped.
void prepare(const Plan& plan);
void run(unsigned core);
Report report();

}  // namespace bench
