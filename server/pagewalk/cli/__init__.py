"""The `pagewalk` command. See docs/commands.md."""
