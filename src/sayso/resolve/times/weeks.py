"""Rules for weeks and months: "next weekend", "late June", "the first week of October"."""

from datetime import date

from .almanac import add_months, month_of, week_of
from .days import (
    ANY_MONTH,
    BEFORE_A_DAY,
    MONTH,
    OF_YEAR,
    SEP,
    STEPS,
    WEEKDAY,
    WHICH,
    YEAR,
    month_in,
    number,
    year_in,
)
from .grammar import Piece, Rules
from .parts import DAY, WEEK, Around, Days, Duration, Part, Portion, Setting, Shift, Span, Unreadable
from .tokens import MONTHS, WEEKDAYS

rules = Rules()


@rules.add(
    rf"(?:all (?:of )?)?(?:{WHICH}|rest of(?: this| current| my)?) "
    r"(?P<working>working |work |business )?(?P<unit>week|weekend|month)",
    r"(?P<unit>week|weekend|month) after (?P<after>next)",
    r"(?:over )?(?P<unit>weekend)",
    r"(?:(?<=end of )|(?<=start of )|(?<=middle of )|(?<=beginning of )|(?<=half of )|(?<=er in ))(?P<unit>week|month)",
)
@rules.add(r"(?:my |(?<=mid )|(?<=mid - ))(?P<unit>week|weekend|month)(?! next)", findable=False)
def _week_or_month(piece: Piece, setting: Setting) -> Part:
    steps = 2 if piece["after"] else STEPS.get(piece["which"], 0)
    loosely = piece["which"] in ("coming", "upcoming", "following")  # may count from today, or from some other day
    if piece["unit"] == "month":
        return Days((month_of(add_months(setting.today, steps)),), assumed=loosely)
    monday = week_of(setting.today).start
    if piece["unit"] == "week":
        return Days((Span.of(monday + steps * WEEK, 5 if piece["working"] else 7),), assumed=loosely)
    before_the_weekend = setting.today.weekday() < 5
    if piece["which"] in ("coming", "upcoming") and before_the_weekend:
        steps = 0
    return Days((Span.of(monday + steps * WEEK + 5 * DAY, 2),), assumed=steps > 0 and before_the_weekend)


@rules.add(
    rf"(?:(?P<which>this|next) )?(?:coming |upcoming )?(?:(?:whole |entire )?month of )?{MONTH}{OF_YEAR}",
    rf"{YEAR}{SEP}{MONTH}",
    rf"(?P<month>0?[1-9]|1[0-2]) [-/] {YEAR}",
    rf"{YEAR} [-/] (?P<month>0?[1-9]|1[0-2])",
)
def _whole_month(piece: Piece, setting: Setting) -> Part:
    month = month_in(piece, setting)
    # "Next May", said in March, may be this year's or the one after.
    is_either = piece["which"] == "next" and month.start.year == setting.today.year
    is_just_gone = not (piece["which"] or year_in(piece, setting)) and month.start - setting.today > 300 * DAY
    return Days((month,), assumed=is_either or is_just_gone)


@rules.add(rf"(?P<end>1th|last) (?P<count>[1-9]\d?) (?P<unit>day|week) (?:of|in) {ANY_MONTH}")
def _end_of_month(piece: Piece, setting: Setting) -> Part:
    month = month_in(piece, setting)
    count = min(int(piece["count"]) * (7 if piece["unit"] == "week" else 1), len(month))
    start = month.end - count * DAY if piece["end"] == "last" else month.start
    return Days((Span.of(start, count),), assumed=piece["unit"] == "week")


@rules.add(rf"^week #?(?P<nth>[1-9]|[1-4]\d|5[0-2]){OF_YEAR}$", findable=False)
def _numbered_week(piece: Piece, setting: Setting) -> Part:
    year, week, _ = setting.today.isocalendar()
    nth = int(piece["nth"])
    monday = date.fromisocalendar(year_in(piece, setting) or year + (nth < week), nth, 1)
    return Days((week_of(monday),), assumed=True)  # by ISO 8601, which American calendars do not follow


@rules.add(rf"(?P<nth>[1-5]th|last) (?:{WEEKDAY}|(?P<unit>weekend|week)|(?<=last )day) (?:of |in )?{ANY_MONTH}")
def _nth_of_month(piece: Piece, setting: Setting) -> Part:
    month = month_in(piece, setting)
    found = _nth_in(month, piece)
    if found.end <= setting.today and piece["month"] and not year_in(piece, setting):
        found = _nth_in(month_of(add_months(month.start, 12)), piece)
    # Calendars differ on which week is a month's first when the month starts midweek.
    return Days((found,), assumed=piece["unit"] == "week")


def _nth_in(month: Span, piece: Piece) -> Span:
    if piece["weekday"]:
        spans = [Span.of(day) for day in month.days() if WEEKDAYS[day.weekday()] == piece["weekday"]]
    elif piece["unit"] == "weekend":
        spans = [Span.of(day, 2) for day in month.days() if day.weekday() == 5]
    elif piece["unit"] == "week":
        spans = [week_of(day) for day in month.days() if day.weekday() == 3]  # as in ISO 8601, Thursday decides
    else:
        spans = [Span.of(day) for day in month.days()]
    index = -1 if piece["nth"] == "last" else number(piece["nth"]) - 1
    if index >= len(spans):
        what = piece["unit"] or piece["weekday"].title()
        raise Unreadable(f"{MONTHS[month.start.month - 1].title()} has only {len(spans)} {what}s.")
    return spans[index]


@rules.add(rf"(?:over )?(?P<unit>week|weekend) of(?:{BEFORE_A_DAY}|(?= (?:the )?\d))")
def _week_around(piece: Piece, setting: Setting) -> Part:
    return Around("weekend" if piece["unit"] == "weekend" else "week")


@rules.add(r"week (?:starting|beginning|commencing)(?: from)?|w / c")
def _week_from(piece: Piece, setting: Setting) -> Part:
    return Around("week from")


@rules.add(rf"week (?P<way>after|before){BEFORE_A_DAY}(?! (?:this |next )?(?:week|month))")
def _week_beside(piece: Piece, setting: Setting) -> tuple[Part, ...]:
    return Around("week"), Shift(Duration(days=7), 1 if piece["way"] == "after" else -1, anchored=True, assumed=True)


_PORTIONS = {
    **dict.fromkeys(("early", "earlier", "start of", "beginning of", "1th half of"), Portion((0, 3), (0, 15))),
    **dict.fromkeys(("mid", "middle of"), Portion((1, 4), (9, 20))),
    **dict.fromkeys(("late", "later", "2th half of", "latter half of"), Portion((3, 7), (15, 31))),
    "end of": Portion((3, 7), (20, 31)),
}


@rules.add(
    rf"(?P<word>{'|'.join(_PORTIONS)})(?: -| in| part of| week(?= next))?"
    rf"(?= (?:(?:this|next) )?(?:week|month|{'|'.join(MONTHS)})\b)"
)
def _portion(piece: Piece, setting: Setting) -> Part:
    return _PORTIONS[piece["word"]]
