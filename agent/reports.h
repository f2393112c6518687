// What the agent tells the server when asked. The cores must stand still, except for a summary.
#pragma once

namespace agent {

void send_snapshot();
void send_violations();
void send_measures();  // none if a tree is too damaged to walk
void send_held_cores();

// A few counters, read while the cores run. They need not agree with each other.
void send_summary();

// A snapshot in the middle of a trace, after changes that no tracked field has reported.
// A workload has also written to memory unseen, so after one the words are sent too. A program's
// would be as many as its memory has, so the server only forgets those that it knew.
enum class Words : unsigned char { known, unknown, too_many };
void send_keyframe(Words words);

}  // namespace agent
