"""Rules for days, weeks and months: "tomorrow", "12 June", "03/04", "the first week of October"."""

from calendar import monthrange
from dataclasses import replace
from datetime import date

from .almanac import add_months, coming, month_of, week_of
from .grammar import END, TO, Piece, Rules
from .parts import DAY, WEEK, Days, Part, Portion, Setting, Span, Unreadable, Weekday
from .tokens import MONTHS, WEEKDAYS

rules = Rules()

_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1, "following": 1, "coming": 1, "upcoming": 1}
_HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "boxing day": (12, 26),
    "new year eve": (12, 31),
    "new year day": (1, 1),
    "valentines day": (2, 14),
    "halloween": (10, 31),
}

_SEP = r"(?: [-/])? "
_NOT_A_CLOCK = rf"{END}(?! (?:[ap]m|oclock|noon|midnight|past|minute|hour){END})"
_NTH = rf"\d\d?(?:th)?{_NOT_A_CLOCK}"
_DAY = rf"(?:the )?(?P<day>{_NTH})"
_LAST_DAY = rf"(?:the )?(?P<last>{_NTH})"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:(?: of)?{_SEP}{_YEAR}{_NOT_A_CLOCK}| (?P<years>this|next) year)?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_WHICH = rf"(?:this (?=coming|upcoming))?(?P<which>{'|'.join(_STEPS)})"
_ANY_MONTH = rf"(?:(?:{_WHICH} )?month|{_MONTH}{_OF_YEAR})"


def _number(text: str) -> int:
    return int(text.removesuffix("th"))


def _year(piece: Piece, setting: Setting) -> int | None:
    if piece["years"]:
        return setting.today.year + _STEPS[piece["years"]]
    if len(piece["year"]) == 2:
        return 2000 + int(piece["year"])
    return int(piece["year"]) if piece["year"] else None


def _month(piece: Piece, setting: Setting) -> Span:
    """The month named in a piece: without a year, the first that is not over."""
    if not piece["month"]:
        return month_of(add_months(setting.today, _STEPS.get(piece["which"], 0)))
    month = MONTHS.index(piece["month"]) + 1 if piece["month"] in MONTHS else int(piece["month"])
    since = setting.since.date()
    over = month < since.month or (month == since.month and piece["which"] == "next")
    return month_of(date(_year(piece, setting) or since.year + over, month, 1))


def _date(year: int | None, month: int, day: int, setting: Setting) -> Days:
    """Without a year, the next such date."""
    if not 1 <= month <= 12:
        raise Unreadable(f"There is no month {month}.")
    since = setting.since.date()
    years = [year] if year else range(since.year, since.year + 9)  # leap years can be eight apart
    dates = [date(each, month, day) for each in years if 1 <= day <= monthrange(each, month)[1]]
    if not dates:
        name = MONTHS[month - 1].title()
        limit = f"{monthrange(year, month)[1]} days in {year}" if year else f"at most {monthrange(2000, month)[1]} days"
        raise Unreadable(f"There is no {day} {name}: {name} has {limit}.")
    found = next((each for each in dates if each >= since), dates[0])
    # A date only just gone is as likely to be a slip as a plan for next year.
    return Days.on(found, assumed=not year and found - since > 335 * DAY)


def _day_of_any_month(day: int, since: date) -> date:
    for ahead in range(3):
        for each in month_of(add_months(since, ahead)).days():
            if each.day == day and each >= since:
                return each
    raise Unreadable(f"No month has a day {day}.")


def _day_in(piece: Piece, day: int, setting: Setting) -> Days:
    if piece["month"]:
        return _date(_year(piece, setting), MONTHS.index(piece["month"]) + 1, day, setting)
    if "month" in piece.text:
        month = _month(piece, setting).start
        return _date(month.year, month.month, day, setting)
    return Days.on(_day_of_any_month(day, setting.since.date()))


