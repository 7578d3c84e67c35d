"""Putting the parts together: settings, wiring, and the runner."""
