"""What has been spent, and over which period a cap counts it."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime

from sayso.core.rules import Cap
from sayso.kit import Frozen, Mode, Money, Window

RATES_LIFE = timedelta(days=7)


class Charge(Frozen):
    """A sum that the user owes or has paid. It counts from the claim, so a pending or unknown attempt counts too."""

    key: str
    at: AwareDatetime
    domain: str
    mode: Mode
    amount: Money | None
    """None is unknown. A refund is negative, and is dated with what it refunds."""
    due_later: Money | None = None
    """Owed on top, and not through Sayso. It counts toward caps, but is not reported as spent."""
    direct: bool = False
    """The user pays it themselves, so Sayso moves no money."""
    final: bool = False
    """It belongs to a booking that has ended."""


class Rates(Frozen):
    day: date
    source: str
    per_euro: dict[str, Decimal]

    def between(self, old: str, new: str) -> Decimal | None:
        rates = {"EUR": Decimal(1), **self.per_euro}
        return rates[new] / rates[old] if old in rates and new in rates else None


class CapCheck(Frozen):
    """One cap against one price, as a card shows it. It is a term of the proposal, so the rate used is in the log."""

    cap: str
    hard: bool
    over: bool
    spent: Money | None
    """Before this price. None if that cannot be worked out."""
    text: str


class Usage(NamedTuple):
    """What counts toward a cap in its current period. Real money and play money are counted apart."""

    cap: Cap
    is_real: bool
    spent: Money | None
    """None if it cannot be worked out."""


class Clock(NamedTuple):
    now: datetime
    zone: str
    session_began: datetime


def since(cap: Cap, clock: Clock) -> datetime | None:
    """Return when the period that the cap now covers began, or None for a cap on each booking."""
    return {**period_starts(clock.now, clock.zone), "session": clock.session_began, "period": cap.starts}.get(cap.per)


def period_starts(now: datetime, zone: str) -> dict[str, datetime]:
    """Return when the present "day", "week" and "month" began in a zone."""
    today = now.astimezone(ZoneInfo(zone)).date()
    firsts = {"day": today, "week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    return {period: Window.whole(first, zone).start for period, first in firsts.items()}
