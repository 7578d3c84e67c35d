"""How an offer stands against the user's caps and rules, in words."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sayso.core.caps import CapReading
from sayso.core.conversation import Conversation
from sayso.core.rules import Rule
from sayso.core.spending import CapCheck, Usage
from sayso.kit import Money, Offer
from sayso.scaffold.render.text import with_year

SO_FAR = {"day": "today", "week": "this week", "month": "this month", "session": "this session"}


def as_shown(reading: CapReading, chat: Conversation, now: datetime) -> CapCheck:
    """Word a reading for a card. Where the user's own midnight is not the cap's, it names the cap's zone."""
    cap, zone = reading.cap, chat.zone_of(reading.cap)
    text = f"{cap.text}: {_sums(reading) if reading.total else _why_unknown(reading)}"
    offsets = {now.astimezone(ZoneInfo(it)).utcoffset() for it in (zone, chat.local_zone)}
    if cap.per in ("day", "week", "month") and len(offsets) > 1:
        text += f". Its {cap.per} goes by the time in {zone}"
    return CapCheck(cap=cap.id, hard=reading.hard, over=reading.over, spent=reading.spent, text=text)


def how_much_is_spent(usage: Usage) -> str:
    """Say how much of a cap has been used, and how much of it is left."""
    cap, spent = usage.cap, usage.spent
    period = SO_FAR.get(cap.per, "so far") + ("" if usage.is_real else " in sandbox and test bookings")
    if spent is None:
        return f"What is spent {period} can't be worked out, as a charge or an exchange rate is unknown"
    gap = spent.but(amount=abs(cap.amount.amount - spent.amount))
    return f"{spent} spent {period}, {gap} {'left' if spent.within(cap.amount) else 'over'}"


def over_the_limit(limit: CapCheck) -> str:
    return f"That would pass the limit set by whoever runs Sayso, which no confirmation can. {limit.text}."


def forbidden(rule: Rule) -> str:
    return f"Your rule forbids that: {rule.text}. Remove it first."


def warning(check: CapCheck, offer: Offer | None, *, or_dearer: bool) -> str:
    which = f" with {offer.title}{' or anything dearer' if or_dearer else ''}" if offer else ""
    return f"Mind your cap{which}. {check.text}."


def _sums(reading: CapReading) -> str:
    most, rates = reading.cap.amount, reading.rates
    is_over = reading.total is not None and not reading.total.within(most)
    text = f"this makes {reading.total} against {most}{', which is over' if is_over else ''}"
    if reading.factors and rates:
        used = ", ".join(f"1 {old} = {factor:.5g} {most.currency}" for old, factor in reading.factors.items())
        text += f" (at {used}, {rates.source} for {with_year(rates.day)})"
    if isinstance(reading.due_later, Money):
        return f"{text}. That counts the {reading.due_later} due later"
    return f"{text}. A further sum is due later, which is unknown and so not counted" if reading.due_later else text


def _why_unknown(reading: CapReading) -> str:
    cause = "this price is unknown" if reading.price is None else "an earlier charge is unknown"
    if lacking := [old for old, factor in reading.factors.items() if factor is None]:
        cause = f"there is no current rate from {' or '.join(lacking)} to {reading.cap.amount.currency}"
    return f"it can't be checked, as {cause}, so it counts as exceeded"
