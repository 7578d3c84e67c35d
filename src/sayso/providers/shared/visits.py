"""For the providers that connect to businesses one at a time."""

from datetime import UTC, datetime
from typing import Any

from sayso.kit import Business, Call, Mode, Term

BY_HAND = Term(label="Acceptance", text="A request, until they accept it")


def is_invented(call: Call[Any]) -> bool:
    return call.account.mode is Mode.SANDBOX


def ways_to_book(business: Business) -> str:
    ways = (business.page and f"book at {business.page}", business.phone and f"call {business.phone}")
    return " or ".join(filter(None, ways)) or "contact them"


def in_utc(moment: datetime, timespec: str = "seconds") -> str:
    return moment.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")
