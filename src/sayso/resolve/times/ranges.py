"""Joins two times into a period, reading the end in the light of the start: "Friday 5pm to Sunday"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time

from .combine import combine, one, start_of
from .grammar import Piece, Until, parts_of
from .parts import DAY, DayPart, Days, Exact, Hours, Part, Setting, Shift, Span, Unreadable, Weekday
from .readings import Period, Reading, Readings


def read_range(pieces: Sequence[Piece | Until], setting: Setting) -> Readings:
    until, *others = (piece for piece in pieces if isinstance(piece, Until))
    if others:
        raise Unreadable("That names more than one range, and I need just one.")
    cut = pieces.index(until)
    if until.word == "-" and not cut:
        raise Unreadable("That range has no start.")

    def sides(since: datetime) -> tuple[list[Part], list[Part]]:
        then = replace(setting, since=since)
        first, last = parts_of(pieces[:cut], then) or [Exact(None)], parts_of(pieces[cut:], then)
        return first, _as_each_day(first, last) if _stands_apart(pieces) else last

    def read(side: int, since: datetime) -> Readings:
        return combine(_share(*sides(since))[side], replace(setting, since=since))

    if (until.word == "to" and not cut) or (until.word == "-" and _is_only_a_dash(*sides(setting.now))):
        return combine(parts_of(pieces, setting), setting)

    parts = [part for side in sides(setting.now) for part in side]
    starts = read(0, setting.now)
    periods: list[Reading] = []
    assumed, problem = starts.assumed, starts.problem
    for opening in starts.options:
        start = start_of(opening, setting)
        ends = read(1, start)
        closes = [end for option in ends.options if (end := _end_of(option, setting)).timestamp() > start.timestamp()]
        if not closes:
            continue
        later = [end for end in closes if end != _end_of(opening, setting)]  # "Saturday to Saturday" is a week
        end = min(later or closes, key=datetime.timestamp)
        if end - start > 366 * DAY:  # a year given once, at the end, is that of the start too
            start = start_of(read(0, end - 365 * DAY).options[0], setting)
        hours = _daily_hours(parts, start, setting)
        # An end that the clocks repeat or skip is offered both ways: datetimes in one zone compare by the wall.
        periods += [Period(start, each, hours) for each in closes if each == end or ends.problem]
        # "Until October" may stop at its first day, as well as at its last.
        is_open = any(isinstance(it, Period) and it.end - it.start > 27 * DAY for it in ends.options)
        assumed, problem = assumed or ends.assumed or is_open, problem or ends.problem
    if not periods:
        raise Unreadable("That range ends before it starts.")
    return Readings(tuple(periods), assumed, problem)


def _end_of(option: Reading, setting: Setting) -> datetime:
    return option.end if isinstance(option, Period) else start_of(option, setting)


def _is_only_a_dash(first: Sequence[Part], last: Sequence[Part]) -> bool:
    """In "12 June - 7pm", one side has the day and the other the time."""
    hours = [[isinstance(part, Hours | DayPart) for part in side] for side in (first, last)]
    return (all(hours[0]) and not any(hours[1])) or (all(hours[1]) and not any(hours[0]))


def _stands_apart(pieces: Sequence[Piece | Until]) -> bool:
    """Whether a comma or other words come before the last piece, as in "to Friday, in the morning"."""
    before, last = pieces[-2:] if len(pieces) > 1 else (None, None)
    return isinstance(before, Piece) and isinstance(last, Piece) and last.tokens[0].start > before.tokens[-1].end + 1


def _as_each_day(first: Sequence[Part], last: list[Part]) -> list[Part]:
    """Between two days, a closing part of the day holds for all of them."""
    *days, closing = last
    if isinstance(closing, DayPart) and all(isinstance(part, Days | Weekday) for part in (*first, *days)):
        return [*days, replace(closing, daily=True)]
    return last


def _is_window(part: Part) -> bool:
    return part.daily if isinstance(part, DayPart) else isinstance(part, Hours) and all(s.end for s in part.options)


def _share(first: list[Part], last: list[Part]) -> tuple[list[Part], list[Part]]:
    """Lend the start what was said only at the end, and keep a daily window out of both."""
    first, last = ([part for part in side if not _is_window(part)] for side in (first, last))
    opening, closing = one(Weekday, first), one(Weekday, last)
    if opening and closing and opening.number < closing.number and not one(Days, first):  # Monday to Friday next week
        first += [part for part in last if isinstance(part, Days) and len(part.options[0]) > 1]
    elif not any(isinstance(part, Days | Weekday | Shift | Exact) for part in first):  # morning to noon on Friday
        first += [part for part in last if isinstance(part, Days | Weekday)]
    return first, last


def _daily_hours(parts: Sequence[Part], start: datetime, setting: Setting) -> tuple[time, time] | None:
    """The window in "Monday to Wednesday, mornings only"."""
    windows = [part for part in parts if _is_window(part)]
    if not windows:
        return None
    period, *others = combine([Days((Span.of(start.date(), 2),)), *windows], setting).options
    if others or not isinstance(period, Period):
        raise Unreadable("I need am or pm with those hours.")
    return period.hours
