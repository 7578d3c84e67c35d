"""Turns an iCalendar file into busy times. It runs as a process of its own, and so imports nothing of ours.

One recurrence rule can take hours to expand, and only a process can be stopped. icalendar also keeps the time zones
that a file defines for the life of its process, where one user's file could redefine another's.
"""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from icalendar.timezone import tzp

MOST_BUSY_TIMES = 50_000
_MOST_MEMORY_BYTES = 1_000_000_000
_MOST_CPU_SECONDS = 60  # in case our parent, which stops us sooner, has died
_FURTHEST_AHEAD_OF_UTC = timedelta(hours=13)

_TIMING = re.compile(
    r"(?:BEGIN|END):[A-Z-]+\s*$"
    r"|(?:UID|SEQUENCE|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|STATUS|TRANSP|FREEBUSY|CALSCALE"
    r"|TZID|TZOFFSETFROM|TZOFFSETTO|X-WR-TIMEZONE|X-MICROSOFT-CDO-(?:BUSYSTATUS|ALLDAYEVENT))[;:]",
    re.IGNORECASE,
)
_EVENT = re.compile(r"^BEGIN:VEVENT\n(?:(?!BEGIN:VEVENT).*\n)*?END:VEVENT\n", re.IGNORECASE | re.MULTILINE)
_ZONE = re.compile(r"^BEGIN:VTIMEZONE\n(?:(?!BEGIN:V).*\n)*?END:VTIMEZONE\n", re.IGNORECASE | re.MULTILINE)
_NEEDLESS_ZONE = re.compile(r';TZID=(?:"[^"]*"|[^";:]*)(?=(?:;[^:]*)?:\d{8}(?:T\d{6}Z)?(?:,|$))')
"""A zone on a date, or on a time in UTC. The library would move either into that zone."""
_FIXED_ZONE = re.compile(r"^TZID:(EST|MST|HST|GMT)$", re.MULTILINE)
"""A name that the library takes for a fixed offset, whatever the file says of it."""
_LAST_DAY = re.compile(r"^DTEND.*:(\d{8})(?:T\d{6}Z?)?$", re.MULTILINE)
_RECURS = re.compile(r"^(?:RRULE|RDATE|RECURRENCE-ID)", re.IGNORECASE | re.MULTILINE)
_OUR_UID = re.compile(r"(pl_\w{1,20}\.\d{1,4})\.\d+@sayso", re.ASCII)
_FREE = {"STATUS": "CANCELLED", "TRANSP": "TRANSPARENT", "X-MICROSOFT-CDO-BUSYSTATUS": "FREE"}
_TOO_MANY = f"it has more than {MOST_BUSY_TIMES:,} events in the coming year, or one that repeats every minute"

Period = tuple[datetime, datetime, bool, str | None]
"""Its start and end, whether it is of whole days, and the step that it is, if it came from Sayso."""


class UnreadableError(Exception):
    """The message names the cause, as a clause for the user."""


def busy_times(file: bytes, zone: ZoneInfo, since: datetime, until: datetime) -> tuple[list[Period], int]:
    """Return the busy times in order, and the number of events that could not be read.

    Whole days, and times that name no zone, are taken to be in `zone`.
    """
    periods: list[Period] = []
    unread = 0
    for calendar in _parsed(_only_its_timing(file, since)):
        for events in [*_series(calendar), *([it] for it in calendar.walk("VFREEBUSY"))]:
            try:
                periods += _occurrences(calendar, events, zone, since, until)
            except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
                unread += 1
            if len(periods) > MOST_BUSY_TIMES:
                raise UnreadableError(_TOO_MANY)
    if unread and not periods:
        raise UnreadableError("the times of its events are not valid, or are in an unknown time zone")
    return sorted(set(periods), key=lambda period: period[:3]), unread


def _only_its_timing(file: bytes, since: datetime) -> str:
    """Drop titles, notes, guests and single events that are over. They are most of a file, and slow to parse."""
    unfolded = re.sub(rb"\n[ \t]", b"", re.sub(rb"\r*\n|\r", b"\n", file.strip()))  # a fold may split a character
    text = unfolded.decode("utf-8-sig", errors="replace")
    if not re.search(r"^BEGIN:VCALENDAR", text[:1000], re.IGNORECASE | re.MULTILINE):
        if re.search(r"<(!doctype )?html", text[:10_000], re.IGNORECASE):
            raise UnreadableError("it is a web page, not an iCalendar (.ics) file")
        raise UnreadableError("it is not an iCalendar (.ics) file in UTF-8")
    lines = [_tidied(line) for line in text.split("\n") if _TIMING.match(line) and not line.rstrip().endswith(":")]
    if not lines or lines[-1].upper() != "END:VCALENDAR":
        raise UnreadableError("the file is cut short")
    long_ago = f"{since - timedelta(days=2):%Y%m%d}"

    def unless_over(event: re.Match[str]) -> str:
        last_day = _LAST_DAY.search(event[0])
        return "" if last_day and last_day[1] < long_ago and not _RECURS.search(event[0]) else event[0]

    return _with_own_zones(_ZONE.sub(_if_readable, _EVENT.sub(unless_over, "\n".join(lines))))


