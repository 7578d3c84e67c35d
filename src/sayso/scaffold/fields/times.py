"""Times: one reading, or a question. The day counts from where the user is; the hour is that of the place concerned."""

from datetime import UTC, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from sayso.core.request import Given, Meaning, Question, Source
from sayso.kit import TimeField, When, Window, describe_time
from sayso.kit.clock import describe_clock
from sayso.resolve.times import Instant, Now, Period, Readings, is_time_of_day, read_time
from sayso.scaffold.fields.context import Context
from sayso.scaffold.fields.reading import Reading, asking, missing
from sayso.scaffold.fields.typed_times import on_day, read_given
from sayso.scaffold.render.questions import Doubt, ask, leave_or_arrive, quoted

_A_SMALL_CHANGE = timedelta(hours=3)
_PART_OF_A_DAY = timedelta(hours=6)
_JUST_NOW = timedelta(minutes=2)


def resolve_time(field: TimeField, given: Given, context: Context) -> Reading:
    """Resolve a time. Its words are read afresh each time, since the place, and so the zone, may have changed."""
    zone = context.place.zone if context.place else context.zone
    if isinstance(picked := given.value, When):
        if picked.at and picked.zone != zone and not given.tie:
            there = on_the_clock_of(zone, picked.at, picked.zone)
            return _at(field, given.but(source=Source.ASSUMED), there, zone, context)
        return _at(field, given, picked.at, zone, context)
    if not given.words:
        if field.now_within is None:
            return missing(field, given)
        return Reading(given.but(source=Source.DEFAULT), When(at=None, zone=zone))

    readings, is_in_doubt = read_given(given, partial(_read, field, zone=zone, context=context), zone, context)
    moments = [option.at for option in readings.options if isinstance(option, Instant)]
    options = [When(at=moment, zone=zone) for moment in moments]
    if is_in_doubt:
        return asking(
            field, given.but(means=_meaning(given)), Doubt.NOT_AS_WORDED, quoted(given.heard), options=options
        )
    if readings.problem:
        return asking(field, given, Doubt.PROBLEM, readings.problem, options=options)
    if readings.assumed:
        given = given.but(source=Source.ASSUMED)
    match readings.options:
        case [Now()]:
            return _at(field, given, None, zone, context)
        case [Instant(at=moment)]:
            return _at(field, given, moment, zone, context)
        case [Period() as day] if moved := _at_the_same_hour(day, given, zone):
            return _at(field, given.but(source=Source.ASSUMED), moved, zone, context)
        case [Period(start=start, end=end)]:
            is_narrow = end - start <= _PART_OF_A_DAY and start > context.now
            why, hours = Doubt.NO_HOUR_WITHIN if is_narrow else Doubt.NO_HOUR, (start.time(), end.time())
            given = given.but(earlier=Window(start=start, end=end, zone=zone))
            return asking(field, given, why, *map(describe_clock, hours))
    if len({moment.date() for moment in moments}) == 1:
        given = given.but(earlier=Window.whole(moments[0].date(), zone))
    which = ask(field, Doubt.SEVERAL_TIMES if moments else Doubt.NO_DATE, options=options)
    return Reading(given, questions=(which, *_departure_or_arrival(field, given, None)))


def on_the_clock_of(zone: str, moment: datetime, shown_in: str) -> datetime:
    """Return the same hour in another zone, as an hour that was picked before the place was known would be if typed."""
    return moment.astimezone(ZoneInfo(shown_in)).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)


def in_usual_hours(readings: Readings, usual: tuple[time, time] | None) -> Readings:
    if usual is None or readings.problem or len(readings.options) < 2:
        return readings
    likely = tuple(it for it in readings.options if all(usual[0] <= hour <= usual[1] for hour in _hours_said(it)))
    return Readings(likely, assumed=True) if 0 < len(likely) < len(readings.options) else readings


def _hours_said(option: Now | Instant | Period) -> list[time]:
    """Return the hour that was said: of "after 3" or "3 to 5", the first. A period under way has none."""
    if not isinstance(option, Period):
        return [option.at.time()] if isinstance(option, Instant) else []
    opens, closes = option.hours or (option.start.time(), option.end.time())
    edges = [edge for edge in (opens, closes) if edge not in (time.min, time.max)]
    return [edge for edge in edges[:1] if not (edge.second or edge.microsecond)]


