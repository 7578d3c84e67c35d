"""The log as JSON, an object an entry."""

from typing import Any

from sayso.core.entries import Entry


def entry_as_json(user: str, entry: Entry) -> dict[str, Any]:
    fact = entry.fact
    return {
        "user": user,
        "seq": entry.seq,
        "at": entry.at.isoformat(),
        "kind": fact.kind,
        "version": fact.version,
        "actor": fact.actor,
        "plan": fact.about(),
        "cause": entry.cause,
        "body": fact.model_dump(mode="json"),
    }
