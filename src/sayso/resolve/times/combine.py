"""Lays the parts of one phrase on the calendar: first which days, then which hours of them, then which moments."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import TypeVar

from sayso.kit.clock import describe_clock, describe_day

from .almanac import add, add_days, add_months, both_folds, coming, is_skipped, on_the_wall, real, week_of
from .parts import (
    DAY,
    HOUR,
    WEEK,
    Around,
    DayPart,
    Days,
    Edge,
    Exact,
    Hours,
    Length,
    Part,
    Portion,
    Setting,
    Shift,
    Slot,
    Span,
    Unreadable,
    Weekday,
)
from .readings import Instant, Now, Period, Reading, Readings
from .tokens import MONTHS, WEEKDAYS

P = TypeVar("P", bound=Part)

_MIDNIGHT = timedelta(0)
_EDGES = {
    "early": DayPart("early part of the day", Slot(5 * HOUR, 10 * HOUR), (0 * HOUR, 12 * HOUR)),
    "late": DayPart("late part of the day", Slot(16 * HOUR, DAY), (14 * HOUR, 25 * HOUR)),
}
_CLASH = "That names more than one time, and I need just one."


def one(kind: type[P], parts: Iterable[Part]) -> P | None:
    """The phrase's part of this kind, if it has one."""
    found = {part for part in parts if isinstance(part, kind)}
    if len(found) > 1:
        raise Unreadable(_CLASH)
    return found.pop() if found else None


def start_of(option: Reading, setting: Setting) -> datetime:
    if isinstance(option, Now):
        return setting.now.astimezone(setting.zone)
    return option.at if isinstance(option, Instant) else option.start


def is_ahead(option: Reading, moment: datetime) -> bool:
    """The current minute still counts, since "3pm" sent at 3pm arrives some seconds after."""
    if isinstance(option, Period):
        return option.end.timestamp() > moment.timestamp()
    return isinstance(option, Now) or option.at.timestamp() >= moment.replace(second=0, microsecond=0).timestamp()


def combine(parts: Sequence[Part], setting: Setting) -> Readings:
    """Every reading of the parts, in no order, and including those already past."""
    if length := one(Length, parts):
        return _lasting(length, [part for part in parts if part != length], setting)
    shift = one(Shift, parts)
    if shift and shift.by.elapsed:
        return _elapsed(shift, [part for part in parts if part != shift], setting)
    if exact := one(Exact, parts):
        if any(part not in (exact, Days.on(setting.today)) for part in parts):
            raise Unreadable(_CLASH)
        return Readings((Instant(exact.at.astimezone(setting.zone)) if exact.at else Now(),))

    days, day_part = _days(parts, setting), one(DayPart, parts)
    if days and (edge := one(Edge, parts)):
        days, day_part = replace(days, assumed=True), day_part.half(edge.which) if day_part else _EDGES[edge.which]
    slots = _slots(one(Hours, parts), day_part)
    if not days and day_part and day_part.daily:
        days = Days((Span.of(setting.today, 8),), assumed=True)
    if days:
        each: Sequence[Slot | None] = slots or (None,)
        placed = _merge(_place(span, slot, setting) for span in days.options for slot in each)
        return Readings(placed.options, days.assumed, days.problem or placed.problem)
    if not slots:
        raise Unreadable("I couldn't find a day or a time in that.")
    return _merge(_next_occurrence(slot, setting) for slot in slots)


def _merge(several: Iterable[Readings]) -> Readings:
    options: list[Reading] = []
    problem = None
    for readings in several:
        options += readings.options
        problem = problem or readings.problem
    return Readings(tuple(options), problem=problem)


def _lasting(length: Length, parts: Sequence[Part], setting: Setting) -> Readings:
    if not parts:
        raise Unreadable("That says how long, but not when.")
    readings = combine(parts, setting)
    starts = [start_of(option, setting) for option in readings.options]
    periods = []
    for option, start in zip(readings.options, starts, strict=True):
        if isinstance(option, Period) and (length.duration.elapsed or start.time() != time() or option.hours):
            raise Unreadable("With a length of time, I need the day or the time at which it starts.")
        periods.append(Period(start, add(start, length.duration)))
    return Readings(tuple(periods), readings.assumed or length.assumed, readings.problem)


