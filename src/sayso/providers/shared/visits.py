"""For the providers that connect to businesses one at a time."""

from datetime import UTC, datetime
from typing import Any

from sayso.kit import Business, Call, Failure, Mode, Money, Refusal, Term

BY_HAND = Term(label="Acceptance", text="A request, until they accept it")
SELF_BOOKED = Term(label="Booking", text="You book it yourself")


def booking_fact(*, by_hand: bool) -> Term:
    return Term(label="Booking", text="On request" if by_hand else "Confirmed at once")


def cancelling_fact(late_fee: Money | None, their_policy: str) -> Term:
    """A business's own words may name a cost that its figures do not."""
    if late_fee and late_fee.amount:
        return Term(label="Cancelling", text=f"Cancelling can cost {late_fee}")
    return Term(label="Cancelling", text="Cancellation fee unknown" if their_policy else "No cancellation fee listed")


def is_invented(call: Call[Any]) -> bool:
    return call.account.mode is Mode.SANDBOX


def no_longer_listed() -> Refusal:
    words = "it is no longer connected to me, so contact it directly"
    return Refusal(Failure.SETUP, words, detail="it is no longer listed in sayso.toml")


def ways_to_book(business: Business) -> str:
    ways = (business.page and f"book at {business.page}", business.phone and f"call {business.phone}")
    return " or ".join(filter(None, ways)) or "contact them"


def in_utc(moment: datetime, timespec: str = "seconds") -> str:
    return moment.astimezone(UTC).isoformat(timespec=timespec).replace("+00:00", "Z")
