"""Reads a whole phrase: accounts for every word, joins the ends of a range, and refuses the past."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from . import clocks, days, lengths, zones
from .combine import combine, is_ahead, one, start_of
from .grammar import Piece, scan
from .parts import DAY, DayPart, Days, Exact, Hours, Part, Setting, Shift, Span, Unreadable, Until, Weekday, Zone
from .readings import Instant, Now, Period, Reading, Readings, describe, describe_day
from .tokens import Token, tokenise, words

RULES = [*days.rules, *clocks.rules, *lengths.rules, *zones.rules]
FILLERS = frozenset(
    words(
        "at on in for by of from between the during around about approximately approx roughly ish ~ exactly sharp "
        "only please pls thanks maybe say preferably ideally sometime anytime starting"
    )
)
RANGE_WORDS = frozenset(words("to until through -"))
_MAX_TOKENS = 60


def read_time(phrase: str, now: datetime, zone: ZoneInfo | None = None, *, day_first: bool | None = None) -> Readings:
    """Everything that a phrase could mean, said at `now` in the user's own zone.

    Days count from where the user is. Hours are those of `zone`, the place concerned, unless the phrase names another.
    `day_first` settles dates like 03/04. What cannot be read comes back as a problem, never as an exception.
    """
    setting = Setting(now, zone or now.tzinfo or UTC, day_first, since=now)
    try:
        parts = _parts(phrase, setting)
        named = one(Zone, parts)
        parts = [part for part in parts if part != named]
        setting = replace(setting, zone=named.zone) if named else setting
        until = one(Until, parts)
        readings = _range(parts, until, setting) if until else combine(parts, setting)
        if named and named.abbreviation:
            readings = _by_abbreviation(readings, named.abbreviation, setting)
        return _still_to_come(readings, setting)
    except Unreadable as problem:
        return Readings((), problem=str(problem))
    except (OverflowError, ValueError):  # how datetime refuses a year outside 1 to 9999
        return Readings((), problem="That date is too far from today.")


def _parts(phrase: str, setting: Setting) -> list[Part]:
    tokens = tokenise(phrase)
    if len(tokens) > _MAX_TOKENS:
        raise Unreadable("That is too long for me to read as a time.")
    items = list(scan(tokens, RULES))
    joints = RANGE_WORDS | ({"and"} if any(token.word == "between" for token in tokens) else set())
    parts: list[Part] = []
    unknown: list[Token] = []
    for item, following in zip(items, [*items[1:], None], strict=False):
        if isinstance(item, Piece):
            parts += item.parts(setting)
        elif item.word in joints or (item.word == "/" and len(items) == 3):
            parts.append(Until(item.word))
        elif item.word not in FILLERS or (parts and item.word == "for" and _is_number(following)):
            unknown += [item, *following.tokens] if item.word == "for" and isinstance(following, Piece) else [item]
    if unknown:
        said = "".join(c for c in phrase[unknown[0].start : unknown[-1].end] if c.isprintable())
        raise Unreadable(f"I couldn't read “{said[:40]}{'…' * (len(said) > 40)}” as part of a day or a time.")
    return parts


def _is_number(item: Piece | Token | None) -> bool:
    """In "tomorrow for 2", the number counts something other than hours."""
    return isinstance(item, Piece) and item.text.isdigit()


def _range(parts: list[Part], until: Until, setting: Setting) -> Readings:
    cut = parts.index(until)
    first, last = parts[:cut] or [Exact(None)], parts[cut + 1 :]
    if until in last:
        raise Unreadable("That names more than one range, and I need just one.")
    if until.word == "-" and (not cut or _is_only_a_dash(first, last)):
        return combine(parts[:cut] + last, setting)
    first, last = _share(first, last)

    starts = combine(first, setting)
    periods: list[Reading] = []
    assumed, problem = starts.assumed, starts.problem
    for opening in starts.options:
        start = start_of(opening, setting)
        ends = combine(last, replace(setting, since=start))
        closes = [end for option in ends.options if (end := _end_of(option, setting)).timestamp() > start.timestamp()]
        if not closes:
            continue
        end = min(closes, key=datetime.timestamp)
        if end - start > 366 * DAY:  # a year given once, at the end, is that of the start too
            start = start_of(combine(first, replace(setting, since=end - 365 * DAY)).options[0], setting)
        periods.append(Period(start, end, _daily_hours(parts, start, setting)))
        assumed, problem = assumed or ends.assumed, problem or ends.problem
    if not periods:
        raise Unreadable("That range ends before it starts.")
    return Readings(tuple(periods), assumed, problem)


def _end_of(option: Reading, setting: Setting) -> datetime:
    return option.end if isinstance(option, Period) else start_of(option, setting)


def _is_only_a_dash(first: Sequence[Part], last: Sequence[Part]) -> bool:
    """In "12 June - 7pm", one side has the day and the other the time."""
    hours = [[isinstance(part, Hours | DayPart) for part in side] for side in (first, last)]
    return (all(hours[0]) and not any(hours[1])) or (all(hours[1]) and not any(hours[0]))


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


def _by_abbreviation(readings: Readings, abbreviation: str, setting: Setting) -> Readings:
    """EST picks one of a repeated 1:30. Out of season it is taken to mean the local time, as it usually does."""
    exact = tuple(option for option in readings.options if start_of(option, setting).tzname() == abbreviation)
    return replace(readings, options=exact) if exact else replace(readings, assumed=True)


def _still_to_come(readings: Readings, setting: Setting) -> Readings:
    now = start_of(Now(), setting)
    options = sorted(readings.options, key=lambda option: start_of(option, setting).timestamp())
    ahead = [
        replace(option, start=now)
        if isinstance(option, Period) and option.start.timestamp() < now.timestamp()
        else option
        for option in options
        if is_ahead(option, now)
    ]
    if ahead:
        return replace(readings, options=tuple(dict.fromkeys(ahead)))
    latest = start_of(options[-1], setting)
    whole_days = not isinstance(options[-1], Instant) and latest.time() == time()
    when = describe_day(latest) if whole_days else describe(latest)
    year = f" ({latest.year})" if latest.year != now.year else ""
    return Readings((), problem=readings.problem or f"{when}{year} is in the past.")
