"""Rules for days: "tomorrow", "next Friday", "12 June", "03/04", "the 12th to the 14th"."""

from calendar import monthrange
from datetime import date

from .almanac import add_months, coming, easter, month_of
from .grammar import END, TO, Piece, Rules
from .parts import DAY, WEEK, Around, Days, Duration, Part, Setting, Shift, Span, Unreadable, Weekday
from .tokens import MONTHS, WEEKDAYS

rules = Rules()

STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1, "following": 1, "coming": 1, "upcoming": 1}
_HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "boxing day": (12, 26),
    "new year eve": (12, 31),
    "new year day": (1, 1),
    "valentines day": (2, 14),
    "halloween": (10, 31),
    "st patricks day": (3, 17),
    "may day": (5, 1),
    "juneteenth": (6, 19),
}
# Other countries keep these on other days. Each is the first such weekday from a date, or with None, the date itself.
_US_HOLIDAYS = {
    "mlk day": (1, 15, 0),
    "martin luther king day": (1, 15, 0),
    "presidents day": (2, 15, 0),
    "mothers day": (5, 8, 6),
    "memorial day": (5, 25, 0),
    "fathers day": (6, 15, 6),
    "independence day": (7, 4, None),
    "labor day": (9, 1, 0),
    "columbus day": (10, 8, 0),
    "veterans day": (11, 11, None),
    "thanksgiving": (11, 22, 3),
    "thanksgiving day": (11, 22, 3),
    "black friday": (11, 23, 4),
    "cyber monday": (11, 26, 0),
}
_FROM_EASTER = {"good friday": -2, "easter": 0, "easter sunday": 0, "easter monday": 1}
_HOLIDAY = "|".join(sorted([*_HOLIDAYS, *_US_HOLIDAYS, *_FROM_EASTER], key=len, reverse=True))

SEP = r"(?: [-/])? "
_NOT_A_CLOCK = rf"{END}(?! (?:[ap]m|oclock|noon|midnight|past|minute|hour){END})"
_NTH = rf"\d\d?(?:th)?{_NOT_A_CLOCK}"
_NOT_A_COUNT = rf"(?!(?<=for )\d+ [a-z]+ {_NTH})"  # as in "for 2 May 5th"
DAY_NUMBER = rf"(?:the )?(?P<day>{_NTH})"
_LAST_DAY = rf"(?:the )?(?P<last>{_NTH})"
MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
YEAR = r"(?P<year>(?:19|20)\d\d)"
OF_YEAR = rf"(?:(?: of)?{SEP}{YEAR}{_NOT_A_CLOCK}|(?: of)? (?P<years>this|next) year)?"
WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
WHICH = rf"(?:this (?=coming|upcoming))?(?P<which>{'|'.join(STEPS)})"
ANY_MONTH = rf"(?:(?:{WHICH} )?month|{MONTH}{OF_YEAR})"

BEFORE_A_DAY = (
    rf"(?= (?:\d+th|\d+ / \d+|(?:\d+ (?:of )?)?(?:{'|'.join(MONTHS)})|today|tomorrow|{_HOLIDAY}"
    rf"|(?:this |next )?(?:week|month|{'|'.join(WEEKDAYS)})){END})"
)


def number(text: str) -> int:
    return int(text.removesuffix("th"))


def year_in(piece: Piece, setting: Setting) -> int | None:
    if piece["years"]:
        return setting.today.year + STEPS[piece["years"]]
    if len(piece["year"]) == 2:
        return 2000 + int(piece["year"])
    return int(piece["year"]) if piece["year"] else None


def month_in(piece: Piece, setting: Setting) -> Span:
    """The month named in a piece: without a year, the first that is not over."""
    if not piece["month"]:
        return month_of(add_months(setting.today, STEPS.get(piece["which"], 0)))
    month = MONTHS.index(piece["month"]) + 1 if piece["month"] in MONTHS else int(piece["month"])
    since = setting.since.date()
    over = month < since.month or (month == since.month and piece["which"] == "next")
    return month_of(date(year_in(piece, setting) or since.year + over, month, 1))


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


def day_in(piece: Piece, day: int, setting: Setting) -> Days:
    if piece["month"]:
        return _date(year_in(piece, setting), month_in(piece, setting).start.month, day, setting)
    if "month" in piece.text:
        month = month_in(piece, setting).start
        return _date(month.year, month.month, day, setting)
    since = setting.since.date()
    is_just_gone = 0 < since.day - day <= 2
    return Days((Span.of(_day_of_any_month(day, since)),), assumed=is_just_gone, any_month=True)


