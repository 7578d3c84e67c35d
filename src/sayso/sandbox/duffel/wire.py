"""How Duffel writes things: answers, ids, instants, durations and money."""

import secrets
import string
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from starlette.responses import JSONResponse, Response

from sayso.sandbox.duffel.errors import not_found, request_id
from sayso.sandbox.duffel.incoming import Paging, cursor

Json = dict[str, Any]

CURRENCY = "USD"
ID_ALPHABET = string.ascii_letters + string.digits
REFERENCE_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
TIMESPECS = {0: "seconds", 3: "milliseconds", 6: "microseconds"}


def answer(data: Json | list[Json], status: int = 200) -> Response:
    return JSONResponse({"data": data}, status, {"x-request-id": request_id()})


def page(rows: list[Json], asked: Paging, after: str | None) -> Response:
    meta = {"limit": asked.limit, "before": None, "after": after}
    return JSONResponse({"data": rows, "meta": meta}, headers={"x-request-id": request_id()})


def page_of(every_row: list[Json], asked: Paging) -> Response:
    start = asked.position or 0
    end = start + asked.limit
    return page(every_row[start:end], asked, cursor(end) if end < len(every_row) else None)


def new_id(prefix: str) -> str:
    return f"{prefix}_0000{''.join(secrets.choice(ID_ALPHABET) for _ in range(16))}"


def child_id(prefix: str, parent_id: str, index: int) -> str:
    """An id that says where it came from, so that what it names need not be stored."""
    return f"{prefix}_{parent_id.partition('_')[2]}{index:02}"


def parent_of(child: str, prefix: str, parent_prefix: str) -> tuple[str, int]:
    """Undo `child_id`."""
    kind, _, rest = child.partition("_")
    if kind != prefix or not (rest.isascii() and rest[-2:].isdigit()):
        raise not_found()
    return f"{parent_prefix}_{rest[:-2]}", int(rest[-2:])


def new_reference() -> str:
    return "".join(secrets.choice(REFERENCE_ALPHABET) for _ in range(6))


def instant(at: float | None, digits: int = 6) -> str | None:
    if at is None:
        return None
    return datetime.fromtimestamp(at, UTC).isoformat(timespec=TIMESPECS[digits]).replace("+00:00", "Z")


def duration(seconds: int) -> str:
    days, hours, minutes = seconds // 86_400, seconds // 3600 % 24, seconds // 60 % 60
    time = (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "")
    return "P" + (f"{days}D" if days else "") + (f"T{time}" if time else "")


def dollars(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def money(name: str, cents: int | None) -> Json:
    return {f"{name}_amount": None if cents is None else str(dollars(cents)), f"{name}_currency": CURRENCY}
