"""Errors that cross layers."""


class StoreError(Exception):
    """The data cannot be read or written. The message says why, in words for the operator."""
