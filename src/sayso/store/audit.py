"""Reads a log backwards, and checks each row by itself, so that the cost is that of the rows read.

A row's hash covers the hash before it, so this shows that a row is as it was written, and in its place. It says nothing
of rows that were not read, nor of a log that was rewound or rewritten with a retired key. `verification` does that.
"""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import bindparam, select

from sayso.core.entries import Entry
from sayso.core.errors import StoreError, UnreadableError
from sayso.store import chain
from sayso.store.database import Database, Row
from sayso.store.keys import Key, Ring
from sayso.store.tables import log

_ROWS_A_READ = 100
_BETWEEN = select(log).where(log.c.owner == bindparam("user"), log.c.seq.between(bindparam("low"), bindparam("high")))


class Flaw(Enum):
    MISSING = auto()
    ALTERED = auto()
    UNLINKED = auto()
    """The row before it is missing, so its hash cannot be checked. Its body was still sealed for this place."""
    UNREADABLE = auto()
    """It is as it was written, but this version of Sayso cannot read it."""


class Audited(NamedTuple):
    """One place in a log. There is no entry if none could be read, or if what is there cannot be trusted."""

    seq: int
    entry: Entry | None
    flaw: Flaw | None = None


def backwards(database: Database, user: Row, before: int, ring: Ring) -> Iterator[Audited]:
    """Yield every place in a user's log before this one, newest first."""
    key, anchored = ring.newest.unwrap(user["name"], user["wrapped_key"]), 0
    with suppress(UnreadableError):  # without the anchor, only the newest key is trusted
        anchored = chain.anchored_head(user, ring.newest).seq
    places = range(min(before - 1, user["seq"]), user["first_seq"] - 1, -1)
    for start in range(0, len(places), _ROWS_A_READ):
        batch = places[start : start + _ROWS_A_READ]
        rows = {row["seq"]: row for row in database.read(_BETWEEN, user=user["name"], low=batch[-1] - 2, high=batch[0])}
        for seq in batch:
            yield _audited(rows, seq, key, ring.keys if seq <= anchored else (ring.newest,), ring)


def _audited(rows: dict[int, Row], seq: int, key: Key, signers: tuple[Key, ...], ring: Ring) -> Audited:
    if seq not in rows:
        return Audited(seq, None, Flaw.MISSING)
    row, is_linked = rows[seq], seq == 1 or seq - 1 in rows
    signatures = (chain.is_signed_by(it, hashed, row) for hashed in _hashes_at(rows, seq - 1, ring) for it in signers)
    if is_linked and not any(signatures):
        return Audited(seq, None, Flaw.ALTERED)
    try:
        return Audited(seq, chain.from_row(row, key), None if is_linked else Flaw.UNLINKED)
    except (StoreError, TypeError):
        return Audited(seq, None, Flaw.UNREADABLE if is_linked else Flaw.ALTERED)


def _hashes_at(rows: dict[int, Row], seq: int, ring: Ring) -> Iterator[bytes]:
    """Yield a row's hash as stored, and then as computed, so that a changed hash does not condemn the next row too."""
    if (stored := _stored_hash(rows, seq)) is not None:
        yield stored
    previous = _stored_hash(rows, seq - 1)
    if seq in rows and previous is not None and isinstance(rows[seq]["body"], bytes):
        yield from (chain.link(previous, rows[seq], master) for master in ring.keys)


def _stored_hash(rows: dict[int, Row], seq: int) -> bytes | None:
    if seq == 0:
        return chain.GENESIS
    stored = rows.get(seq, {}).get("hash")
    return stored if isinstance(stored, bytes) else None  # SQLite lets a column hold anything
