"""Log entries as rows: encrypted under the user's key, and chained by a hash under the master key.

The chain covers the ciphertext, so it still verifies once a user's key is destroyed.
"""

import json
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from sayso.core.entries import KINDS, Entry
from sayso.core.errors import StoreError
from sayso.store.keys import Key
from sayso.store.tables import microseconds

Row = Mapping[Any, Any]

GENESIS = b""
_as_json = json.JSONEncoder(default=repr).encode


class Head(NamedTuple):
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
        "body": key.seal(fact.model_dump_json().encode(), f"entry {entry.seq} of {user}"),
    }


def from_row(row: Row, key: Key) -> Entry:
    place = f"entry {row['seq']} of {row['owner']}"
    kind = KINDS.get(row["kind"])
    if kind is None or kind.version != row["version"]:
        raise StoreError(f"Cannot read {place}: it was written by a newer Sayso.")
    return Entry(row["seq"], row["at"], row["cause"], kind.model_validate_json(key.open(row["body"], place)))


def link(previous: bytes, row: Row, master: Key) -> bytes:
    header = [row[name] for name in ("owner", "seq", "kind", "version", "actor", "plan", "cause")]
    header += [microseconds(row["at"]), previous.hex()]
    return master.mac(_as_json(header).encode() + row["body"])


def first_break(rows: Iterable[Row], head: Head, earlier: Head | None, master: Key) -> str | None:
    """What is first wrong with a chain that should end at this head and pass through that one, or None if it holds."""
    count, previous = 0, GENESIS
    # Entries appended since the head was read are for the next check.
    for count, row in enumerate(takewhile(lambda row: row["seq"] <= head.seq, rows), start=1):
        if row["seq"] != count:
            return f"entry {count} is missing"
        if not isinstance(row["body"], bytes) or link(previous, row, master) != row["hash"]:
            return f"entry {count} was altered or moved, or sayso.key is not the one it was written with"
        if earlier and earlier.seq == count and earlier.hash != row["hash"]:
            return f"entry {count} is not the one that was saved, so the log was rewound and written on"
        previous = row["hash"]
    written = max(head.seq, earlier.seq if earlier else 0)
    return (
        None if (count, previous) == (written, head.hash) else f"it ends at entry {count}, but {written} were written"
    )
