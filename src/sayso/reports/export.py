"""The log as JSON, an object an entry, and back again."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from sayso.core.entries import Entry
from sayso.core.versions import read_fact


class ExportError(Exception):
    """The file is not an exported log. The message says where, and why."""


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


def read_export(path: Path, plan_id: str) -> list[Entry]:
    """The entries that a plan's story may need, from `log export` or `user export`, of one user or several."""
    by_user: dict[str, list[Entry]] = {}
    for number, line in _lines(path):
        try:
            row = json.loads(line)
            if row["plan"] in (None, plan_id):
                by_user.setdefault(row["user"], []).append(_entry(row))
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ExportError(f"line {number} is not a log entry that this version can read") from None
    return next((found for found in by_user.values() if any(it.fact.about() for it in found)), [])


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")  # as PowerShell saves a command's output
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            # `user export` opens and closes its list on lines of their own, and has an entry on each between.
            text = line.strip().removeprefix(",")
            if text and text != "]}" and not text.endswith('"log": ['):
                yield number, text


def _entry(row: dict[str, Any]) -> Entry:
    fact = read_fact(row["kind"], row["version"], json.dumps(row["body"]))
    return Entry(int(row["seq"]), datetime.fromisoformat(row["at"]), row["cause"], fact)