@rules.add(r"(?:later )?today|(?P<before>day before )?yesterday|(?P<after>day after )?tomorrow")
def _near_day(piece: Piece, setting: Setting) -> Part:
    if "today" in piece.text:
        return Days.on(setting.today)
    if "yesterday" in piece.text:
        return Days.on(setting.today - (2 if piece["before"] else 1) * DAY)
    day = setting.today + (2 if piece["after"] else 1) * DAY
    return Days.on(day - DAY, day) if setting.small_hours else Days.on(day)


@rules.add(r"(?:next|following) day")
def _next_day(piece: Piece, setting: Setting) -> Part:
    return Days.on(setting.since.date() + DAY, assumed=True)  # it may follow some day mentioned earlier


@rules.add(rf"(?:{_WHICH} )?{_WEEKDAY}")
def _weekday(piece: Piece, setting: Setting) -> Part:
    which = {"following": "next", "previous": "last", "current": "this"}.get(piece["which"], piece["which"])
    return Weekday(WEEKDAYS.index(piece["weekday"]), which if which in ("this", "next", "last") else None)


@rules.add(
    rf"(?:next |this )?{_DAY}(?: day)?(?: of)?{_SEP}{_MONTH}{_OF_YEAR}",
    rf"(?:next |this )?{_MONTH}{_SEP}{_DAY}{_OF_YEAR}",
    rf"{_DAY} [-/] {_MONTH} [-/] (?P<year>\d\d){_NOT_A_CLOCK}",
    rf"{_YEAR}{_SEP}{_MONTH}{_SEP}{_DAY}",
    rf"{_DAY}(?: day)?(?: of)? (?:{_WHICH} |(?<=of ))month",
    rf"{_WHICH} month (?:on )?{_DAY}",
    r"(?P<day>\d\d?th)",
    rf"(?:(?<=\bon )|(?<=the ))(?P<day>{_NTH})",
    rf"(?<=day )(?<!today )(?P<day>1[3-9]|[23]\d){_NOT_A_CLOCK}",
    r"(?<!at )(?P<day>\d\d?)(?= at \d)",
)
def _named_date(piece: Piece, setting: Setting) -> Part:
    return _day_in(piece, _number(piece["day"]), setting)


@rules.add(
    *(
        pattern
        for opening, joint in (("(?:from |between )?", TO), ("between ", "and"))
        for pattern in (
            rf"{opening}{_DAY} {joint} {_LAST_DAY}(?: of| in)? {_ANY_MONTH}",
            rf"{opening}{_MONTH} {_DAY} {joint} {_LAST_DAY}(?! (?:of )?(?:{'|'.join(MONTHS)})){_OF_YEAR}",
        )
    )
)
def _dates_sharing_a_month(piece: Piece, setting: Setting) -> Part:
    first, last = _number(piece["day"]), _number(piece["last"])
    if last < first:
        raise Unreadable(f"That range runs backwards, from day {first} to day {last} of one month.")
    days = _day_in(piece, last, setting)
    end = days.options[0]
    start = _date(end.start.year, end.start.month, first, setting).options[0]
    return replace(days, options=(Span(start.start, end.end),))


@rules.add(
    r"(?P<year>[1-9]\d{3}) [-/] (?P<month>\d\d?) [-/] (?P<day>\d\d?)",
    r"(?P<year>[1-9]\d{3})\.(?P<month>\d\d?)\.(?P<day>\d\d?)",
    r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
)
def _year_first(piece: Piece, setting: Setting) -> Part:
    return _date(int(piece["year"]), int(piece["month"]), int(piece["day"]), setting)


