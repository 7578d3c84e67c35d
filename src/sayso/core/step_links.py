"""Fields that take their value from another step, written like "@STEP.start -2h"."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core.request import Given, Source, Tie
from sayso.kit import Field, Occasion, Place, TimeField, When, WindowField

Itineraries = Mapping[str, tuple[Occasion, ...]]

FORM = (
    '"@STEP.POINT", where POINT is start, end, origin or destination, perhaps after "return_".'
    ' A time may add "-2h", "+30m", "+2d" or "at 8pm"'
)
_OFFSET = r" ?[-+] ?\d{1,4} ?[mhd]"
_TIE = re.compile(
    r"@(?P<step>[\w.]+?)\.(?P<point>(?:return_)?(?:start|end|origin|destination))"
    rf"(?P<offset>(?:{_OFFSET})*)(?: (?:at )?(?P<clock>\w[\w:. ]{{0,20}}))?"
)
_UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}


def read(words: str) -> Tie | None:
    if (match := _TIE.fullmatch(words)) is None:
        return None
    return Tie(step=match["step"], point=match["point"], offset=offset_in(match["offset"]), clock=match["clock"] or "")


def offset_in(words: str) -> timedelta:
    """Read an offset such as "+1d" or "-1h-30m". Any other words give none."""
    parts = re.findall(r"([-+]\d+)([mhd])", words.replace(" ", "")) if re.fullmatch(f"(?:{_OFFSET})+", words) else []
    return sum((int(number) * _UNITS[unit] for number, unit in parts), timedelta())


def is_a_place(tie: Tie) -> bool:
    return tie.point.endswith(("origin", "destination"))


def outcome(tie: Tie, itineraries: Itineraries) -> Place | str | datetime | None:
    itinerary, returning = itineraries.get(tie.step, ()), tie.point.startswith("return_")
    if len(itinerary) < 1 + returning:
        return None
    occasion, point = itinerary[-1 if returning else 0], tie.point.removeprefix("return_")
    if is_a_place(tie):
        return occasion.origin if point == "origin" else occasion.destination
    zone = ZoneInfo(occasion.zone if point == "start" else occasion.end_zone or occasion.zone)
    moment = occasion.starts_at if point == "start" else occasion.ends_at
    return (moment.astimezone(ZoneInfo("UTC")) + tie.offset).astimezone(zone)


def applied(field: Field[Any], given: Given, itineraries: Itineraries) -> Given:
    """Fill a linked field as if the user had said its value. With nothing to take that from, it is left empty."""
    if (tie := given.tie) is None:
        return given
    found = outcome(tie, itineraries)
    if tie.is_ahead and not has_moved(tie, itineraries):
        return given
    blank = Given(said_at=given.said_at, means=given.means, source=Source.ASSUMED)
    if found is None:
        return Given()
    is_whole_days = bool(tie.offset) and not tie.offset % _UNITS["d"]
    takes_a_day = isinstance(field, WindowField) and (field.span != "any" or is_whole_days)
    blank = blank.but(tie=tie.but(was=_mark(tie, found, whole_days=takes_a_day), is_ahead=False))
    if isinstance(found, Place):
        return blank.but(value=found)
    if isinstance(found, str):
        return blank.but(words=found)
    blank = blank.but(means=given.means or "departure") if isinstance(field, TimeField) else blank
    if tie.clock or takes_a_day:
        return blank.but(words=f"{found.date()} at {tie.clock}" if tie.clock else str(found.date()))
    return blank.but(value=When(at=found, zone=str(found.tzinfo)))


def has_moved(tie: Tie, itineraries: Itineraries) -> bool:
    found = outcome(tie, itineraries)
    return found is not None and tie.was not in (None, *(_mark(tie, found, whole_days=it) for it in (True, False)))


def _mark(tie: Tie, found: Place | str | datetime, *, whole_days: bool) -> str:
    return str(found.date() if isinstance(found, datetime) and (whole_days or tie.clock) else found)
