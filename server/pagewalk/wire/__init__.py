"""What the agent and the server say to each other, as defined in agent/wire."""
