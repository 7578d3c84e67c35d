"""Reaches other people's MCP servers. The SDK is slow to import, so nothing here loads it until a server is used."""
