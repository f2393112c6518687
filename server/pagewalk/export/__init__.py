"""What leaves a server for other people: links and offline pages. See docs/sharing.md."""
