"""A systematic search of a scenario's schedules, on the real kernel. See docs/explore.md."""
