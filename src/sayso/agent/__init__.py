"""The agent: a short loop of prompt, tool calls and log. It reaches the scaffold only through `AgentActions`."""
