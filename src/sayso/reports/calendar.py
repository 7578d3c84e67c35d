"""Bookings as iCalendar files."""

from collections.abc import Iterable
from datetime import UTC, datetime, time
from typing import Literal
from zoneinfo import ZoneInfo

from sayso.core import itinerary
from sayso.core.message_parts import Calendar
from sayso.core.plans import Step
from sayso.core.text import one_line
from sayso.kit import Mode, Stage

_STATUSES: dict[Stage | None, Literal["TENTATIVE", "CANCELLED"]] = {
    Stage.REQUESTED: "TENTATIVE",
    Stage.CANCELLED: "CANCELLED",
}


def calendar_of(step: Step) -> Calendar | None:
    """Each version of a booking has the same id, so that a calendar replaces the last."""
    if step.booking is None or not (occasions := itinerary.of_step(step)):
        return None
    badge = f"[{step.venue.mode.upper()}] " if step.venue and step.venue.mode is not Mode.LIVE else ""
    return Calendar(
        id=step.id,
        revision=step.seq,
        title=badge + step.label[:1].upper() + step.label[1:],
        notes="Booked by you" if step.purchase.users_word else f"Reference: {step.booking.reference}",
        stamped_at=step.moved_at,
        occasions=occasions,
        status=_STATUSES.get(step.booking.stage, "CONFIRMED"),
    )


def as_icalendar(calendars: Iterable[Calendar]) -> str:
    import icalendar  # slow to import

    file = icalendar.Calendar(version="2.0", prodid="-//Sayso//EN")
    for calendar in calendars:
        for number, occasion in enumerate(calendar.occasions, start=1):
            event = icalendar.Event(uid=f"{calendar.id}.{number}@sayso", status=calendar.status)
            ends: list[datetime] = [
                it.astimezone(ZoneInfo(occasion.zone)) for it in (occasion.starts_at, occasion.ends_at)
            ]
            whole_days = all(end.time() == time() for end in ends)
            for name, end in zip(("dtstart", "dtend"), ends, strict=True):
                event.add(name, end.date() if whole_days else end.astimezone(UTC))
            event.add("dtstamp", calendar.stamped_at)
            event.add("sequence", calendar.revision)
            event.add("summary", one_line(calendar.title))
            event.add("description", one_line(calendar.notes))
            if occasion.origin:
                event.add("location", one_line(str(occasion.origin)))
            file.add_component(event)
    return bytes(file.to_ical()).decode()
