// What the agent tells the server when asked. The cores must stand still, except for a summary.
#pragma once

namespace agent {

void send_snapshot();
void send_violations();
void send_held_cores();

// A few counters, read while the cores run. They need not agree with each other.
void send_summary();

// A snapshot in the middle of a trace, after changes that no tracked field has reported.
// A workload has also written to memory unseen, so after one the words are sent too.
enum class Words : bool { known, unknown };
void send_keyframe(Words words);

}  // namespace agent
