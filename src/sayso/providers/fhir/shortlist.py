"""Which few of many free times to show."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import TypeVar
from zoneinfo import ZoneInfo

from sayso.kit import Offer, Window

T = TypeVar("T")

MOST_LISTED = 8


def shortlist(offers: Sequence[Offer], window: Window) -> list[Offer]:
    """The nearest to a time that was named. Otherwise some from each day, in time order."""
    in_order = sorted(offers, key=_start)
    if around := window.around:
        return sorted(in_order, key=lambda offer: abs(_start(offer) - around))[:MOST_LISTED]
    zone = ZoneInfo(window.zone)
    by_day = groupby(in_order, key=lambda offer: _start(offer).astimezone(zone).date())
    days = _evenly([list(day) for _, day in by_day], MOST_LISTED)
    turns = [number for turn in range(MOST_LISTED) for number, day in enumerate(days) if turn < len(day)]
    return [offer for number, day in enumerate(days) for offer in _evenly(day, turns[:MOST_LISTED].count(number))]


def _evenly(items: list[T], most: int) -> list[T]:
    count = min(most, len(items))
    return [items[place * len(items) // count] for place in range(count)]


def _start(offer: Offer) -> datetime:
    return offer.itinerary[0].starts_at
