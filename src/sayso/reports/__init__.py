"""Read-only views of the log."""
