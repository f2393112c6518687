"""pagewalk: watch, step and script the virtual memory of a real multi-core unikernel."""