def _with_own_zones(text: str) -> str:
    """Rename a zone such as EST if the file gives it daylight saving, so that the file's definition is used."""
    for definition in _ZONE.findall(text):
        if "BEGIN:DAYLIGHT" in definition and (name := _FIXED_ZONE.search(definition)):
            text = re.sub(rf'(TZID[:=]"?{name[1]})(?=["\n:;])', r"\1 with daylight saving", text)
    return text


def _tidied(line: str) -> str:
    """Mend the slips that calendar programs make in a line, and that leave no doubt of its meaning."""
    line = line.rstrip().rstrip(",")
    return line.replace(" ", "") if line.startswith("RRULE") else _NEEDLESS_ZONE.sub("", line)


def _if_readable(definition: re.Match[str]) -> str:
    """Drop a zone's definition if it is broken, as some of iCloud's are. A zone with a standard name needs none."""
    try:
        icalendar.Timezone.from_ical(definition[0].encode())
    except (ValueError, TypeError, KeyError, AttributeError, IndexError):
        return ""
    return definition[0]


def _parsed(text: str) -> list[Any]:
    with suppress(ValueError, TypeError, KeyError, AttributeError, IndexError):
        if calendars := icalendar.Calendar.from_ical(text.encode(), multiple=True):  # a str may be taken for a path
            return list(calendars)
    raise UnreadableError("it is not valid iCalendar")


def _series(calendar: Any) -> Iterator[list[Any]]:
    """Yield each event with the changes to its occurrences. Some apps give distinct events the same UID."""
    events, changes = defaultdict(list), defaultdict(list)
    for event in calendar.walk("VEVENT"):
        uid = str(event.get("UID", id(event)))
        if "RECURRENCE-ID" in event:
            changes[uid].append(event)
        else:
            events[uid, repr(event.get("DTSTART"))].append(event)
    for (uid, _), versions in events.items():
        latest = max(map(_sequence, versions))
        yield from ([it, *changes.get(uid, ())] for it in versions if _sequence(it) == latest)
    yield from (changes[uid] for uid in changes.keys() - {uid for uid, _ in events})


def _sequence(event: Any) -> int:
    return number if isinstance(number := event.get("SEQUENCE"), int) else 0


def _occurrences(calendar: Any, events: list[Any], zone: ZoneInfo, since: datetime, until: datetime) -> list[Period]:
    """Expand one event, with the changes to its occurrences."""
    if events[0].name == "VFREEBUSY":
        return [it for it in _published(events[0], zone) if it[1] > since and it[0] < until]
    if all(map(_is_free, events)):
        return []
    alone = calendar.copy()  # which has its properties, and no components
    named = str(alone.pop("X-WR-TIMEZONE", ""))
    if files_zone := tzp.timezone(named) if named else None:  # which may go by its name on Windows
        alone["X-WR-TIMEZONE"] = str(files_zone)
    for event in events:
        _check(event, knows_files_zone=bool(files_zone or not named))
        _settle_ends(event, files_zone, zone)
        alone.add_component(event)
    if "RECURRENCE-ID" not in events[0]:
        _match_changes(events[0], events[1:])
    ours = _OUR_UID.fullmatch(str(events[0].get("UID")))
    found = recurring_ical_events.of(alone).between(since.astimezone(zone), until.astimezone(zone))
    spans = (_start_and_end(it) for it in found if not _is_free(it))
    return [(*_span(start, end, zone), ours[1] if ours else None) for start, end in spans]


def _start_and_end(occurrence: Any) -> tuple[date, date]:
    """Outlook may write whole days as from midnight to midnight, in the zone where they were entered."""
    start, end = occurrence["DTSTART"].dt, occurrence["DTEND"].dt
    is_marked_all_day = str(occurrence.get("X-MICROSOFT-CDO-ALLDAYEVENT")).upper() == "TRUE"
    if is_marked_all_day and all(isinstance(it, datetime) and it.time() == time() for it in (start, end)):
        return start.date(), end.date()
    return start, end


