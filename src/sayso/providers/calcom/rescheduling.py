"""Moving a meeting. Cal.com cancels the booking, and makes another with a new uid."""

from datetime import datetime
from functools import partial

from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Refusal, Term
from sayso.providers.calcom import api, links, meetings, pages, slots
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.calcom.api import Json
from sayso.providers.calcom.pages import Page
from sayso.providers.shared.visits import BY_HAND, in_utc

_OUR_REASON = "Moved by the attendee, through Sayso"
_GIVEN_UP = Term(label="Your present time", text="Given up at once, even if they decline the new one")


async def search(call: CalcomCall) -> Offers:
    meeting, page = await _movable(call)
    starts = [it for it in await slots.free_times(call, page, meeting["uid"]) if it != _start(meeting)]
    return slots.shortlisted(call, starts, partial(_offer, call, page))


async def quote(call: CalcomCall, offer: Offer) -> Offer:
    meeting, page = await _movable(call)
    return _offer(call, page, await slots.still_free(call, page, offer, meeting["uid"]))


async def send(call: CalcomCall, offer: Offer, _attempt: Attempt) -> Booking:
    start, record = offer.itinerary[0].starts_at, meetings.record_of(call)
    body = {"start": in_utc(start), "reschedulingReason": _OUR_REASON}
    moved = await api.write(call, body, uid=meetings.uid_of(call), action="reschedule")
    meetings.keep(call, record.vault_name, moved)
    return meetings.as_booking(record.moved_to(start), moved)


async def look_up(call: CalcomCall, offer: Offer, _attempt: Attempt) -> Lookup:
    """The old booking names the new one, so this needs no key."""
    start, record, meeting = offer.itinerary[0].starts_at, meetings.record_of(call), await meetings.read(call)
    if _start(meeting) == start:
        return Lookup(found=(meetings.as_booking(record.moved_to(start), meeting),))
    return Lookup(current=meetings.as_booking(record, meeting))


async def _movable(call: CalcomCall) -> tuple[Json, Page]:
    meeting = await meetings.standing(call, "move")
    page = await pages.find(call, links.read(meetings.record_of(call).link))
    if page is None or page.id != meeting["eventTypeId"] or page.obstacle:
        raise Refusal(Failure.INVALID, f"it can no longer be booked from here, so to move this {meetings.BY_EMAIL}")
    until = page.movable_until(_start(meeting))
    if until is None or until <= call.now:
        when = "" if until is None else " this late"
        raise Refusal(Failure.INVALID, f"it does not let a meeting be moved{when}, so ask the host")
    return meeting, page


def _offer(call: CalcomCall, page: Page, start: datetime) -> Offer:
    address = next((str(it.origin) for it in call.booked.itinerary if it.origin), None)
    offer = slots.offer_at(call, page, start, address)
    return offer.but(terms=(*offer.terms, _GIVEN_UP)) if BY_HAND in offer.terms else offer


def _start(meeting: Json) -> datetime:
    return datetime.fromisoformat(meeting["start"])
