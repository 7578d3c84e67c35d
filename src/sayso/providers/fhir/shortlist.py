"""Which few of many free times to show."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import TypeVar
from zoneinfo import ZoneInfo

from sayso.kit import Offer, Window
from sayso.providers.shared.offers import first_screen_then_more

T = TypeVar("T")


def shortlist(offers: Sequence[Offer], window: Window) -> tuple[Offer, ...]:
    return first_screen_then_more(partial(_few, offers, window))


def _few(offers: Sequence[Offer], window: Window, most: int) -> list[Offer]:
    """The nearest to a time that was named. Otherwise some from each day, in time order."""
    in_order = sorted(offers, key=_start)
    if around := window.around:
        return sorted(in_order, key=lambda offer: abs(_start(offer) - around))[:most]
    zone = ZoneInfo(window.zone)
    by_day = groupby(in_order, key=lambda offer: _start(offer).astimezone(zone).date())
    days = _evenly([list(day) for _, day in by_day], most)
    turns = [number for turn in range(most) for number, day in enumerate(days) if turn < len(day)]
    return [offer for number, day in enumerate(days) for offer in _evenly(day, turns[:most].count(number))]


def _evenly(items: list[T], most: int) -> list[T]:
    count = min(most, len(items))
    return [items[place * len(items) // count] for place in range(count)]


def _start(offer: Offer) -> datetime:
    return offer.itinerary[0].starts_at
