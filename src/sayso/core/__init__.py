"""Pure rules, with no I/O: log entries, the lifecycle, proposals and consent."""
