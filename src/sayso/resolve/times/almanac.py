"""Arithmetic on days, and on wall clocks that jump."""

from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from .parts import DAY, Duration, Span


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add_days(day: date, duration: Duration, sign: int = 1) -> date:
    """Move by the calendar part of a duration. Working days are Monday to Friday, holidays or not."""
    day = add_months(day, sign * duration.months) + sign * duration.days * DAY
    for _ in range(duration.working_days):
        day += sign * DAY
        while day.weekday() > 4:
            day += sign * DAY
    return day


def add(moment: datetime, duration: Duration, sign: int = 1) -> datetime:
    """Days keep the time on the wall; hours and minutes are real time, whatever the clocks do meanwhile."""
    wall = datetime.combine(add_days(moment.date(), duration, sign), moment.timetz())
    return (wall.astimezone(UTC) + sign * duration.elapsed).astimezone(moment.tzinfo)


def week_of(day: date) -> Span:
    return Span.of(day - day.weekday() * DAY, 7)


def month_of(day: date) -> Span:
    return Span.of(day.replace(day=1), monthrange(day.year, day.month)[1])


def coming(weekday: int, since: date) -> date:
    return since + (weekday - since.weekday()) % 7 * DAY


def easter(year: int) -> date:
    """The Western one: the Sunday after the church's full moon."""
    golden, century = year % 19, year // 100
    moon = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    moon -= moon == 29 or (moon == 28 and golden > 10)
    return coming(6, date(year, 3, 22) + moon * DAY)


def on_the_wall(day: date, since_midnight: timedelta, zone: tzinfo) -> datetime:
    """What the clock would show, whether or not it ever does."""
    return datetime.combine(day, time(), zone) + since_midnight


def real(wall: datetime) -> datetime:
    """The same moment as the clock really shows it: a skipped 2:30 becomes 3:30, or with fold=1, 1:30."""
    return wall.astimezone(UTC).astimezone(wall.tzinfo)


def is_skipped(wall: datetime) -> bool:
    return real(wall).time() != wall.time()


def both_folds(wall: datetime) -> list[datetime]:
    """Usually one moment; two where the clocks repeat this time, and its real neighbours where they skip it."""
    first, second = real(wall.replace(fold=0)), real(wall.replace(fold=1))
    return [first] if first.timestamp() == second.timestamp() else [first, second]
