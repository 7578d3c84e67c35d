"""Checks a model's typed time against our own reading of the user's words for it."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sayso.core.request import Given
from sayso.resolve.times import Instant, Now, Period, Readings, is_time_of_day, read_time
from sayso.scaffold.fields.context import Context

_CLOCK_SLACK = timedelta(minutes=2)  # "in an hour" was counted by the model a moment before us
_LEAD_IN = re.compile(r"(?i)^(?:at|by|for|to|around|about) ")
_WEEK = timedelta(weeks=1)
_WEEKDAY, _DAY_OF_A_MONTH = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", r"(?:the )?\d\d?(?:st|nd|rd|th)"
_BARE_DAY = re.compile(rf"(?i)\b(?:on )?(?:(?:the )?{_WEEKDAY}(?:,? {_DAY_OF_A_MONTH})?|{_DAY_OF_A_MONTH})\b")


class Checked(NamedTuple):
    readings: Readings
    is_in_doubt: bool = False
    """The readings are choices to put to the user."""


def read_given(given: Given, read: Callable[[Given], Readings], zone: str, context: Context) -> Checked:
    """Read a time. One that a model has typed is checked against our own reading of the user's words."""
    typed = read(given)
    if not given.heard or given.tie:
        return Checked(typed)
    theirs = given.but(words=given.heard)
    ours, days = read(theirs), _days_of(typed, zone)
    dated = _with_its_date(given.heard, days[0], _days_of(ours, zone), context) if days else None
    return _checked(typed, ours, read(theirs.but(words=dated)) if dated else None, context.now)


def on_day(day: date, hour: str) -> str:
    """Put a date before words for an hour, such as "around 8"."""
    return f"{day} at {_LEAD_IN.sub('', hour)}"


def _days_of(readings: Readings, zone: str) -> list[date]:
    starts = (it.at if isinstance(it, Instant) else it.start for it in readings.options if not isinstance(it, Now))
    return [start.astimezone(ZoneInfo(zone)).date() for start in starts]


def _with_its_date(words: str, day: date, ours: list[date], context: Context) -> str | None:
    """Put the typed day into words that leave it open: an hour alone, or a bare day of the month or of the week."""
    if is_time_of_day(words, context.now):
        return on_day(day, words)
    bare = _BARE_DAY.search(words)
    if bare is None or not ours or day in ours:
        return None
    hour = words.replace(bare[0], "", 1).strip(" ,")
    if hour and not is_time_of_day(hour, context.now):
        return None
    eve = datetime.combine(day - timedelta(days=1), time(12), UTC)
    if day not in _days_of(read_time(bare[0], eve), "UTC"):
        return None
    # A weekday alone is the next one, unless the user has plans around a later one.
    has_plans_then = any(it > ours[0] and abs(it - day) < _WEEK for it in context.days)
    if not (has_plans_then or re.search(r"\d", bare[0])):
        return None
    return on_day(day, hour) if hour else str(day)


def _checked(typed: Readings, ours: Readings, on_its_day: Readings | None, now: datetime) -> Checked:
    """Settle on one reading where the two agree, and otherwise offer both.

    `on_its_day` reads words that leave the date open on the typed day, which the model may have had from elsewhere.
    """
    if ours.problem or not ours.options:  # words that we cannot read are no reason to ask
        return Checked(replace(typed, assumed=True))
    if typed.problem or len(typed.options) != 1:
        return Checked(ours)
    ours, on_its_day = _of_its_kind(typed, ours), on_its_day and _of_its_kind(typed, on_its_day)
    if agreed := _agreed(typed, ours, now):
        return Checked(agreed)
    if on_its_day and (agreed := _agreed(typed, on_its_day, now)):
        return Checked(replace(agreed, assumed=True))
    return Checked(Readings(tuple(dict.fromkeys(typed.options + (on_its_day or ours).options))), is_in_doubt=True)


def _of_its_kind(typed: Readings, ours: Readings) -> Readings:
    """Let the model say whether words such as "5 to 7" are a range or a moment."""
    alike = tuple(it for it in ours.options if isinstance(it, Period) == isinstance(typed.options[0], Period))
    return replace(ours, options=alike, assumed=True) if 0 < len(alike) < len(ours.options) else ours


def _agreed(typed: Readings, ours: Readings, now: datetime) -> Readings | None:
    """Take our reading if it lies within the model's, or else the model's if the two overlap."""
    if len(ours.options) != 1:
        return None
    (first, last), (start, end) = _span(typed.options[0], now), _span(ours.options[0], now)
    if first - _CLOCK_SLACK <= start and end <= last + _CLOCK_SLACK and not getattr(typed.options[0], "hours", None):
        return ours
    if typed.options == ours.options:
        return ours
    return replace(typed, assumed=True) if first <= end and start <= last else None


def _span(reading: Now | Instant | Period, now: datetime) -> tuple[datetime, datetime]:
    """Return the first and last moments, so that one day does not touch the next."""
    if isinstance(reading, Period):
        return reading.start, reading.end - 2 * _CLOCK_SLACK
    moment = reading.at if isinstance(reading, Instant) else now
    return moment, moment
