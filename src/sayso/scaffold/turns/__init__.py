"""One message is routed here: to the gate, to a command or a button's action, or to the agent."""