def _read(field: TimeField, given: Given, zone: str, context: Context) -> Readings:
    """Read the words, and narrow their readings by the field's usual hours and by what it held before."""
    said_at = (given.said_at or context.now).astimezone(ZoneInfo(context.zone))
    readings = on_the_same_day(given, said_at, zone) or read_time(given.words, said_at, ZoneInfo(zone))
    readings = in_usual_hours(readings, field.usual)
    moments = [option.at for option in readings.options if isinstance(option, Instant)]
    are_all_moments = 2 <= len(moments) == len(readings.options)  # "5 to 7" may be a range
    if not are_all_moments or readings.problem or (meant := _nearest_to_earlier(moments, given)) is None:
        return readings
    is_the_same = isinstance(given.earlier, When) and given.earlier.at == meant.astimezone(UTC)
    return Readings((Instant(meant),), assumed=readings.assumed or not is_the_same)


def on_the_same_day(given: Given, said_at: datetime, zone: str) -> Readings | None:
    earlier = given.earlier.at if isinstance(given.earlier, When) else getattr(given.earlier, "start", None)
    if earlier and is_time_of_day(given.words, said_at):
        # "Make it 8" keeps the day that was already settled, unless that would put it in the past.
        day = earlier.astimezone(ZoneInfo(zone))
        same_day = read_time(on_day(day.date(), given.words), said_at, ZoneInfo(zone))
        if same_day.options:
            return same_day
    return None


def _at_the_same_hour(day: Period, given: Given, zone: str) -> datetime | None:
    """Return the hour that was already settled, on another day."""
    if not isinstance(given.earlier, When) or given.earlier.at is None:
        return None
    whole = Window.whole(day.start.astimezone(ZoneInfo(zone)).date(), zone)
    moved = datetime.combine(whole.day, given.earlier.at.astimezone(ZoneInfo(zone)).time(), ZoneInfo(zone))
    return moved if day.start <= moved < day.end <= whole.end else None


def _nearest_to_earlier(moments: list[datetime], given: Given) -> datetime | None:
    match given.earlier:
        case When(at=datetime() as earlier):
            close = [moment for moment in moments if abs(moment.astimezone(UTC) - earlier) <= _A_SMALL_CHANGE]
        case Window(start=start, end=end, zone=zone):  # by the clock, since the zone may have changed with the place
            close = [it for it in moments if start <= it.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) < end]
        case _:
            close = []
    return close[0] if len(close) == 1 else None


def _at(field: TimeField, given: Given, moment: datetime | None, zone: str, context: Context) -> Reading:
    now = When(at=None if field.now_within else context.now, zone=zone)
    if moment is None:
        return Reading(given, now)
    # In UTC, since local times compare equal across a clock change.
    when = When(at=moment.astimezone(UTC), zone=zone)
    ahead = moment.astimezone(UTC) - context.now
    if ahead < -_JUST_NOW and not (context.late_is_now and field.now_within):
        return asking(field, given, Doubt.PASSED, when, options=[now] if field.now_within else [])
    given = given.but(earlier=when)
    if questions := _departure_or_arrival(field, given, describe_time(moment, zone)):
        return Reading(given, questions=questions)
    if field.arrival_buffer is not None and _meaning(given) == "arrival":
        when = when.but(arrive_by=when.at)
    if field.now_within and ahead < field.now_within:
        return Reading(given.but(source=Source.ASSUMED), when.but(at=None))
    return Reading(given, when)


def _meaning(given: Given) -> Meaning | None:
    lead_in = (given.heard or given.words).casefold().partition(" ")[0]
    return given.means or ("arrival" if lead_in == "by" else "departure" if lead_in == "in" else None)


def _departure_or_arrival(field: TimeField, given: Given, subject: str | None) -> tuple[Question, ...]:
    return () if field.arrival_buffer is None or _meaning(given) else (leave_or_arrive(field, subject),)
