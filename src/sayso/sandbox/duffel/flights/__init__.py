"""Searching for, ordering, changing and cancelling flights."""
