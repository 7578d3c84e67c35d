"""Errors that cross layers."""


class StoreError(Exception):
    """The data cannot be read or written. The message says why, in words for the operator."""


class UnreadableError(StoreError):
    """Stored data was altered, was encrypted with another key, or does not parse."""


class UnstorableError(ValueError):
    """The store refused a value that it could not have read back. That is a bug, so trying again will not help."""