def _check(event: Any, *, knows_files_zone: bool) -> None:
    """Raise for an event whose times would be misread, or would take too long to list."""
    if "DTSTART" not in event and _is_free(event):  # a cancelled occurrence need only say which it is
        event["DTSTART"] = event["RECURRENCE-ID"]
    if event.errors:
        raise ValueError
    for moment in (event["DTSTART"], event.get("DTEND", event["DTSTART"])):
        has_no_zone = isinstance(moment.dt, datetime) and moment.dt.tzinfo is None
        if has_no_zone and ("TZID" in moment.params or not knows_files_zone):
            raise ValueError
    for rule in event.rrules:
        if min(rule.get("INTERVAL", [1])) < 1:
            raise ValueError
        if rule.get("FREQ") in (["SECONDLY"], ["MINUTELY"]) and not {"COUNT", "UNTIL", "INTERVAL"} & set(rule):
            raise UnreadableError(_TOO_MANY)


def _settle_ends(event: Any, files_zone: tzinfo | None, zone: ZoneInfo) -> None:
    """Put each rule's UNTIL on the event's own clock. The library would read a date as midnight, and a time as UTC."""
    start = event["DTSTART"].dt
    if not isinstance(start, datetime):
        _settle_last_days(event)
        return
    own_zone = files_zone if files_zone and "TZID" not in event["DTSTART"].params else start.tzinfo
    for rule in event.rrules:
        for until in rule.get("UNTIL", ()):
            last = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
            last = last.replace(tzinfo=last.tzinfo or own_zone or zone)
            with suppress(OverflowError):  # the year 9999 stands for no end
                rule["UNTIL"] = [last.astimezone(UTC) if own_zone else last.astimezone(zone).replace(tzinfo=None)]


def _settle_last_days(event: Any) -> None:
    """Exchange ends a series of whole days at its owner's midnight, in UTC. East of London that is the day before."""
    for rule in event.rrules:
        for until in rule.get("UNTIL", ()):
            if isinstance(until, datetime) and until.tzinfo and until.second == 0:
                with suppress(OverflowError):
                    rule["UNTIL"] = [(until + _FURTHEST_AHEAD_OF_UTC).date()]


def _match_changes(series: Any, changes: list[Any]) -> None:
    """Tie each change to its occurrence, where it names only the day, or where the series also excludes that one."""
    start = series["DTSTART"].dt
    is_one_a_day = "RDATE" not in series and not re.search("HOUR|MINUTE|SECOND", str(series.rrules))
    if isinstance(start, datetime) and "TZID" in series["DTSTART"].params and is_one_a_day:
        for original in (it["RECURRENCE-ID"] for it in changes):
            day = original.dt if isinstance(original.dt, datetime) else datetime.combine(original.dt, time())
            day = day.astimezone(start.tzinfo) if day.tzinfo else day
            if day.time() == time():
                original.dt = datetime.combine(day, start.timetz())
    if changed := [it["RECURRENCE-ID"].dt for it in changes]:
        excluded = [it for it in series.exdates if it not in changed]
        series.pop("EXDATE", None)
        for moment in excluded:
            series.add("EXDATE", moment)


def _published(free_busy: Any, zone: ZoneInfo) -> Iterator[Period]:
    """Yield the periods of a calendar that is shared as free and busy times alone."""
    if free_busy.errors:
        raise ValueError
    periods = free_busy.get("FREEBUSY", [])
    for period in periods if isinstance(periods, list) else [periods]:
        if period.params.get("FBTYPE", "BUSY").upper() != "FREE":
            yield *_span(period.start, period.end, zone), None


def _is_free(event: Any) -> bool:
    return any(str(event.get(name)).upper() == value for name, value in _FREE.items())


def _span(start: date, end: date, zone: ZoneInfo) -> tuple[datetime, datetime, bool]:
    all_day = not isinstance(start, datetime)
    if all_day and end == start:  # some apps end a single day on that day
        end += timedelta(days=1)
    first, last = (it if isinstance(it, datetime) else datetime.combine(it, time()) for it in (start, end))
    first, last = (it.replace(tzinfo=it.tzinfo or zone).astimezone(UTC) for it in (first, last))
    return first, last, all_day


def _limit_this_process() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        os.nice(5)
        resource.setrlimit(resource.RLIMIT_CPU, (_MOST_CPU_SECONDS, _MOST_CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY_BYTES, _MOST_MEMORY_BYTES))


def main(zone: str, since: str, until: str) -> None:
    """Read the file from standard input, and write the busy times or the problem as JSON."""
    _limit_this_process()
    try:
        span = datetime.fromisoformat(since), datetime.fromisoformat(until)
        periods, unread = busy_times(sys.stdin.buffer.read(), ZoneInfo(zone), *span)
        answer = {"periods": [(start.timestamp(), end.timestamp(), *rest) for start, end, *rest in periods]}
        json.dump(answer | {"unread": unread}, sys.stdout)
    except UnreadableError as error:
        json.dump({"problem": str(error)}, sys.stdout)
    except MemoryError:
        json.dump({"problem": _TOO_MANY}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
