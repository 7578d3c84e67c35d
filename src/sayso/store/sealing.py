"""Turns entries and projections into encrypted JSON, and back. Nothing is sealed that could not be read again.

Long JSON is compressed before it is encrypted. Its first byte tells the two apart: no zlib stream begins with a brace.
"""

import zlib
from typing import TypeVar

from sayso.core.errors import UnreadableError, UnstorableError
from sayso.kit import Frozen
from sayso.store.keys import Key

T = TypeVar("T", bound=Frozen)

_LEAST_BYTES_TO_COMPRESS = 256


def seal(value: Frozen, key: Key, place: str) -> bytes:
    """Encrypt a value as JSON, after checking that it parses: the log is append-only, so a bad entry would stay."""
    try:
        body = value.model_dump_json(warnings=False).encode()
        value.model_validate_json(body)
    except ValueError:  # not chained, as its message quotes the value
        raise UnstorableError(f"this {type(value).__name__} could not have been read back") from None
    if len(body) >= _LEAST_BYTES_TO_COMPRESS:
        body = zlib.compress(body, zlib.Z_BEST_SPEED)
    return key.seal(body, place)


def unseal(sealed: bytes, key: Key, place: str) -> bytes:
    """Return the JSON that was sealed for this place, or raise UnreadableError."""
    body = key.open(sealed, place)
    try:
        return body if body.startswith(b"{") else zlib.decompress(body)
    except zlib.error:
        raise UnreadableError(f"Cannot read {place}: it is in a format that this Sayso does not know.") from None


def open_projection(kind: type[T], sealed: bytes, key: Key, place: str) -> T:
    """Decrypt and parse a projection, or raise an UnreadableError that says how to rebuild it."""
    try:
        return kind.model_validate_json(unseal(sealed, key, place))
    except (ValueError, UnreadableError):
        raise UnreadableError(f"Cannot read {place}: `sayso log rebuild` makes it again from the log.") from None
