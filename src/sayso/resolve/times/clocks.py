"""Rules for the time of day: "7.30pm", "quarter to eight", "between 2 and 4", "evening", "now"."""

import re
from datetime import datetime, timedelta

from .grammar import END, TO, Piece, Rules
from .parts import DAY, HOUR, DayPart, Days, Edge, Exact, Hours, Part, Setting, Slot, Unreadable
from .tokens import ISO, MONTHS, WEEKDAYS

rules = Rules()

_HOUR = r"(?:[01]?\d|2[0-4])"
_MERIDIEM = r"(?: oclock)?(?: [ap]m)?"
_MINUTES_OFF = r"(?:a )?quarter (?:past|after|to|until|of)|half(?: past)?|\d\d? minute (?:past|to|until)|\d\d? past"
CLOCK = (
    rf"(?:(?:{_MINUTES_OFF}) )?(?:"
    r"(?:12(?::00)? (?:oclock )?)?(?:noon|midnight)"
    r"|(?:0\d|1\d|2[0-3])[:.]?[0-5]\d hour"
    rf"|\d\d?(?::\d\d:\d\d|[:.h]\d\d){_MERIDIEM}"
    rf"|(?:[1-9]|1[0-2]) [0-5]\d{END}(?! (?:minute|{'|'.join(MONTHS)})){_MERIDIEM}"
    r"|\d{1,4}(?: oclock)? [ap]m|\d\d? oclock"
    rf"|0\d[0-5]\d|(?<=at |by ){_HOUR}[0-5]\d|{_HOUR}(?! nights)"
    rf"){END}"
)
_NOT_A_DATE = rf"(?! (?:of )?(?:{'|'.join(MONTHS)}){END}(?! \d\d?(?:th)?{END}(?! [ap]m)))"  # as "12 June" is
_FACE = re.compile(r"(?P<hour>\d\d??)(?:[:.h ]?(?P<minute>\d\d))?(?::(?P<second>\d\d))?(?: oclock| hour)?(?: [ap]m)?")

# Name: the hours it means alone, and the hours that a clock time beside it may fall in.
_DAY_PARTS = {
    "morning": ((6, 12), (0, 12)),
    "lunchtime": ((12, 14), (11, 15)),
    "afternoon": ((12, 17), (12, 19)),
    "dinnertime": ((18, 21), (16, 23)),
    "evening": ((17, 22), (15, 25)),
    "night": ((18, 24), (17, 31)),
}
_BY_THE_DAYS_ROUND = {
    "before work": ("morning", "early"),
    "before lunch": ("morning", ""),
    "after lunch": ("afternoon", ""),
    "after school": ("afternoon", "late"),
    "after work": ("evening", ""),
}
_A_DAY = rf"(?:today|tomorrow|(?:this |next )?(?:{'|'.join(WEEKDAYS)}))"
_DAY_PART = rf"(?:(?P<half>early|late|mid) (?:in |at |- )?)?(?P<name>{'|'.join(_DAY_PARTS)})"


