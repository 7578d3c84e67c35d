"""Reads a whole phrase: accounts for every word, applies a named zone, and refuses the past."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from sayso.kit.clock import describe_day, describe_time

from . import clocks, days, lengths, weeks, zones
from .alternatives import read_alternatives
from .combine import combine, is_ahead, one, start_of
from .grammar import Piece, Until, parts_of, scan
from .parts import DayPart, Hours, Setting, Unreadable, Zone
from .ranges import read_range
from .readings import Instant, Now, Period, Readings
from .tokens import Token, tokenise, words

RULES = [*days.rules, *weeks.rules, *clocks.rules, *lengths.rules, *zones.rules]
FILLERS = frozenset(
    words(
        "at on in for by of from between the during around about approximately approx roughly ish ~ exactly sharp "
        "only please pls thanks maybe say preferably ideally sometime anytime starting beginning circa"
    )
)
RANGE_WORDS = frozenset(words("to until through -"))
_OPEN_ENDED = words("by from starting beginning around about circa")
_MAX_TOKENS = 60


def read_time(phrase: str, now: datetime, zone: ZoneInfo | None = None, *, day_first: bool | None = None) -> Readings:
    """Everything that a phrase could mean, said at `now` in the user's own zone.

    Days count from where the user is. Hours are those of `zone`, the place concerned, unless the phrase names another.
    `day_first` settles dates like 03/04. What cannot be read comes back as a problem, never as an exception.
    """
    setting = Setting(now, zone or now.tzinfo or UTC, day_first, since=now)
    try:
        pieces = _pieces(phrase)
        named = one(Zone, parts_of([piece for piece in pieces if _is_zone(piece)], setting))
        pieces = [piece for piece in pieces if not _is_zone(piece)]
        setting = replace(setting, zone=named.zone) if named else setting
        readings = _read(pieces, setting)
        if re.fullmatch(r"\d\d?\.\d[1-46-9]", phrase):  # few people book for 15:07, so "15.07" may be a date
            dates = read_time(phrase.replace(".", "/"), now, zone, day_first=day_first)
            readings = replace(readings, options=readings.options + dates.options)
        if named and named.abbreviation:
            readings = _by_abbreviation(readings, named.abbreviation, setting)
        return _still_to_come(_marked_if_loose(phrase, readings), setting)
    except Unreadable as problem:
        return Readings((), problem=str(problem))
    except (OverflowError, ValueError):  # how datetime refuses a year outside 1 to 9999
        return Readings((), problem="That date is too far from today.")


def is_time_of_day(phrase: str, now: datetime) -> bool:
    """Whether it names hours and no day: "seven thirty", "in the evening"."""
    try:
        parts = parts_of(_pieces(phrase), Setting(now, now.tzinfo or UTC, None, since=now))
    except (Unreadable, OverflowError, ValueError):
        return False
    return bool(parts) and all(isinstance(part, Hours | DayPart) for part in parts)


def _read(pieces: list[Piece | Until], setting: Setting) -> Readings:
    if Until("or") in pieces:
        return read_alternatives(pieces, setting)
    if any(isinstance(piece, Until) for piece in pieces):
        return read_range(pieces, setting)
    return combine(parts_of(pieces, setting), setting)


def _marked_if_loose(phrase: str, readings: Readings) -> Readings:
    """Mark "by Friday" and "from July", which give only one end, and a bare "15", which may be a day or an hour."""
    first, *rest = (token.word for token in tokenise(phrase) if token.word not in ("anytime", "sometime"))
    has_both_ends = not (RANGE_WORDS | {"for"}).isdisjoint(rest)
    is_open = first in _OPEN_ENDED and not has_both_ends and all(isinstance(it, Period) for it in readings.options)
    is_bare = not rest and first.isdigit() and len(first) == 2 and len(readings.options) == 1
    return replace(readings, assumed=True) if is_open or is_bare else readings


def _pieces(phrase: str) -> list[Piece | Until]:
    tokens = tokenise(phrase)
    if len(tokens) > _MAX_TOKENS:
        raise Unreadable("That is too long for me to read as a time.")
    items = list(scan(tokens, RULES))
    joints = RANGE_WORDS | {"or"} | ({"and"} if any(token.word == "between" for token in tokens) else set())
    if re.match(r"\s*\d{4}[^/]+/ ?(\d{4}|\d\d:)", phrase):  # only in ISO 8601 does a slash make a range
        joints |= {"/"}
    pieces: list[Piece | Until] = []
    unknown: list[Token] = []
    for item, following in zip(items, [*items[1:], None], strict=False):
        if isinstance(item, Piece):
            pieces.append(item)
        elif item.word in joints:
            pieces.append(Until(item.word))
        elif item.word not in FILLERS:
            unknown.append(item)
        elif pieces and item.word == "for" and isinstance(following, Piece) and following.text.isdigit():
            unknown += [item, *following.tokens]  # in "tomorrow for 2" the number counts something else
    if unknown:
        said = "".join(c for c in phrase[unknown[0].start : unknown[-1].end] if c.isprintable())
        raise Unreadable(f"I couldn't read “{said[:40]}{'…' * (len(said) > 40)}” as part of a day or a time.")
    return pieces


def _is_zone(piece: Piece | Until) -> bool:
    return isinstance(piece, Piece) and piece.rule in zones.rules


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
    when = describe_day(latest) if whole_days else describe_time(latest)
    year = f" ({latest.year})" if latest.year != now.year else ""
    return Readings((), problem=readings.problem or f"{when}{year} is in the past.")
