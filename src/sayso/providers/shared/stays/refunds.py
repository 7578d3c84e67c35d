"""What cancelling a stay gives back, and until when. No provider quotes it, so it is worked out from a timeline."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from sayso.kit import Money, describe_day, describe_time

_NO_REFUND = "Non-refundable"
_MARGIN = timedelta(minutes=1)  # errs toward the smaller refund, since the request takes a moment to arrive


class Deadline(Struct):
    before: Annotated[datetime, Meta(tz=True)]
    refund_amount: Decimal
    currency: str

    @property
    def refund(self) -> Money:
        return Money.of(self.refund_amount, self.currency)


def still_open(timeline: Sequence[Deadline], now: datetime) -> list[Deadline]:
    """List the deadlines that have yet to pass and would refund something, earliest first."""
    return sorted((step for step in timeline if step.before > now and step.refund_amount), key=lambda it: it.before)


def if_cancelled(timeline: Sequence[Deadline], now: datetime, currency: str) -> Money:
    ahead = [step for step in timeline if step.before > now + _MARGIN]
    return min(ahead, key=lambda step: step.before).refund if ahead else Money.of(0, currency)


def in_full(refunds: Sequence[Deadline], zone: str) -> str:
    steps = [f"{step.refund} back until {describe_time(step.before, zone)}" for step in refunds]
    return ", then ".join([*steps, "nothing"]) if steps else _NO_REFUND


def in_brief(refunds: Sequence[Deadline], total: Money, zone: str) -> str:
    if not refunds:
        return _NO_REFUND
    first = refunds[0]
    how_much = "Refundable" if total.within(first.refund) else f"Only {first.refund} back"
    return f"{how_much} until {describe_day(first.before.astimezone(ZoneInfo(zone)))}"