@rules.add(
    r"(?P<a>\d\d?) / (?P<b>\d\d?)(?: / (?P<year>(?:19|20)?\d\d))?",
    rf"(?P<a>\d\d?) - (?P<b>\d\d?) - (?P<year>(?:19|20)?\d\d){_NOT_A_CLOCK}",
    r"(?P<a>\d\d?)\.(?P<b>\d\d?)\.(?P<year>(?:19|20)?\d\d)",
    rf"(?P<a>\d\d?)\.(?P<b>[1-9]){_NOT_A_CLOCK}",
    rf"(?<=\bon )(?P<a>\d\d?)(?:\.| - )(?P<b>\d\d?){_NOT_A_CLOCK}",
)
def _figures(piece: Piece, setting: Setting) -> Part:
    a, b = int(piece["a"]), int(piece["b"])
    orders = [(b, a), (a, b)] if setting.day_first or a > 12 else [(a, b), (b, a)]
    valid, failures = [], []
    for month, day in orders:
        try:
            valid.append(_date(_year(piece, setting), month, day, setting))
        except Unreadable as failure:
            failures.append(failure)
    if not valid:
        raise failures[0]
    if len(valid) == 1 or a == b or setting.day_first is not None:
        return valid[0]
    return Days(valid[0].options + valid[1].options)


@rules.add("|".join(_HOLIDAYS))
def _holiday(piece: Piece, setting: Setting) -> Part:
    return _date(None, *_HOLIDAYS[piece.text], setting)


@rules.add(
    rf"(?:{_WHICH}|rest of(?: this)?|later this) (?P<working>working |work |business )?(?P<unit>week|weekend|month)",
    r"(?P<unit>week|weekend|month) after (?P<after>next)",
    r"(?P<unit>weekend)",
    r"(?:(?<=end of )|(?<=start of )|(?<=middle of )|(?<=beginning of ))(?P<unit>week|month)",
)
def _week_or_month(piece: Piece, setting: Setting) -> Part:
    steps = 2 if piece["after"] else _STEPS.get(piece["which"], 0)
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
    rf"(?:(?P<which>this|next) )?(?:month of )?{_MONTH}{_OF_YEAR}",
    rf"{_YEAR}{_SEP}{_MONTH}",
    rf"(?P<month>0?[1-9]|1[0-2]) [-/] {_YEAR}",
    rf"{_YEAR} [-/] (?P<month>0?[1-9]|1[0-2])",
)
def _whole_month(piece: Piece, setting: Setting) -> Part:
    return Days((_month(piece, setting),))


@rules.add(rf"(?P<nth>[1-5]th|last) (?:{_WEEKDAY}|(?P<unit>weekend|week)|(?<=last )day) (?:of |in )?{_ANY_MONTH}")
def _nth_of_month(piece: Piece, setting: Setting) -> Part:
    month = _month(piece, setting)
    found = _nth_in(month, piece)
    if found.end <= setting.today and piece["month"] and not _year(piece, setting):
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
    index = -1 if piece["nth"] == "last" else _number(piece["nth"]) - 1
    if index >= len(spans):
        what = piece["unit"] or piece["weekday"].title()
        raise Unreadable(f"{MONTHS[month.start.month - 1].title()} has only {len(spans)} {what}s.")
    return spans[index]


@rules.add(
    rf"(?P<unit>week|weekend) of {_MONTH} {_DAY}{_OF_YEAR}",
    rf"(?P<unit>week|weekend) of {_DAY}(?:(?: of)? {_MONTH}{_OF_YEAR})?",
)
def _week_around(piece: Piece, setting: Setting) -> Part:
    days = _day_in(piece, _number(piece["day"]), setting)
    week = week_of(days.options[0].start)
    return replace(days, options=(week if piece["unit"] == "week" else Span.of(coming(5, week.start), 2),))


_PORTIONS = {"early": 0, "start of": 0, "beginning of": 0, "mid": 1, "middle of": 1, "late": 2, "end of": 2}


@rules.add(rf"(?P<word>{'|'.join(_PORTIONS)})(?: -| in)?(?= (?:(?:this|next) )?(?:week|month|{'|'.join(MONTHS)})\b)")
def _portion(piece: Piece, setting: Setting) -> Part:
    return Portion(_PORTIONS[piece["word"]])
