"""Turns entries and projections into encrypted JSON, and back. Nothing is sealed that could not be read again."""

from typing import TypeVar

from sayso.core.errors import UnreadableError, UnstorableError
from sayso.kit import Frozen
from sayso.store.keys import Key

T = TypeVar("T", bound=Frozen)


def seal(value: Frozen, key: Key, place: str) -> bytes:
    """Encrypt a value as JSON, after checking that it parses: the log is append-only, so a bad entry would stay."""
    try:
        body = value.model_dump_json(warnings=False).encode()
        value.model_validate_json(body)
    except ValueError:  # not chained, as its message quotes the value
        raise UnstorableError(f"this {type(value).__name__} could not have been read back") from None
    return key.seal(body, place)


def open_projection(kind: type[T], sealed: bytes, key: Key, place: str) -> T:
    """Decrypt and parse a projection, or raise an UnreadableError that says how to rebuild it."""
    try:
        return kind.model_validate_json(key.open(sealed, place))
    except (ValueError, UnreadableError):
        raise UnreadableError(f"Cannot read {place}: `sayso log rebuild` makes it again from the log.") from None
