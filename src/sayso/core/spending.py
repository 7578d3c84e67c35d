"""What has been spent, and whether a price fits under a cap. What cannot be worked out counts as over."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime

from sayso.core.rules import Cap
from sayso.kit import Frozen, Mode, Money, Window, describe_day

RATES_LIFE = timedelta(days=7)


class Charge(Frozen):
    """Counted from the moment of the claim, so a pending or unknown attempt counts too."""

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
    """One cap against one price. It is a term of the proposal, so the rate used is in the log."""

    cap: str
    hard: bool
    over: bool
    spent: Money | None
    """Before this price. None if that cannot be worked out."""
    text: str


class Clock(NamedTuple):
    now: datetime
    zone: str
    session_began: datetime


def since(cap: Cap, clock: Clock) -> datetime | None:
    """When the stretch that the cap now covers began. None for a cap on each booking."""
    today = clock.now.astimezone(ZoneInfo(clock.zone)).date()
    first = {"day": today, "week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    if cap.per in first:
        return Window.whole(first[cap.per], clock.zone).start
    return {"session": clock.session_began, "period": cap.starts}.get(cap.per)


def applies(cap: Cap, domain: str, now: datetime) -> bool:
    return cap.covers(domain) and (cap.starts or now) <= now and not (cap.until and cap.until <= now)


def check(
    cap: Cap,
    price: Money | None,
    due_later: Money | Literal["unknown"] | None,
    earlier: Sequence[Charge],
    rates: Rates | None,
    *,
    hard: bool,
) -> CapCheck:
    """Check a price, and any known sum due later, against a cap. `earlier` is what already counts toward it."""
    currency = cap.amount.currency
    amounts = [charge.amount for charge in earlier] + [charge.due_later for charge in earlier if charge.due_later]
    owed = [price, due_later] if isinstance(due_later, Money) else [price]
    foreign = sorted({amount.currency for amount in (*owed, *amounts) if amount and amount.currency != currency})
    factors = {old: rates.between(old, currency) if rates else None for old in foreign} | {currency: Decimal(1)}
    spent, total = _sum(amounts, factors, currency), _sum([*owed, *amounts], factors, currency)
    if total is None:
        lacking = [old for old in foreign if factors[old] is None]
        unknown = "this price is unknown" if price is None else "an earlier charge is unknown"
        cause = f"there is no current rate from {' or '.join(lacking)} to {currency}" if lacking else unknown
        text = f"{cap.text}: it can't be checked, as {cause}, so it counts as exceeded"
        return CapCheck(cap=cap.id, hard=hard, over=True, spent=spent, text=text)
    over = not total.within(cap.amount)
    text = f"{cap.text}: this makes {total} against {cap.amount}{', which is over' if over else ''}"
    if foreign and rates:
        used = ", ".join(f"1 {old} = {factors[old]:.5g} {currency}" for old in foreign)
        text += f" (at {used}, {rates.source} for {describe_day(rates.day)} {rates.day.year})"
    if isinstance(due_later, Money):
        text += f". That counts the {due_later} due later"
    elif due_later:
        text += ". A further sum is due later, which is unknown and so not counted"
    return CapCheck(cap=cap.id, hard=hard, over=over, spent=spent, text=text)


def unacknowledged(shown: Iterable[CapCheck], now: Iterable[CapCheck]) -> bool:
    """Whether a cap would now be passed in a way that the card did not show."""
    seen = {check.cap: check.spent for check in shown if check.over and not check.hard}

    def was_shown(check: CapCheck) -> bool:
        if check.cap not in seen or check.hard:
            return False
        then = seen[check.cap]
        return check.spent == then or bool(check.spent and then and check.spent.within(then))

    return any(check.over and not was_shown(check) for check in now)


def _sum(amounts: Sequence[Money | None], factors: dict[str, Decimal | None], currency: str) -> Money | None:
    total = Decimal()
    for amount in amounts:
        if amount is None or (factor := factors[amount.currency]) is None:
            return None
        total += amount.amount * factor
    return Money.of(total, currency)
