"""From a yes to an outcome. Only the `gate` sends a write."""
