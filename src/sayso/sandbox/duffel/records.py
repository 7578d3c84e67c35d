"""Everything the Duffel stand-in remembers: frozen dataclasses, kept as JSON under their ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import TypeAdapter

from sayso.sandbox.calls import EVERYONE, Call
from sayso.sandbox.duffel.errors import not_found
from sayso.sandbox.duffel.incoming import Paging, cursor

SCHEMA = """
CREATE TABLE IF NOT EXISTS duffel_records (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, scope TEXT NOT NULL,
    exists_at REAL NOT NULL, listed_at REAL NOT NULL, forget_at REAL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS duffel_records_by_kind ON duffel_records (kind, number);
CREATE INDEX IF NOT EXISTS duffel_records_by_order ON duffel_records (kind, json_extract(body, '$.order_id'), number);
CREATE INDEX IF NOT EXISTS duffel_records_to_forget ON duffel_records (forget_at) WHERE forget_at IS NOT NULL;
"""

KEEP_EXPIRED_SECONDS = 3600  # so that a late caller hears "expired" rather than "unknown"


@dataclass(frozen=True)
class Record:
    id: str
    created_at: float


Kind = TypeVar("Kind", bound=Record)
_codecs: dict[type[Record], TypeAdapter[Any]] = {}


def add(call: Call, record: Record, *, expires_at: float | None = None, delay: float = 0, lag: float = 0) -> None:
    """Keep a record, which can be read after `delay` seconds and is listed `lag` seconds after that."""
    forget_at = None if expires_at is None else expires_at + KEEP_EXPIRED_SECONDS
    exists_at = call.now + delay
    call.db.execute("DELETE FROM duffel_records WHERE forget_at < ?", (call.now,))
    call.db.execute(
        "INSERT INTO duffel_records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (record.id, type(record).__name__, call.scope, exists_at, exists_at + lag, forget_at, _dump(record)),
    )


def save(call: Call, record: Kind) -> Kind:
    call.db.execute("UPDATE duffel_records SET body = ? WHERE id = ?", (_dump(record), record.id))
    return record


def get(call: Call, kind: type[Kind], record_id: str) -> Kind:
    row = call.db.execute(
        "SELECT body FROM duffel_records WHERE id = ? AND kind = ? AND exists_at <= ?",
        (record_id, kind.__name__, call.now),
    ).fetchone()
    if row is None:
        raise not_found()
    return _load(kind, row["body"])


def of_order(call: Call, kind: type[Kind], order_id: str) -> list[Kind]:
    """The records that belong to an order, oldest first."""
    rows = call.db.execute(
        "SELECT body FROM duffel_records WHERE kind = ? AND json_extract(body, '$.order_id') = ? ORDER BY number",
        (kind.__name__, order_id),
    )
    return [_load(kind, row["body"]) for row in rows]


def newest_in_scope(call: Call, kind: type[Kind], scope: str) -> Iterator[Kind]:
    rows = call.db.execute(
        "SELECT body FROM duffel_records WHERE kind = ? AND ? IN (scope, ?) AND exists_at <= ? ORDER BY number DESC",
        (kind.__name__, scope, EVERYONE, call.now),
    )
    return (_load(kind, row["body"]) for row in rows.fetchall())


def page(call: Call, kind: type[Kind], asked: Paging) -> tuple[list[Kind], str | None]:
    """A page, newest first, and the cursor for the next. Fields that `asked` adds to `Paging` are filters."""
    filters = asked.model_dump(exclude=set(Paging.model_fields), exclude_none=True)
    matches = "".join(f" AND json_extract(body, '$.{field}') = ?" for field in filters)
    rows = call.db.execute(
        f"""SELECT number, body FROM duffel_records WHERE kind = ? AND listed_at <= ? AND number <= ? {matches}
            ORDER BY number DESC LIMIT ?""",
        (kind.__name__, call.now, asked.position or 2**63 - 1, *filters.values(), asked.limit + 1),
    ).fetchall()
    after = cursor(rows.pop()["number"]) if len(rows) > asked.limit else None
    return [_load(kind, row["body"]) for row in rows], after


def _dump(record: Record) -> str:
    return _codec(type(record)).dump_json(record, by_alias=True).decode()


def _load(kind: type[Kind], body: str) -> Kind:
    return _codec(kind).validate_json(body)


def _codec(kind: type[Kind]) -> TypeAdapter[Kind]:
    if kind not in _codecs:
        _codecs[kind] = TypeAdapter(kind)
    return _codecs[kind]
