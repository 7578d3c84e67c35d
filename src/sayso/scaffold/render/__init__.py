"""State into messages. Nothing here does any I/O."""
