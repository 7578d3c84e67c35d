"""Bookings as iCalendar files."""

from collections.abc import Iterable, Iterator
from datetime import UTC, timedelta
from typing import Literal

from sayso.core.message_parts import Calendar
from sayso.core.plans import Plan, Step
from sayso.core.text import one_line, printable
from sayso.kit import Mode, Stage
from sayso.reports.agenda import items_of
from sayso.reports.plans import reference_of, terms_of

_STATUSES: dict[Stage | None, Literal["TENTATIVE", "CANCELLED"]] = {
    Stage.REQUESTED: "TENTATIVE",
    Stage.CANCELLED: "CANCELLED",
}
_PREFIXES = {"TENTATIVE": "Requested: ", "CANCELLED": "Cancelled: "}  # many calendar apps show no status
_REFRESH = timedelta(hours=1)


def calendar_of(step: Step) -> Calendar | None:
    """Return a booking's calendar entry. Each version has the same id, so that a calendar replaces the last."""
    if step.booking is None or not (items := list(items_of(step))):
        return None
    status = _STATUSES.get(step.booking.stage, "CONFIRMED")
    badge = f"[{step.venue.mode.upper()}] " if step.venue and step.venue.mode is not Mode.LIVE else ""
    prefix = badge + _PREFIXES.get(status, "")
    return Calendar(
        id=step.id,
        revision=step.seq,
        title=prefix + items[0].title,
        notes="\n".join(map(one_line, _notes(step))),
        stamped_at=step.moved_at,
        occasions=tuple(item.occasion.but(title=prefix + item.title) for item in items),
        status=status,
    )


def as_feed(plans: Iterable[Plan]) -> str:
    """Make the file that a calendar app subscribes to. The app removes whatever is left out, as a cancellation is."""
    steps = (step for plan in plans for step in plan.steps.values() if step.stands)
    return as_icalendar(filter(None, map(calendar_of, steps)), is_a_feed=True)


def as_icalendar(calendars: Iterable[Calendar], *, is_a_feed: bool = False) -> str:
    import icalendar  # slow to import

    file = icalendar.Calendar(version="2.0", prodid="-//Sayso//EN")
    if is_a_feed:
        file.add("x-wr-calname", "Sayso")
        file.add("refresh-interval", icalendar.vDuration(_REFRESH), {"value": "DURATION"})
    for calendar in calendars:
        for number, occasion in enumerate(calendar.occasions, start=1):
            event = icalendar.Event(uid=f"{calendar.id}.{number}@sayso", status=calendar.status)
            for name, end in (("dtstart", occasion.local_start), ("dtend", occasion.local_end)):
                event.add(name, end.date() if occasion.is_whole_days else end.astimezone(UTC))
            event.add("dtstamp", calendar.stamped_at)
            event.add("sequence", calendar.revision)
            event.add("summary", one_line(occasion.title or calendar.title))  # release 0.1 titled no occasion
            event.add("description", f"{one_line(occasion.note)}\n{printable(calendar.notes)}".strip())
            if occasion.origin:
                event.add("location", one_line(str(occasion.origin)))
            file.add_component(event)
    return bytes(file.to_ical()).decode()


def _notes(step: Step) -> Iterator[str]:
    reference, offer = reference_of(step), step.purchase.offer
    yield f"Reference: {reference}" if reference else "Booked by you"
    if offer and offer.phone:
        yield f"Phone: {offer.phone}"
    yield from (f"{term.label}: {term.text}" for term in terms_of(step))
