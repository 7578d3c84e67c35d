"""When a repeat falls, and its request for each time."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import groupby, takewhile
from zoneinfo import ZoneInfo

from sayso.core.request import Given, Resolved, Source, times_in, values_of
from sayso.core.standing_requests import recurrence
from sayso.core.standing_requests.kinds import Repeat
from sayso.kit import When, Window


def by_the_rule(repeat: Repeat) -> Iterator[datetime]:
    """Yield every moment that the rule names, whatever the repeat's end, skips and pause.

    A time that the clocks skip falls an hour later, and counts once if the rule names that too.
    """
    zone = ZoneInfo(repeat.zone)
    each = (it.replace(tzinfo=zone).astimezone(UTC) for it in recurrence.moments(repeat.rule, repeat.start))
    return (moment for moment, _ in groupby(each))


def after(repeat: Repeat, moment: datetime) -> Iterator[datetime]:
    """Yield the occurrences that begin after a moment."""
    for occurrence in takewhile(lambda it: it <= repeat.until, by_the_rule(repeat)):
        day = on_its_clock(repeat, occurrence).date()
        if occurrence > moment and day not in repeat.skipped and day >= (repeat.paused_until or day):
            yield occurrence


def is_kept(old: Repeat, new: Repeat, occurrence: datetime) -> bool:
    """Say whether a changed repeat still has an occurrence, and asks for the same in it."""
    was, now = ((values_of(values_for(it, occurrence)), it.budget, it.provider) for it in (old, new))
    return was == now and occurrence == next(after(new, occurrence - timedelta(seconds=1)), None)


def last(repeat: Repeat) -> datetime:
    return max(after(repeat, datetime.min.replace(tzinfo=UTC)), default=repeat.until)


def on_its_clock(repeat: Repeat, moment: datetime) -> datetime:
    return on_the_clock(moment, repeat.zone)


def on_the_clock(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def values_for(repeat: Repeat, occurrence: datetime) -> dict[str, Resolved]:
    return moved(repeat.values, on_its_clock(repeat, occurrence) - repeat.start)


def moved(values: Mapping[str, Resolved], by: timedelta) -> dict[str, Resolved]:
    """Move a request's times. They are then the rule's, and no longer what the user said."""
    times = times_in(values) if by else {}
    return {**values, **{name: Resolved(value=_moved(it, by), source=Source.RULE) for name, it in times.items()}}


def given_for(repeat: Repeat, occurrence: datetime) -> dict[str, Given]:
    """Return the request for an occurrence. Its times are marked as the rule's, since the user named only one."""
    times = times_in(values_for(repeat, occurrence)).items()
    return repeat.given | {name: repeat.given[name].but(value=value, source=Source.RULE) for name, value in times}


def stretch_of(value: When | Window) -> tuple[datetime, datetime] | None:
    """Return the moment that a time is known by, and the last at which it is of use. "Now" has neither."""
    if isinstance(value, Window):
        return (value.around, value.around) if value.around else (value.start, value.end)
    moment = value.arrive_by or value.at
    return (moment, moment) if moment else None


def _moved(value: When | Window, by: timedelta) -> When | Window:
    """Move a time on its own clock, so that 8 in the morning stays that when the clocks change."""
    moments = {name: it.astimezone(ZoneInfo(value.zone)) for name, it in value if isinstance(it, datetime)}
    return value.but(**{name: (it + by).astimezone(UTC) for name, it in moments.items()})
