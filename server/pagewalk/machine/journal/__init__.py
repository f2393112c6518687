"""The calls and the schedule that lead a fresh kernel to the same state. See docs/journals.md."""
