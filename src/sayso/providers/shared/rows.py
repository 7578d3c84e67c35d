"""Reading the rows of a provider's list one at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

T = TypeVar("T")
R = TypeVar("R")

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, msgspec.MsgspecError)


def read_each(rows: Iterable[T], read: Callable[[T], R]) -> tuple[list[R], int]:
    """Return what could be read, and how many could not. One bad row must not lose the rest."""
    found, unreadable = [], 0
    for row in rows:
        try:
            found.append(read(row))
        except UNREADABLE:
            unreadable += 1
    return found, unreadable