def _times(text: str) -> list[timedelta]:
    """Every time of day that a match of CLOCK could mean."""
    if off := re.match(rf"(?:{_MINUTES_OFF}) ", text):
        count = re.match(r"\d+", text)
        minutes = int(count[0]) if count else 30 if "half" in off[0] else 15
        if minutes > 59:
            raise Unreadable(f"There is no such time as “{text}”: an hour has 60 minutes.")
        sign = -1 if off[0].split()[-1] in ("to", "until", "of") else 1
        times = [time + timedelta(minutes=sign * minutes) for time in _times(text[off.end() :])]
        return sorted({time % DAY if time < timedelta(0) else time for time in times})
    if text.endswith("noon"):
        return [12 * HOUR]
    if text.endswith("midnight") or text in ("12 am", "12:00 am"):
        return [0 * HOUR, DAY]  # people put it at either end of the day they name
    face = _FACE.fullmatch(text)
    if not face:
        raise Unreadable(f"There is no such time as “{text}”.")
    hour, minute, second = (int(number or 0) for number in face.groups())
    if minute > 59 or second > 59:
        raise Unreadable(f"There is no such time as {text}: minutes and seconds stop at 59.")
    past_the_hour = timedelta(minutes=minute, seconds=second)
    if hour * HOUR + past_the_hour > DAY:
        raise Unreadable(f"There is no such time as {text}: a day has 24 hours.")
    if text.endswith(("am", "pm")):
        afternoon = text.endswith("pm")
        if (afternoon and hour in (0, 24)) or (not afternoon and hour > 12):
            raise Unreadable(f"There is no such time as {text}: the hour does not go with “{text[-2:]}”.")
        return [(hour % 12 + 12 * afternoon) * HOUR + past_the_hour]
    if hour > 12 or text.startswith("0") or "h" in text or face["second"]:
        return [hour * HOUR + past_the_hour]
    return [hour * HOUR + past_the_hour, (hour + 12) % 24 * HOUR + past_the_hour]


def _windows(start: str, end: str) -> tuple[Slot, ...]:
    """The shortest windows between two clock times, which is how "2 to 4pm" comes to start at 2pm."""
    pairs = {(opens % DAY, (closes - opens) % DAY or DAY) for opens in _times(start) for closes in _times(end)}
    shortest = min(length for _, length in pairs)
    return tuple(Slot(opens, opens + length) for opens, length in sorted(pairs) if length == shortest)


@rules.add(r"(?:right |just )?now|asap|right away|straight ?away|immediately|at once|as soon as (?:possible|you can)")
def _now(piece: Piece, setting: Setting) -> Part:
    return Exact(None)


@rules.add(ISO)
def _timestamp(piece: Piece, setting: Setting) -> Part | tuple[Part, ...]:
    text, days_on = re.subn(r"T24(?=:00(?!:?[1-9]|:0[1-9]))", "T00", piece.text.upper())  # 24:00 closes the day
    try:
        at = datetime.fromisoformat(text) + days_on * DAY
    except ValueError as error:
        raise Unreadable(f"There is no such time as {piece.text.upper()}: {error}.") from None
    if at.tzinfo:
        return Exact(at)
    return Days.on(at.date()), Hours((Slot(at - at.replace(hour=0, minute=0, second=0, microsecond=0)),))


@rules.add(rf"(?P<clock>{CLOCK})", rf"at (?P<clock>{_HOUR})(?= (?:{'|'.join(MONTHS)}) \d\d?(?:th)?{END})")
def _clock(piece: Piece, setting: Setting) -> Part:
    return Hours(tuple(Slot(time) for time in _times(piece["clock"])))


@rules.add(rf"(?P<minutes>5|10|20|25) to (?P<clock>(?:[1-9]|1[0-2]|noon|midnight){_MERIDIEM})")
def _minutes_to(piece: Piece, setting: Setting) -> Part:
    """In words, "five to seven" is 6:55. In figures it is as likely to be a window."""
    times = tuple(Slot(time) for time in _times(f"{piece['minutes']} minute to {piece['clock']}"))
    if piece.tokens[0].spelled or int(piece["minutes"]) > 12:
        return Hours(times)
    return Hours(times + _windows(piece["minutes"], piece["clock"]))


@rules.add(r"(?<=\d{4} - \d\d - \d\d )(?P<start>\d\d:\d\d) - (?P<end>\d\d:\d\d)(?! \S)")
def _window_after_an_iso_date(piece: Piece, setting: Setting) -> Part:
    """These hours are on the 24-hour clock, so 10:00 is not also ten at night."""
    return Hours(_windows(piece["start"].replace(":", "h"), piece["end"].replace(":", "h")))


