"""Rules for amounts of time: "in an hour and a half", "two days after", "for a week"."""

import re
from datetime import timedelta

from .almanac import add_days
from .grammar import Piece, Rules
from .parts import DAY, HOUR, Days, Duration, Exact, Length, Part, Setting, Shift, Span, Unreadable
from .tokens import WEEKDAYS

rules = Rules()

_ELAPSED = {"sec": timedelta(seconds=1), "minute": timedelta(minutes=1), "hour": HOUR}
_DAYS = {"day": 1, "week": 7, "fortnight": 14}
_MONTHS = {"month": 1, "year": 12}
_COUNTS = {
    "a couple of": 2,
    "a couple": 2,
    "couple of": 2,
    "couple": 2,
    "a quarter of a": 0.25,
    "quarter of a": 0.25,
    "3 quarters of a": 0.75,
    "a half": 0.5,
    "half a": 0.5,
    "half": 0.5,
    "a": 1,
}

_COUNT = rf"{'|'.join(_COUNTS)}|\d{{1,4}}(?:\.\d\d?)?"
_UNIT = "|".join(["business day", "working day", *_ELAPSED, *_DAYS, *_MONTHS])
_HALF = " and (?:a )?half"
_TERM = rf"({_COUNT})({_HALF})?(?: more)? ({_UNIT})\b({_HALF}(?! hour))?"
_A_DAY = rf"(?= (?:today|tomorrow|{'|'.join(WEEKDAYS)})\b)"
_COMING = r"(?:in |within |over )?(?:next|coming|upcoming|following)"
_DURATION = rf"(?:about |around |roughly )?(?P<duration>{_TERM}(?: (?:and )?{_TERM}){{0,2}})"


def _duration(text: str) -> Duration:
    months = days = working_days = 0.0
    elapsed = timedelta(0)
    for number, half_before, unit, half_after in re.findall(_TERM, text):
        count = (_COUNTS.get(number) or float(number)) + (0.5 if half_before or half_after else 0)
        if unit in _ELAPSED:
            elapsed += count * _ELAPSED[unit]
        elif unit in _DAYS:
            days += count * _DAYS[unit]
        elif unit in _MONTHS:
            months += count * _MONTHS[unit]
        else:
            working_days += count
    if months % 1 or days % 1 or working_days % 1:
        raise Unreadable(f"“{text}” is not a whole number of days, so please name the day.")
    return Duration(int(months), int(days), int(working_days), elapsed)


@rules.add(rf"(?:in|after)(?: another)? {_DURATION}(?: time| from now)?", rf"{_DURATION} (?:from now|later|hence)")
def _from_now(piece: Piece, setting: Setting) -> Part:
    duration = _duration(piece["duration"])
    return Exact(None) if duration == Duration() else Shift(duration)


@rules.add(r"in (?P<hours>\d\d?)h(?P<minutes>[0-5]\d)")
@rules.add(r"in (?P<hours>\d):(?P<minutes>[0-5]\d)(?! \S)", findable=False)
def _hours_and_minutes_from_now(piece: Piece, setting: Setting) -> Part:
    return Shift(_duration(f"{piece['hours']} hour {piece['minutes']} minute"), assumed=":" in piece.text)


@rules.add(rf"(?<!at ){_DURATION}(?!(?<=week){_A_DAY})", r"in (?P<minutes>[1-9]\d?)(?! \S)", findable=False)
@rules.add(r"(?<!check )(?<!check - )in (?P<minutes>[1-4]?5|[1-5]0)(?= please| to |$)")
def _probably_from_now(piece: Piece, setting: Setting) -> Part:
    unit = piece.tokens[-1]
    if unit.word == "hour" and unit.end - unit.start == 1:  # "20h" is how much of Europe writes 8 pm
        raise Unreadable("I can't tell whether that is a time of day or a number of hours from now.")
    return Shift(_duration(piece["duration"] or f"{piece['minutes']} minute"), assumed=True)


@rules.add(rf"{_DURATION} ago")
def _ago(piece: Piece, setting: Setting) -> Part:
    return Shift(_duration(piece["duration"]), sign=-1)


@rules.add(
    rf"{_DURATION} (?P<way>from|after|before)(?! now)",
    rf"in {_DURATION} from{_A_DAY}",
    rf"(?P<duration>(?:a|\d) (?:week|fortnight))(?: on)?{_A_DAY}",
)
def _from_another_time(piece: Piece, setting: Setting) -> Part:
    return Shift(_duration(piece["duration"]), sign=-1 if piece["way"] == "before" else 1, anchored=True)


@rules.add(r"(?P<duration>day|week) (?P<way>after|before)")
@rules.add(r"(?:(?<=day )|(?<=tomorrow ))(?P<duration>week|fortnight)(?! (?!at )\S)", findable=False)
def _the_one_after(piece: Piece, setting: Setting) -> Part:
    return Shift(_duration(f"a {piece['duration']}"), sign=-1 if piece["way"] == "before" else 1, anchored=True)


@rules.add(
    rf"(?:for )?{_DURATION} (?:starting|beginning|commencing)(?: from)?",
    rf"for {_DURATION} from",
    rf"(?P<loosely>within|next) {_DURATION} (?:from|after|starting(?: from)?)",
)
@rules.add(rf"for {_DURATION}", findable=False)
def _lasting(piece: Piece, setting: Setting) -> Part:
    duration = _duration(piece["duration"])
    if duration == Duration():
        raise Unreadable("That lasts no time at all.")
    return Length(duration, assumed=bool(piece["loosely"]))  # the last day may count too


@rules.add(
    rf"(?:within|{_COMING}) {_DURATION}",
    rf"{_COMING} (?P<count>few) (?P<unit>hour|day|week|month)",
    r"(?<!at )(?<!day )(?P<count>[2-9]|[1-9]\d) (?:coming|upcoming|following) (?P<unit>day|week|month)",
    r"(?:within(?: next)?|in next) (?P<unit>hour)",
    r"within(?: next)? (?P<unit>week|month)",
    rf"{_COMING} (?P<unit>fortnight)",
)
def _within(piece: Piece, setting: Setting) -> Part | tuple[Part, ...]:
    """Read "the next 3 days" as starting tomorrow. For something "in" or "within" them, today will do as well."""
    duration = _duration(piece["duration"] or f"{piece['count'].replace('few', '3') or 'a'} {piece['unit']}")
    if duration.elapsed:
        return Exact(None), Length(duration, assumed=bool(piece["count"]))
    start = setting.today if piece.text.startswith(("in ", "within ")) else setting.today + DAY
    last = add_days(setting.today, duration)
    return Days((Span(min(start, last), last + DAY),), assumed=True)
