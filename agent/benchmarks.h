// Runs guest/bench/ on the cores.
#pragma once

#include "agent/free_run.h"
#include "agent/ring.h"

namespace agent {

// On the agent's CPU: runs the mailbox's plan to its end, and writes the report there.
void run_benchmark();

// A kernel without probes answers shootdowns only here, and while it waits.
inline void between_timed_calls() {
    constexpr u64 calls_per_heartbeat = 64;
    free_run.take_interrupts();
    if (++this_core().totals.calls % calls_per_heartbeat == 0) {
        mailbox().heartbeat = mailbox().heartbeat + 1;
    }
}

// The two that only our kernel has. Each core calls them, as it does bench::run().
void benchmark_vmcache(CoreId core);
void benchmark_heaps(CoreId core);

}  // namespace agent