@rules.add(
    rf"(?:from |between )?(?P<start>{CLOCK}) {TO} (?P<end>{CLOCK}){_NOT_A_DATE}",
    rf"between (?P<start>{CLOCK}) and (?P<end>{CLOCK})",
)
def _window(piece: Piece, setting: Setting) -> Part:
    return Hours(_windows(piece["start"], piece["end"]))


@rules.add(
    rf"(?:after|(?:no|not) earlier than|not before) (?P<clock>{CLOCK}){_NOT_A_DATE}", rf"(?P<clock>{CLOCK}) onwards?"
)
def _after(piece: Piece, setting: Setting) -> Part:
    return Hours(
        tuple(Slot(time, DAY if time % DAY and time < DAY else time + 6 * HOUR) for time in _times(piece["clock"]))
    )


@rules.add(rf"(?:before|(?:no|not) later than) (?P<clock>{CLOCK}){_NOT_A_DATE}")
def _before(piece: Piece, setting: Setting) -> Part:
    return Hours(tuple(Slot(0 * HOUR, time or DAY) for time in _times(piece["clock"])))


@rules.add(r"eod|end of day|end of(?= (?:today|tomorrow|(?:this |next )?[a-z]{3,6}day)\b)")
def _end_of_day(piece: Piece, setting: Setting) -> Part:
    return Hours((Slot(17 * HOUR), Slot(DAY - timedelta(minutes=1))))  # of the working day, or of the whole


def _part_of_day(name: str, half: str, daily: bool = False) -> DayPart:
    (opens, closes), (earliest, latest) = _DAY_PARTS[name]
    return DayPart(name, Slot(opens * HOUR, closes * HOUR), (earliest * HOUR, latest * HOUR), daily).half(half)


@rules.add(rf"{_DAY_PART}(?P<plural>s)?")
def _day_part(piece: Piece, setting: Setting) -> Part:
    return _part_of_day(piece["name"], piece["half"], daily=bool(piece["plural"]))


@rules.add(r"lunch|dinner", findable=False)
def _meal(piece: Piece, setting: Setting) -> Part:
    return _part_of_day(f"{piece.text}time", "")


@rules.add("|".join(_BY_THE_DAYS_ROUND))
def _by_the_days_round(piece: Piece, setting: Setting) -> Part:
    return _part_of_day(*_BY_THE_DAYS_ROUND[piece.text])


@rules.add(rf"(?P<half>early|late|1th thing)(?= (?:on )?{_A_DAY}{END})")
def _end_of_the_day(piece: Piece, setting: Setting) -> Part:
    return Edge("late" if piece["half"] == "late" else "early")


@rules.add(r"(?:(?<=day )|(?<=tomorrow ))[ap]m")
@rules.add(r"(?<=\bin )[ap]m", findable=False)
def _half_of_day(piece: Piece, setting: Setting) -> Part:
    opens = 12 * HOUR if piece.text == "pm" else 0 * HOUR
    return DayPart(piece.text, Slot(opens, opens + 12 * HOUR), (opens, opens + 12 * HOUR))


@rules.add(r"(?:(?P<half>early|late) |later )?(?:tonight|this (?P<name>morning|lunchtime|afternoon|evening|night))")
def _part_of_today(piece: Piece, setting: Setting) -> tuple[Part, ...]:
    name = piece["name"] or "night"
    still_last_night = name == "night" and setting.small_hours
    days = Days.on(setting.today - DAY, setting.today) if still_last_night else Days.on(setting.today)
    return days, _part_of_day(name, piece["half"])


@rules.add(rf"(?:that|same) (?:day|{'|'.join(_DAY_PARTS)})")
def _day_mentioned_earlier(piece: Piece, setting: Setting) -> Part:
    raise Unreadable(f"I can't tell which day “{piece.text}” refers to.")


@rules.add("last night")
def _last_night(piece: Piece, setting: Setting) -> tuple[Part, ...]:
    return Days.on(setting.today - DAY), _part_of_day("night", "")
