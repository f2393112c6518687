// Runs guest/bench/ on the cores.
#pragma once

namespace agent {

// On the agent's CPU: runs the mailbox's plan to its end, and writes the report there.
void run_benchmark();

}  // namespace agent
