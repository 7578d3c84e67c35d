"""Flight search with a durable trace."""
