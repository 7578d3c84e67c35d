"""Every state-changing call received, in order, so that bookings can be counted on the provider's side."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from pydantic_core import from_json

from sayso.sandbox.calls import Call

SCHEMA = """
CREATE TABLE IF NOT EXISTS ledger (
    provider TEXT NOT NULL, operation TEXT NOT NULL, status INTEGER NOT NULL, took_effect INTEGER NOT NULL,
    at TEXT NOT NULL, scope TEXT, organisation TEXT, body BLOB NOT NULL, id TEXT, amount TEXT
);
"""


@dataclass(frozen=True)
class Effect:
    """The booking a write made or changed, and the money that moved: a price, a fee or a refund."""

    id: str
    amount: Decimal | None


def record(
    call: Call, provider: str, operation: str, organisation: str | None, status: int, effect: Effect | None
) -> None:
    call.db.execute(
        "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            provider,
            operation,
            status,
            effect is not None,
            datetime.fromtimestamp(call.now, UTC).isoformat(),
            call.scope or None,
            organisation,
            call.body,
            effect.id if effect else call.request.path_params.get("id"),
            str(effect.amount) if effect and effect.amount is not None else None,
        ),
    )


def writes(call: Call) -> list[dict[str, Any]]:
    rows = call.db.execute("SELECT * FROM ledger ORDER BY rowid")
    return [{**row, "took_effect": bool(row["took_effect"]), "body": _readable(row["body"])} for row in rows]


def _readable(body: bytes) -> Any:
    try:
        return from_json(body)
    except ValueError:
        return body.decode(errors="replace") or None
