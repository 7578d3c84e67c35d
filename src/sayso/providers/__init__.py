"""Adapters for real providers. Each imports only the kit and its domain, as a third party's would."""
