"""Checks a model's typed time against our own reading of the user's words for it."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sayso.resolve.times import Instant, Now, Period, Readings

_CLOCK_SLACK = timedelta(minutes=2)  # "in an hour" was counted by the model a moment before us


class Checked(NamedTuple):
    readings: Readings
    is_in_doubt: bool = False
    """The readings are choices to put to the user."""


def checked(typed: Readings, ours: Readings, on_its_day: Readings | None, now: datetime) -> Checked:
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
