"""State and typed reasons into messages. The scaffold words its messages only here, and nothing does any I/O."""
