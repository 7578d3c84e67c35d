"""Rules for weeks and months: "next weekend", "late June", "the first week of October"."""

from dataclasses import replace

from .almanac import add_months, coming, month_of, week_of
from .days import (
    ANY_MONTH,
    DAY_NUMBER,
    MONTH,
    OF_YEAR,
    SEP,
    STEPS,
    WEEKDAY,
    WHICH,
    YEAR,
    day_in,
    month_in,
    number,
    year_in,
)
from .grammar import Piece, Rules
from .parts import DAY, WEEK, Days, Part, Portion, Setting, Span, Unreadable
from .tokens import MONTHS, WEEKDAYS

rules = Rules()


@rules.add(
    rf"(?:{WHICH}|rest of(?: this)?|later this) (?P<working>working |work |business )?(?P<unit>week|weekend|month)",
    r"(?P<unit>week|weekend|month) after (?P<after>next)",
    r"(?P<unit>weekend)",
    r"(?:(?<=end of )|(?<=start of )|(?<=middle of )|(?<=beginning of ))(?P<unit>week|month)",
)
def _week_or_month(piece: Piece, setting: Setting) -> Part:
    steps = 2 if piece["after"] else STEPS.get(piece["which"], 0)
    if piece["unit"] == "month":
        return Days((month_of(add_months(setting.today, steps)),))
    monday = week_of(setting.today).start
    if piece["unit"] == "week":
        return Days((Span.of(monday + steps * WEEK, 5 if piece["working"] else 7),))
    before_the_weekend = setting.today.weekday() < 5
    if piece["which"] in ("coming", "upcoming") and before_the_weekend:
        steps = 0
    return Days((Span.of(monday + steps * WEEK + 5 * DAY, 2),), assumed=steps > 0 and before_the_weekend)


@rules.add(
    rf"(?:(?P<which>this|next) )?(?:month of )?{MONTH}{OF_YEAR}",
    rf"{YEAR}{SEP}{MONTH}",
    rf"(?P<month>0?[1-9]|1[0-2]) [-/] {YEAR}",
    rf"{YEAR} [-/] (?P<month>0?[1-9]|1[0-2])",
)
def _whole_month(piece: Piece, setting: Setting) -> Part:
    return Days((month_in(piece, setting),))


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


@rules.add(
    rf"(?P<unit>week|weekend) of {MONTH} {DAY_NUMBER}{OF_YEAR}",
    rf"(?P<unit>week|weekend) of {DAY_NUMBER}(?:(?: of)? {MONTH}{OF_YEAR})?",
)
def _week_around(piece: Piece, setting: Setting) -> Part:
    days = day_in(piece, number(piece["day"]), setting)
    week = week_of(days.options[0].start)
    return replace(days, options=(week if piece["unit"] == "week" else Span.of(coming(5, week.start), 2),))


_PORTIONS = {"early": 0, "start of": 0, "beginning of": 0, "mid": 1, "middle of": 1, "late": 2, "end of": 2}


@rules.add(rf"(?P<word>{'|'.join(_PORTIONS)})(?: -| in)?(?= (?:(?:this|next) )?(?:week|month|{'|'.join(MONTHS)})\b)")
def _portion(piece: Piece, setting: Setting) -> Part:
    return Portion(_PORTIONS[piece["word"]])
