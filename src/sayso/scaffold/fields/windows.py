"""Windows: a day, part of one, or a longer stretch."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from sayso.core.request import Given, Source
from sayso.kit import Place, When, Window, WindowField
from sayso.resolve.counts import read_days
from sayso.resolve.times import Instant, Now, Period, Readings, read_time
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, asking, missing
from sayso.scaffold.fields.times import in_usual_hours, on_the_clock_of, on_the_same_day
from sayso.scaffold.fields.typed_times import read_given
from sayso.scaffold.render.questions import Doubt, quoted

_DAY = timedelta(days=1)
_EITHER_SIDE = timedelta(hours=2)
_SOON = timedelta(days=14)
_MOST_DAYS_OFFERED = 7
_RECURRING_DAY = re.compile(
    r"(?i)(?:on )?(?:the )?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\d\d?(?:st|nd|rd|th))\b(?: [a-z]+)?"
)


def resolve_window(field: WindowField, given: Given, context: Context) -> Reading:
    place = context.value(field.zone_of) or context.place
    zone = place.zone if isinstance(place, Place) else context.zone
    if isinstance(given.value, Window):
        windows, problem = [given.value if given.tie else _moved_to(zone, given.value)], None
    elif isinstance(given.value, When) and given.value.at:  # from a shift, or another step
        windows, problem = _windows(field, Instant(given.value.at), zone, context.now), None
    elif not given.words:
        return missing(field, given)
    else:
        said_at = given.said_at or context.now
        readings, is_in_doubt = read_given(given, partial(_read, field, zone=zone, context=context), zone, context)
        windows = [window for option in readings.options for window in _windows(field, option, zone, said_at)]
        if is_in_doubt and len(set(windows)) > 1:
            return asking(field, given, Doubt.NOT_AS_WORDED, quoted(given.heard), options=dict.fromkeys(windows))
        problem = readings.problem
        if readings.assumed or (field.span == "day" and any(isinstance(it, Instant) for it in readings.options)):
            given = given.but(source=Source.ASSUMED)
    windows = list(dict.fromkeys(windows))
    if problem or len(windows) != 1:
        return asking(field, given, Doubt.PROBLEM if problem else Doubt.MISSING, problem, options=windows)
    if windows[0].end <= context.now:
        return asking(field, given, Doubt.PASSED, windows[0])
    return Reading(given, windows[0])


def _moved_to(zone: str, picked: Window) -> Window:
    if picked.zone == zone:
        return picked
    moments = {"start": picked.start, "end": picked.end, "around": picked.around}
    return picked.but(zone=zone, **{name: on_the_clock_of(zone, at, picked.zone) for name, at in moments.items() if at})


def _read(field: WindowField, given: Given, zone: str, context: Context) -> Readings:
    said_at = (given.said_at or context.now).astimezone(ZoneInfo(context.zone))
    same_day = on_the_same_day(given, said_at, zone) if isinstance(given.earlier, When) else None
    readings = same_day or _read_words(field, given.words, said_at, zone, context.value(field.after))
    return in_usual_hours(readings, field.usual)


def _read_words(field: WindowField, words: str, said_at: datetime, zone: str, anchor: object) -> Readings:
    if field.span != "any" and not field.after and re.fullmatch(r"\d\d?", words):  # a day was asked for, not an hour
        return replace(read_time(f"the {words}", said_at, ZoneInfo(zone)), assumed=True)
    if not isinstance(anchor, Window):
        return read_time(words, said_at, ZoneInfo(zone))
    if days := read_days(words):
        day = Window.whole(anchor.day + days * _DAY, zone)
        return Readings((Period(day.start, day.end),))
    if _RECURRING_DAY.fullmatch(words):  # "back Monday" is the Monday after leaving, however far off that is
        said_at = max(said_at, Window.whole(anchor.day, zone).start + _DAY / 2)
    return read_time(words, said_at, ZoneInfo(zone))


def _windows(field: WindowField, option: Now | Instant | Period, zone: str, said_at: datetime) -> list[Window]:
    """Turn one reading into what the field needs. A longer stretch than it can take becomes days to choose from."""
    if isinstance(option, Period):
        window = _window(option.start, option.end, zone).but(hours=option.hours)
    else:
        at = option.at if isinstance(option, Instant) else said_at
        day = Window.whole(at.astimezone(ZoneInfo(zone)).date(), zone)
        window = _window(max(at - _EITHER_SIDE, day.start), min(at + _EITHER_SIDE, day.end), zone)
    if field.span == "any" and isinstance(option, Now):
        return [_window(said_at, said_at + _SOON, zone)]
    if field.span == "any":
        return [window.but(around=option.at) if isinstance(option, Instant) else window]
    day = Window.whole(window.day, zone)
    if window.end > day.end + _DAY / 2:
        days = (Window.whole(window.day + number * _DAY, zone) for number in range(_MOST_DAYS_OFFERED))
        return [day for day in days if day.start < window.end]
    rest_of_today = window.start <= said_at and window.end == day.end and not window.hours
    return [day if field.span == "date" or rest_of_today else window]


def _window(start: datetime, end: datetime, zone: str) -> Window:
    return Window(start=start.astimezone(UTC), end=end.astimezone(UTC), zone=zone)