def _elapsed(shift: Shift, parts: Sequence[Part], setting: Setting) -> Readings:
    if not shift.anchored and any(part != Days.on(setting.today) for part in parts):
        raise Unreadable(_CLASH)
    origins = combine(parts, setting) if shift.anchored else Readings((Now(),), shift.assumed)
    if any(isinstance(origin, Period) for origin in origins.options):
        raise Unreadable("To count hours or minutes, I need a time of day to count from.")
    moved = (add(start_of(origin, setting), shift.by, shift.sign) for origin in origins.options)
    return replace(origins, options=tuple(map(Instant, moved)))


def _days(parts: Sequence[Part], setting: Setting) -> Days | None:
    days, weekday, shift = _agreed_days(parts), one(Weekday, parts), one(Shift, parts)
    if around := one(Around, parts):
        if not days and weekday:
            days, weekday = _weekday_alone(weekday, setting), None
        if not days or len(days.options[0]) > 1:
            raise Unreadable("I need a day to tell which week that is.")
        options = tuple(each for span in days.options for each in _around(span.start, around))
        days = replace(days, options=options, assumed=days.assumed or around.kind in ("week from", "long weekend"))
        if weekday and parts.index(weekday) > parts.index(around):  # "the week of Monday the 6th"
            weekday = None
    if days and (portion := one(Portion, parts)):
        days = Days(tuple(_portion(span, portion) for span in days.options), assumed=True)
    if shift and not shift.anchored:
        if days:
            raise Unreadable(_CLASH)
        day = add_days(setting.today, shift.by, shift.sign)
        # "Friday in two weeks" is the Friday of the week reached.
        days = Days((week_of(day),), assumed=True) if weekday else Days.on(day, assumed=shift.assumed)
    if weekday and weekday.which in ("before", "after"):
        days = _weekday_beside(weekday, days)
    elif weekday:
        days = _weekday_among(weekday, days, setting) if days else _weekday_alone(weekday, setting)
    if shift and shift.anchored:
        if not days:
            raise Unreadable("I need a day to count from.")
        spans = (Span.of(add_days(span.start, shift.by, shift.sign), len(span)) for span in days.options)
        days = replace(days, options=tuple(spans), assumed=days.assumed or shift.assumed)
    return days


def _around(day: date, around: Around) -> list[Span]:
    week = week_of(day)
    if around.kind == "week":
        return [week]
    if around.kind == "week from":  # from a Tuesday, Wednesday or Thursday, it may well mean the calendar week
        return [Span.of(day, 7), week] if 1 <= day.weekday() <= 3 else [Span.of(day, 7)]
    if around.kind == "long weekend" and day.weekday() == 0:
        return [Span.of(day - 2 * DAY, 3)]
    is_bridged = around.kind == "long weekend" and day.weekday() in (3, 4)
    return [Span(day if is_bridged else week.start + 5 * DAY, week.end)]


def _agreed_days(parts: Sequence[Part]) -> Days | None:
    """Days may be named twice, as in "tomorrow, the 11th", so long as one lies within the other."""
    named = sorted((part for part in parts if isinstance(part, Days)), key=lambda days: len(days.options[0]))
    if not named:
        return None
    spans = named[0].options
    for other in named[1:]:
        spans = tuple(s for s in spans if any(o.start <= s.start and s.end <= o.end for o in other.options))
    if not spans:
        raise Unreadable("That names two different days, and I need just one.")
    return replace(named[0], options=spans)


def _portion(span: Span, portion: Portion) -> Span:
    days = span.days()[slice(*(portion.of_week if len(span) <= 7 else portion.of_month))]
    if len(span) < 5 or not days:
        raise Unreadable("That is too short a time to take a part of, so please name the day.")
    return Span.of(days[0], len(days))


def _weekday_beside(weekday: Weekday, days: Days | None) -> Days:
    if not days:
        raise Unreadable("I need a day to count from.")
    since = (it.end if weekday.which == "after" else it.start - WEEK - (weekday.days - 1) * DAY for it in days.options)
    return replace(days, options=tuple(Span.of(coming(weekday.number, day), weekday.days) for day in since))


