"""The benchmarks, on our kernel and on Linux. docs/benchmarks.md has their method."""
