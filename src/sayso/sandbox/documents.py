"""What a business keeps besides its bookings, such as customers: JSON, by kind and id."""

import json
from typing import Any

from sayso.sandbox.calls import Call

SCHEMA = """
CREATE TABLE IF NOT EXISTS documents (
    business TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, scope TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (business, kind, id)
);
"""

Json = dict[str, Any]


def put(call: Call, business: str, kind: str, key: str, body: Json) -> None:
    row = (business, kind, key, call.scope, json.dumps(body))
    call.db.execute("REPLACE INTO documents VALUES (?, ?, ?, ?, ?)", row)


def get(call: Call, business: str, kind: str, key: str) -> Json | None:
    row = call.db.execute(
        "SELECT body FROM documents WHERE business = ? AND kind = ? AND id = ?", (business, kind, key)
    ).fetchone()
    return json.loads(row["body"]) if row else None


def listed(call: Call, business: str, kind: str) -> list[Json]:
    rows = call.db.execute(
        "SELECT body FROM documents WHERE business = ? AND kind = ? ORDER BY rowid", (business, kind)
    )
    return [json.loads(row["body"]) for row in rows]