@rules.add(r"(?:later )?today|this day|(?P<before>day before )?yesterday|(?P<after>day after )?tomorrow")
def _near_day(piece: Piece, setting: Setting) -> Part:
    if piece.text.endswith(("today", "this day")):
        return Days.on(setting.today)
    if "yesterday" in piece.text:
        return Days.on(setting.today - (2 if piece["before"] else 1) * DAY)
    day = setting.today + (2 if piece["after"] else 1) * DAY
    return Days.on(day - DAY, day) if setting.small_hours else Days.on(day)


@rules.add(r"(?:next|following) day")
def _next_day(piece: Piece, setting: Setting) -> Part:
    return Days.on(setting.since.date() + DAY, assumed=True)  # it may follow some day mentioned earlier


@rules.add(r"next (?:business|working) day")
def _next_working_day(piece: Piece, setting: Setting) -> Part:
    return Shift(Duration(working_days=1))


@rules.add(rf"{WEEKDAY} after next(?! week| month)")
def _weekday_after_next(piece: Piece, setting: Setting) -> Part:
    return Days.on(coming(WEEKDAYS.index(piece["weekday"]), setting.today + DAY) + WEEK, assumed=True)


@rules.add(rf"(?:{WEEKDAY}|weekend) (?P<way>before|after){BEFORE_A_DAY}")
def _weekday_beside(piece: Piece, setting: Setting) -> Part:
    return Weekday(WEEKDAYS.index(piece["weekday"] or "saturday"), piece["way"], days=1 if piece["weekday"] else 2)


@rules.add(rf"(?:{WHICH} )?{WEEKDAY}")
def _weekday(piece: Piece, setting: Setting) -> Part:
    which = {"following": "next", "previous": "last", "current": "this"}.get(piece["which"], piece["which"])
    return Weekday(WEEKDAYS.index(piece["weekday"]), which if which in ("this", "next", "last") else None)


@rules.add(
    rf"{_NOT_A_COUNT}(?:next |this )?{DAY_NUMBER}(?: day)?(?: of)?{SEP}{MONTH}{OF_YEAR}",
    rf"(?:next |this )?{MONTH}{SEP}{DAY_NUMBER}{OF_YEAR}",
    rf"{DAY_NUMBER} [-/] {MONTH} [-/] (?P<year>\d\d){_NOT_A_CLOCK}",
    rf"{YEAR}{SEP}{MONTH}{SEP}{DAY_NUMBER}",
    rf"(?!\d+ (?:coming|upcoming|following)){DAY_NUMBER}(?: day)?(?: of)? (?:{WHICH} |(?<=of ))month",
    rf"{WHICH} month (?:on )?{DAY_NUMBER}",
    r"(?P<day>\d\d?th)",
    rf"(?:(?<=\bon )|(?<=the ))(?P<day>{_NTH})",
    rf"(?<=day )(?<!today )(?P<day>1[3-9]|[23]\d){_NOT_A_CLOCK}",
    r"(?<!at )(?<!for )(?P<day>\d\d?)(?= at \d)",
)
@rules.add(
    rf"{_NOT_A_COUNT}{DAY_NUMBER}(?: of)? {MONTH} (?P<year>2[5-9]|3\d){_NOT_A_CLOCK}",  # too high to be an hour
    r"^(?P<day>1[3-9]|[23]\d)(?= \d\S* [ap]m)",
    findable=False,
)
def _named_date(piece: Piece, setting: Setting) -> Part:
    return day_in(piece, number(piece["day"]), setting)


