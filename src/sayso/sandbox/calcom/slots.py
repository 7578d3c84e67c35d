"""When a page's owner is free."""

from datetime import datetime
from zoneinfo import ZoneInfo

from starlette.responses import Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calcom import pages
from sayso.sandbox.calcom.errors import enter, refusal, success
from sayso.sandbox.calcom.pages import HOURS, NOTICE_MINUTES, Page
from sayso.sandbox.calcom.shapes import SlotSearch
from sayso.sandbox.calls import Call
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import DAY, MINUTE
from sayso.sandbox.visits import Place

BOOKABLE_AHEAD_SECONDS = 365 * DAY


def search(call: Call) -> Response:
    enter(call, "2024-09-04")
    asked = call.query(SlotSearch)
    page, zone = _named(asked), ZoneInfo(asked.timeZone)
    since, until = _bound(asked.start, "00:00:00"), _bound(asked.end, "23:59:59")
    days: dict[str, list[Json]] = {}
    for start in HOURS.starts(max(since, call.now), min(until, call.now + BOOKABLE_AHEAD_SECONDS)):
        wanted = place(page, start)
        if is_free(call, wanted, moving=asked.bookingUidToReschedule):
            first, last = (datetime.fromtimestamp(at, zone) for at in (wanted.starts_at, wanted.ends_at))
            slot = {"start": first, "end": last} if asked.format == "range" else {"start": first}
            texts = {name: at.isoformat(timespec="milliseconds") for name, at in slot.items()}
            days.setdefault(str(first.date()), []).append(texts)
    return success(days)


def place(page: Page, start: float) -> Place:
    return Place(f"calcom {page.owner.id}", start, start + page.minutes * MINUTE)


def is_free(call: Call, wanted: Place, moving: str | None = None) -> bool:
    """Say whether a time can be had. The booking that is `moving` does not stand in its own way."""
    steps = list(HOURS.starts(wanted.starts_at, wanted.ends_at))
    is_open = len(steps) * HOURS.step_minutes * MINUTE == wanted.ends_at - wanted.starts_at
    return (
        is_open
        and steps[0] == wanted.starts_at
        and NOTICE_MINUTES * MINUTE <= wanted.starts_at - call.now <= BOOKABLE_AHEAD_SECONDS
        and not any(hours.taken_by_others(call, wanted.resource, step) for step in steps)
        and all(visit.id == moving for visit in visits.occupying(call, wanted))
    )


def _named(asked: SlotSearch) -> Page:
    if asked.eventTypeId is not None:
        found = [it for it in pages.PAGES if it.id == asked.eventTypeId]
    elif asked.eventTypeSlug and (owner := asked.username or asked.teamSlug):
        owned = pages.owned_by(owner, asked.organizationSlug, is_team=not asked.username)
        found = [it for it in owned if it.slug == asked.eventTypeSlug]
    else:
        raise refusal(400, "Give eventTypeId, or eventTypeSlug with username or teamSlug.")
    if not found:
        raise refusal(404, "There is no such event type.")
    return found[0]


def _bound(text: str, clock: str) -> float:
    try:
        return hours.epoch(text if "T" in text else f"{text}T{clock}Z")
    except ValueError:
        raise refusal(400, "start and end must each be an ISO 8601 date, or a date and time.") from None
