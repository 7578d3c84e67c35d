"""Stores log entries as rows, encrypted under the user's key and chained by a hash under the master key.

The chain covers the ciphertext, so it still verifies once a user's key is destroyed.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sayso.core.entries import Entry
from sayso.core.errors import StoreError, UnreadableError
from sayso.core.versions import NewerFormatError, read_fact
from sayso.store.database import Session
from sayso.store.keys import Key, Ring
from sayso.store.sealing import seal, unseal
from sayso.store.tables import log, microseconds

Row = Mapping[Any, Any]

GENESIS = b""
_as_json = json.JSONEncoder(default=repr).encode


class Head(NamedTuple):
    """The last entry of a chain at some moment: its sequence number and its hash."""

    seq: int
    hash: bytes


def to_row(user: str, entry: Entry, key: Key) -> dict[str, Any]:
    fact = entry.fact
    return {
        "owner": user,
        "seq": entry.seq,
        "at": entry.at,
        "kind": fact.kind,
        "version": fact.version,
        "actor": str(fact.actor),
        "plan": fact.about(),
        "cause": entry.cause,
        "body": seal(fact, key, f"entry {entry.seq} of {user}"),
    }


def from_row(row: Row, key: Key) -> Entry:
    place = f"entry {row['seq']} of {row['owner']}"
    try:
        fact = read_fact(row["kind"], row["version"], unseal(row["body"], key, place))
    except NewerFormatError:
        raise StoreError(f"Cannot read {place}: it was written by a newer Sayso.") from None
    except ValueError:  # not chained, as its message quotes the entry
        raise UnreadableError(f"Cannot read {place}: it is not a valid {row['kind']}.") from None
    return Entry(row["seq"], row["at"], row["cause"], fact)


def entries(session: Session, user: Row, key: Key) -> Iterator[Entry]:
    """Iterate over a user's entries, skipping any that were written under a key since destroyed."""
    return (from_row(row, key) for row in _rows(session, user) if row["seq"] >= user["first_seq"])


def link(previous: bytes, row: Row, master: Key) -> bytes:
    """Compute a row's hash, which covers its columns and the hash of the row before it."""
    header = [row[name] for name in ("owner", "seq", "kind", "version", "actor", "plan", "cause")]
    header += [microseconds(row["at"]), previous.hex()]
    return master.mac(_as_json(header).encode() + row["body"])


def anchor(user: str, head: Head, master: Key) -> bytes:
    """Seal a chain's head with a new master key, so that whoever has an old key can no longer rewrite the chain."""
    return master.seal(json.dumps([head.seq, head.hash.hex()]).encode(), f"the anchor of {user}")


def first_break(session: Session, user: Row, earlier: Head | None, ring: Ring) -> str | None:
    """Describe the first fault in a user's chain, or return None if it is intact.

    `earlier` is a head that was saved before, which the chain must pass through.
    """
    try:
        anchored = anchored_head(user, ring.newest)
    except UnreadableError:
        return "its anchor was altered"
    count, previous, signers = 0, GENESIS, list(ring.keys)
    for count, row in enumerate(_rows(session, user), start=1):
        if row["seq"] != count:
            return f"entry {count} is missing"
        if count > anchored.seq:
            signers = [ring.newest]
        while signers and not is_signed_by(signers[0], previous, row):
            del signers[0]  # a chain goes on to a newer key, and never back
        if not signers:
            return f"entry {count} was altered or moved, or sayso.key is not the one it was written with"
        if any(saved and saved.seq == count and saved.hash != row["hash"] for saved in (earlier, anchored)):
            return f"entry {count} is not the one that was saved, so the log was rewound and written on"
        previous = row["hash"]
    written = max(user["seq"], anchored.seq, earlier.seq if earlier else 0)
    if (count, previous) != (written, user["head"]):
        return f"it ends at entry {count}, but {written} were written"
    return None


def is_signed_by(master: Key, previous: bytes, row: Row) -> bool:
    return isinstance(row["body"], bytes) and link(previous, row, master) == row["hash"]


def anchored_head(user: Row, master: Key) -> Head:
    if user["anchor"] is None:
        return Head(0, GENESIS)
    seq, mac = json.loads(master.open(user["anchor"], f"the anchor of {user['name']}"))
    return Head(seq, bytes.fromhex(mac))


def _rows(session: Session, user: Row) -> Iterator[Row]:
    return (row for page in session.pages(log, owner=user["name"]) for row in page)