@rules.add(
    *(
        pattern
        for opening, joint in (("(?:from |between )?", TO), ("between ", "and"))
        for pattern in (
            rf"{opening}{DAY_NUMBER} {joint} {_LAST_DAY}(?: of| in)? {ANY_MONTH}",
            rf"{opening}{MONTH} {DAY_NUMBER} {joint} {_LAST_DAY}(?! (?:of )?(?:{'|'.join(MONTHS)})){OF_YEAR}",
            rf"{opening}{DAY_NUMBER} {joint} {MONTH} {_LAST_DAY}{OF_YEAR}",
            rf"{MONTH} {opening}{DAY_NUMBER} {joint} {_LAST_DAY}(?! (?:of )?(?:{'|'.join(MONTHS)})){OF_YEAR}",
            rf"{opening}(?=the |\d+ \S+ \d+th|\d+th \S+ \d+{END}){DAY_NUMBER} {joint} {_LAST_DAY}(?! (?:of )?{MONTH})",
            rf"{opening}(?P<month>1[0-2]|0?[1-9]) / {DAY_NUMBER} {joint} {_LAST_DAY}$",
            rf"{opening}{DAY_NUMBER} {joint} (?P<last>\d\d?)(?: / |\.(?=\d\b))(?P<month>1[0-2]|0?[1-9])(?! /)",
        )
    )
)
def _dates_sharing_a_month(piece: Piece, setting: Setting) -> Part:
    first, last = number(piece["day"]), number(piece["last"])
    if last < first and piece["month"] and piece.match.start("month") < piece.match.start("day"):  # June 28 to 3
        start = day_in(piece, first, setting).options[0].start
        return Days((Span(start, _day_of_any_month(last, start) + DAY),), assumed=True)
    days = day_in(piece, last, setting)
    end = days.options[0]
    month = add_months(end.start, -1 if last < first else 0)  # 28 to 3 July
    start = _date(month.year, month.month, first, setting).options[0].start
    return Days((Span(start, end.end),), assumed=days.assumed or last < first)


@rules.add(
    r"(?P<year>[1-9]\d{3}) [-/] (?P<month>\d\d?) [-/] (?P<day>\d\d?)",
    r"(?P<year>20\d\d) (?P<month>\d\d?) (?P<day>\d\d?)",
    r"(?P<year>[1-9]\d{3})\.(?P<month>\d\d?)\.(?P<day>\d\d?)",
    r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
)
def _year_first(piece: Piece, setting: Setting) -> Part:
    return _date(int(piece["year"]), int(piece["month"]), int(piece["day"]), setting)


@rules.add(
    r"(?P<a>\d\d?) / (?P<b>\d\d?)(?: / (?P<year>(?:19|20)?\d\d))?",
    rf"(?P<a>\d\d?)(?: /)? (?P<b>\d\d?) {YEAR}{_NOT_A_CLOCK}",
    rf"(?P<a>\d\d?) - (?P<b>\d\d?) - (?P<year>(?:19|20)?\d\d){_NOT_A_CLOCK}",
    r"(?P<a>\d\d?)\.(?P<b>\d\d?)\.(?P<year>(?:19|20)?\d\d)",
    rf"(?P<a>\d\d?)\.(?P<b>[1-9]){_NOT_A_CLOCK}",
    rf"(?<=\bon )(?P<a>\d\d?)(?:\.| - )(?P<b>\d\d?){_NOT_A_CLOCK}",
)
@rules.add(r"(?P<a>2[5-9]|3[01])\.(?P<b>[01]\d)", findable=False)
def _figures(piece: Piece, setting: Setting) -> Part:
    a, b = int(piece["a"]), int(piece["b"])
    orders = [(b, a), (a, b)] if setting.day_first or a > 12 else [(a, b), (b, a)]
    valid, failures = [], []
    for month, day in orders:
        try:
            valid.append(_date(year_in(piece, setting), month, day, setting))
        except Unreadable as failure:
            failures.append(failure)
    if not valid:
        raise failures[0]
    if len(valid) == 1 or a == b or setting.day_first is not None:
        return valid[0]
    return Days(valid[0].options + valid[1].options)


@rules.add(rf"(?:this |next |coming )?(?P<name>{_HOLIDAY}) (?:long )?weekend{OF_YEAR}")
@rules.add(r"(?:july 4th|4th of july) weekend")
def _holiday_weekend(piece: Piece, setting: Setting) -> tuple[Part, ...]:
    day = _holiday_in(piece, setting) if piece["name"] else _date(None, 7, 4, setting)
    return day, Around("long weekend")


@rules.add(rf"(?:this |next |coming )?(?P<name>{_HOLIDAY}){OF_YEAR}")
def _holiday(piece: Piece, setting: Setting) -> Part:
    return _holiday_in(piece, setting)


def _holiday_in(piece: Piece, setting: Setting) -> Days:
    name, year, since = piece["name"], year_in(piece, setting), setting.since.date()
    if name in _HOLIDAYS:
        return _date(year, *_HOLIDAYS[name], setting)

    def falls(year: int) -> date:
        if name in _FROM_EASTER:
            return easter(year) + _FROM_EASTER[name] * DAY
        month, day, weekday = _US_HOLIDAYS[name]
        return date(year, month, day) if weekday is None else coming(weekday, date(year, month, day))

    return Days.on(falls(year or since.year + (falls(since.year) < since)), assumed=True)
