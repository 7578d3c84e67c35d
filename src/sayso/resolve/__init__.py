"""Words to values: times, places and people."""