def _weekday_alone(weekday: Weekday, setting: Setting) -> Days:
    since = setting.since.date()
    soonest = coming(weekday.number, since)
    if weekday.which == "last":
        return Days.on(soonest - WEEK)
    if weekday.which == "next":
        # Taken as that day of next week. Many mean the very next one, and on a Sunday many mean the week after.
        day = coming(weekday.number, week_of(setting.today).end)
        split = day != coming(weekday.number, setting.today + DAY) or setting.today.weekday() == 6
        return Days.on(day, assumed=split and weekday.number != setting.today.weekday())
    if soonest == since and not weekday.which:
        return Days.on(soonest, soonest + WEEK)
    # Late in a week, "this Monday" may be the one just gone.
    return Days.on(soonest, assumed=weekday.which == "this" and soonest >= week_of(since).end)


def _weekday_among(weekday: Weekday, days: Days, setting: Setting) -> Days:
    if found := [day for span in days.options for day in span.days() if day.weekday() == weekday.number]:
        too_far = weekday.which in ("this", "next") and found[0] - setting.today > 2 * WEEK
        return Days.on(*found[:5], assumed=days.assumed or too_far)
    named, name = days.options[0].start, WEEKDAYS[weekday.number].title()
    if len(days.options[0]) > 1:
        raise Unreadable(f"There is no {name} among those days.")
    actual = f"{named.day} {MONTHS[named.month - 1].title()} {named.year} is a {WEEKDAYS[named.weekday()].title()}"
    nearest = coming(weekday.number, named - 3 * DAY)
    later = (add_months(named, count) for count in range(1, 12) if days.any_month)
    agreeing = [day for day in later if (day.day, day.weekday()) == (named.day, weekday.number)]
    return Days.on(named, nearest, *agreeing[:1], problem=f"{actual}, not a {name}.")


def _slots(hours: Hours | None, day_part: DayPart | None) -> Sequence[Slot]:
    if not day_part:
        return hours.options if hours else ()
    if not hours:
        return (day_part.window,)
    earliest, latest = day_part.reach
    # The small hours belong to the night before them: "Friday night at 1" is on Saturday.
    next_day = (Slot(slot.start + DAY, slot.end and slot.end + DAY) for slot in hours.options)
    candidates = sorted([*hours.options, *next_day], key=lambda slot: slot.start)
    fitting = [slot for slot in candidates if earliest <= slot.start <= latest]
    if befores := [s for s in hours.options if not s.start and s.end and day_part.window.start < s.end <= latest]:
        return (Slot(day_part.window.start, befores[0].end),)
    if not fitting:
        raise Unreadable(f"That time does not fall in the {day_part.name}.")
    chosen = [slot for slot in fitting if slot.start - fitting[0].start < DAY / 2]
    afters_end = day_part.window.end or DAY
    return [Slot(s.start, afters_end) if s.end == DAY and s.start < afters_end else s for s in chosen]


def _next_occurrence(slot: Slot, setting: Setting) -> Readings:
    day = setting.since.astimezone(setting.zone).date() - 2 * DAY
    while True:
        placed = _place(Span.of(day), slot, setting)
        if ahead := tuple(option for option in placed.options if is_ahead(option, setting.since)):
            return replace(placed, options=ahead)
        day += DAY


def _place(span: Span, slot: Slot | None, setting: Setting) -> Readings:
    zone = setting.zone
    if not slot:
        return Readings((Period(_edge(span.start, _MIDNIGHT, zone), _edge(span.end, _MIDNIGHT, zone)),))
    if slot.end is None:
        if len(span) > 7:
            raise Unreadable("That gives a time but not which day.")
        return _merge(_moments(on_the_wall(day, slot.start, zone), setting) for day in span.days())
    if len(span) == 1:
        return Readings((Period(_edge(span.start, slot.start, zone), _edge(span.start, slot.end, zone)),))
    opens, closes = (on_the_wall(span.start, edge, zone).time() for edge in (slot.start, slot.end))
    end = _edge(span.end, max(slot.end - DAY, _MIDNIGHT), zone)
    return Readings(
        (Period(_edge(span.start, _MIDNIGHT, zone), end, (opens, time.max if closes == time() else closes)),)
    )


def _edge(day: date, since_midnight: timedelta, zone: tzinfo) -> datetime:
    return real(on_the_wall(day, since_midnight, zone))


def _moments(wall: datetime, setting: Setting) -> Readings:
    options = tuple(Instant(moment) for moment in both_folds(wall))
    if is_skipped(wall) and is_ahead(Instant(wall), setting.now):
        when = f"{describe_clock(wall)} does not exist on {describe_day(wall)}"
        return Readings(options, problem=f"{when}, because the clocks go forward that night.")
    return Readings(options)
