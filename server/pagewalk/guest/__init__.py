"""One booted kernel: QEMU's lifetime and the conversation with the agent inside it."""
