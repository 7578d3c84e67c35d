"""A repeat's rule in words. Its card also lists the next few times, so nothing rests on these alone."""

import calendar
from datetime import timedelta
from itertools import islice

from sayso.core.standing_requests import recurrence
from sayso.core.standing_requests.kinds import Repeat
from sayso.kit import describe_clock
from sayso.scaffold.render.text import listed

_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_DAYS = dict(zip(("MO", "TU", "WE", "TH", "FR", "SA", "SU"), calendar.day_name, strict=True))
_WEEKDAYS = set(list(_DAYS)[:5])
_HOURS_IN_A_DAY = 24
_LONGEST_DAY = timedelta(hours=25)
_DAYS_IN_EVERY_MONTH = 28


def in_words(repeat: Repeat) -> str:
    """Describe a rule, as in "every weekday at 8:00 am"."""
    parts = recurrence.parts_of(repeat.rule)
    if parts.keys() & {"BYYEARDAY", "BYWEEKNO"}:
        return f"by the rule {repeat.rule}"
    unit, interval = _UNITS[parts["FREQ"]], int(parts.get("INTERVAL", 1))
    every, days = f"every {unit}" if interval == 1 else f"every {interval} {unit}s", _days(repeat, parts, unit)
    if unit == "week" and "BYDAY" not in parts and repeat.span and _LONGEST_DAY < repeat.span <= timedelta(weeks=1):
        last = repeat.start + repeat.span - timedelta(minutes=1)
        days = f"any day from {calendar.day_name[repeat.start.weekday()]} to {calendar.day_name[last.weekday()]}"
    elif interval == 1 and unit in ("day", "week") and days and not parts.keys() & {"BYMONTHDAY", "BYSETPOS"}:
        every, days = f"every {days}", ""
    months = [calendar.month_name[int(it)] for it in _items(parts, "BYMONTH")]
    months = months or ([calendar.month_name[repeat.start.month]] if unit == "year" and "BYDAY" not in parts else [])
    said = (every, days and f"on {days}", months and f"in {listed(months)}", _hours(repeat, parts, unit))
    return " ".join(part for part in said if part)


def misses_short_months(repeat: Repeat) -> bool:
    parts = recurrence.parts_of(repeat.rule)
    dates = _items(parts, "BYMONTHDAY") or [str(repeat.start.day)]
    is_by_date = parts["FREQ"] == "MONTHLY" and not parts.keys() & {"BYDAY", "BYSETPOS"}
    return is_by_date and max(map(int, dates)) > _DAYS_IN_EVERY_MONTH


def _days(repeat: Repeat, parts: dict[str, str], unit: str) -> str:
    by_day, by_date = _items(parts, "BYDAY"), _items(parts, "BYMONTHDAY")
    if not (by_day or by_date):
        by_day = [list(_DAYS)[repeat.start.weekday()]] if unit == "week" else []
        by_date = [str(repeat.start.day)] if unit in ("month", "year") else []
    named = ["weekday"] if set(by_day) == _WEEKDAYS else [f"{_nth(it[:-2])} {_DAYS[it[-2:]]}".strip() for it in by_day]
    dates = [f"{_nth(it)}{' day' if it.startswith('-') else ''}" for it in by_date]
    days = " that is ".join(listed(it) for it in (named, dates) if it)
    positions = [_nth(it) for it in _items(parts, "BYSETPOS")]
    return f"{listed(positions)} {days or 'time'}" if positions else days


def _hours(repeat: Repeat, parts: dict[str, str], unit: str) -> str:
    if unit == "hour" and "BYHOUR" not in parts:
        return ""
    if repeat.span and "BYHOUR" not in parts:  # any time in a stretch will do
        return ""
    hours = {it.time() for it in islice(recurrence.moments(repeat.rule, repeat.start), _HOURS_IN_A_DAY)}
    is_an_arrival = any(it.means == "arrival" for it in repeat.given.values())
    return f"{'to arrive by' if is_an_arrival else 'at'} {listed([describe_clock(it) for it in sorted(hours)])}"


def _items(parts: dict[str, str], name: str) -> list[str]:
    return parts[name].split(",") if name in parts else []


def _nth(number: str) -> str:
    if not number:
        return ""
    place = abs(int(number))
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    if int(number) < 0:
        return "the last" if place == 1 else f"the {place}{suffix} last"
    return f"the {place}{suffix}"
