"""RFC 5545 rules: which are taken, and the moments that one names on the clock of a place."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from typing import NamedTuple

from dateutil.rrule import rrulestr

LONGEST = timedelta(days=731)

_MOST_CHARACTERS = 300
_FREQUENCIES = ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_DAY = "(MO|TU|WE|TH|FR|SA|SU)"
_LISTS = {
    "BYMINUTE": "[0-5]?[0-9]",
    "BYSECOND": "[0-5]?[0-9]",
    "BYHOUR": "[01]?[0-9]|2[0-3]",
    "BYDAY": f"([+-]?[1-5])?{_DAY}",
    "BYMONTH": "0?[1-9]|1[0-2]",
    **dict.fromkeys(("BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"), "[+-]?0?[1-9][0-9]{0,2}"),
}
_PARTS = {
    **{name: f"({item})(,({item}))*" for name, item in _LISTS.items()},
    **dict.fromkeys(("INTERVAL", "COUNT"), "[0-9]{1,5}"),
    "FREQ": "|".join((*_FREQUENCIES, "MINUTELY", "SECONDLY")),
    "WKST": _DAY,
    "UNTIL": "[0-9]{8}(T[0-9]{6}Z?)?",
}
_EXCLUDED = re.compile(r"\bEXDATE(?:;VALUE=DATE)?[:=]([0-9]{8}(?:, ?[0-9]{8})*)(?=[;\s]|$)")
_NEW_LINE = re.compile(r"\s+(?=[A-Z]+(?::|;(?:TZID|VALUE)=))")


class RuleError(ValueError):
    """The message says what is wrong with the rule, in a sentence for the user."""


class Recurrence(NamedTuple):
    rule: str
    """Without its end."""
    until: datetime | None
    times: int | None
    skipped: tuple[date, ...] = ()


def read(text: str) -> Recurrence:
    """Check a rule, and part it from its end. Raises `RuleError`."""
    if len(text) > _MOST_CHARACTERS:
        raise RuleError(f"A repeat's rule may be {_MOST_CHARACTERS} characters long.")
    excluded = [day.strip() for days in _EXCLUDED.findall(text.upper()) for day in days.split(",")]
    rest = _EXCLUDED.sub("", text.upper())
    if "EXDATE" in rest:
        raise RuleError('I can\'t follow the EXDATE of that rule. It takes whole days, like "EXDATE:20270215".')
    parts = parts_of("".join(_NEW_LINE.sub(";", rest).split()).replace("RRULE:", "").replace(":", "="))
    for name, value in ({"FREQ": ""} | parts).items():
        if name not in _PARTS or not re.fullmatch(_PARTS[name], value):
            raise RuleError(f'I can\'t follow the {name[:20]} of that rule. A rule is like "FREQ=WEEKLY;BYDAY=MO,FR".')
    if parts["FREQ"] not in _FREQUENCIES or "," in parts.get("BYMINUTE", "") + parts.get("BYSECOND", ""):
        raise RuleError("A repeat can be hourly at most, and is counted in whole hours.")
    if 0 in (int(parts.get("INTERVAL", 1)), int(parts.get("COUNT", 1))):
        raise RuleError("That rule never fires.")
    until, count = parts.pop("UNTIL", None), parts.pop("COUNT", None)
    skipped = tuple(_moment(day, "skips").date() for day in excluded)
    return Recurrence(_joined(parts), _end(until) if until else None, int(count) if count else None, skipped)


def parts_of(rule: str) -> dict[str, str]:
    return dict(part.partition("=")[::2] for part in rule.split(";") if part)


def without_its_hour(rule: str) -> str:
    """Take the time of day out of a rule that names just one. Any other rule is returned as it is."""
    parts = parts_of(rule)
    if parts["FREQ"] == "HOURLY" or not parts.get("BYHOUR", "").isdigit():
        return rule
    return _joined({name: it for name, it in parts.items() if name not in ("BYHOUR", "BYMINUTE", "BYSECOND")})


def moments(rule: str, start: datetime) -> Iterator[datetime]:
    """Yield a rule's moments for `LONGEST` from its start. They have no zone, so a clock change moves none.

    dateutil looks for a rule's next moment up to the year 9999, which takes seconds if there is none. So the rule is
    run in the last years before then that have the same calendar.
    """
    twin = start.replace(year=_last_year_like(start.year))
    try:
        found = takewhile(lambda moment: moment - twin <= LONGEST, rrulestr(rule, dtstart=twin))
        yield from (start + (moment - twin) for moment in found)
    except ValueError:  # its parts rule each other out, or it has run into the end of time
        return


def _joined(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _last_year_like(year: int) -> int:
    def shape(first: int) -> list[tuple[int, int]]:
        return [calendar.monthrange(first + later, 2) for later in range(3)]

    return next(it for it in range(9996, 0, -1) if shape(it) == shape(year))


def _end(until: str) -> datetime:
    moment = _moment(until, "ends on")
    return moment if "T" in until else datetime.combine(moment, time.max)


def _moment(text: str, verb: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise RuleError(f"The rule {verb} {text}, which is no date.") from None
