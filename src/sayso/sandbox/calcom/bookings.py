"""Create, read, list, reschedule and cancel bookings. A booking's uid is all that it takes to act on it."""

from dataclasses import replace
from math import ceil

from starlette.responses import Response

from sayso.sandbox import documents, hours, visits
from sayso.sandbox.calcom import answers, slots
from sayso.sandbox.calcom.errors import KEY_HOLDER, enter, refusal, success
from sayso.sandbox.calcom.pages import BY_ID, HOURS, Page
from sayso.sandbox.calcom.shapes import Cancellation, Creation, Listing, Rescheduling
from sayso.sandbox.calls import Call, Strict
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import MINUTE
from sayso.sandbox.ledger import Effect
from sayso.sandbox.visits import Place, Stage, Visit

BUSINESS = "calcom"
VERSIONS = ("2024-08-13", "2026-02-25")
TAKEN = "User either already has booking at this time or is not available"
STATUSES = {
    Stage.REQUESTED: "pending",
    Stage.CONFIRMED: "accepted",
    Stage.DECLINED: "rejected",
    Stage.CUSTOMER_CANCELLED: "cancelled",
    Stage.BUSINESS_CANCELLED: "cancelled",
}


def create(call: Call) -> tuple[Response, Effect]:
    enter(call, *VERSIONS)
    asked = call.json(Creation)
    page = _bookable(call, asked.eventTypeId)
    attendee = asked.attendee.model_dump(exclude_none=True) | {"displayEmail": asked.attendee.email, "absent": False}
    shown = {
        "eventTypeId": page.id,
        "attendees": [attendee],
        "guests": asked.guests,
        "bookingFieldsResponses": answers.responses(page, asked),
        "location": answers.location(page, asked),
        "metadata": asked.metadata,
    }
    visit = _add(call, page, _claim(call, page, asked.start), shown)
    return success(_view(visit), 201), _effect(visit)


def read(call: Call) -> Response:
    enter(call, *VERSIONS)
    call.query(Strict)
    return success(_view(_named(call)))


def list_all(call: Call) -> Response:
    """List the bookings that the key's holder attends. Each scope has such an account to itself."""
    enter(call, VERSIONS[0], needs_key=True)
    asked = call.query(Listing)
    since = hours.epoch(asked.afterCreatedAt) if asked.afterCreatedAt else 0
    found = [
        visit
        for visit in visits.listed(call, BUSINESS)
        if visit.details["scope"] == call.scope
        and visit.details["shown"]["attendees"][0]["email"] == KEY_HOLDER
        and asked.attendeeEmail in (None, KEY_HOLDER)
        and visit.created_at >= since
    ]
    shown, remaining = found[asked.skip : asked.skip + asked.take], max(len(found) - asked.skip - asked.take, 0)
    pagination = {
        "totalItems": len(found),
        "remainingItems": remaining,
        "returnedItems": len(shown),
        "itemsPerPage": asked.take,
        "currentPage": asked.skip // asked.take + 1,
        "totalPages": ceil(len(found) / asked.take),
        "hasNextPage": remaining > 0,
        "hasPreviousPage": asked.skip > 0,
    }
    return success([_view(visit) for visit in shown], pagination=pagination)


def reschedule(call: Call) -> tuple[Response, Effect]:
    """Cancel the booking, and make another with a uid of its own."""
    enter(call, *VERSIONS)
    asked, old = call.json(Rescheduling), _standing(call)
    page = _page(old)
    rule = page.settings.get("disableRescheduling", {})
    if rule.get("disabled") or old.place.starts_at - call.now < rule.get("minutesBefore", 0) * MINUTE:
        raise refusal(400, "This booking cannot be rescheduled.")
    place = _claim(call, page, asked.start, moving=old.id)
    moved = {"rescheduledByEmail": asked.rescheduledBy, "reschedulingReason": asked.reschedulingReason}
    shown = old.details["shown"] | {"rescheduledFromUid": old.id} | {name: it for name, it in moved.items() if it}
    new = _add(call, page, place, shown, by_the_host=asked.rescheduledBy == page.owner.email)
    _call_off(call, old, rescheduledToUid=new.id)
    return success(_view(new), 201), _effect(new)


def cancel(call: Call) -> tuple[Response, Effect]:
    enter(call, *VERSIONS)
    asked, visit = call.json(Cancellation), _standing(call)
    if _page(visit).settings.get("disableCancelling", {}).get("disabled"):
        raise refusal(400, "This event type does not allow cancellations.")
    return success(_view(_call_off(call, visit, cancellationReason=asked.cancellationReason))), _effect(visit)


def _bookable(call: Call, page_id: int) -> Page:
    if (page := BY_ID.get(page_id)) is None:
        raise refusal(404, f"There is no event type with id {page_id}.")
    if page.settings.get("bookingRequiresAuthentication"):
        raise refusal(403 if "authorization" in call.request.headers else 401, "Only the host can book this.")
    if page.settings.get("requiresBookerEmailVerification"):
        raise refusal(400, "This event type needs an email verification code.")
    if page.settings.keys() & {"price", "recurrence", "seats"}:
        raise refusal(400, "The sandbox does not play payments, series or seats.")
    return page


def _claim(call: Call, page: Page, start: str, moving: str | None = None) -> Place:
    """Cal.com has been seen to refuse a taken slot with either status, so each is played."""
    place = slots.place(page, hours.epoch(start))
    if not slots.is_free(call, place, moving):
        raise refusal(400, TAKEN)
    if visits.snatch_if_armed(call, BUSINESS, place):
        raise refusal(409, TAKEN)
    return place


def _add(call: Call, page: Page, place: Place, shown: Json, *, by_the_host: bool = False) -> Visit:
    stage = Stage.REQUESTED if "confirmationPolicy" in page.settings and not by_the_host else Stage.CONFIRMED
    visit = visits.add(call, BUSINESS, place, stage, {"scope": call.scope, "shown": shown})
    documents.put(call, BUSINESS, "booking", str(_number(visit)), {"uid": visit.id})  # for whoever reads the ledger
    return visit


def _call_off(call: Call, visit: Visit, **said: str) -> Visit:
    visit = replace(visit, details=visit.details | {"shown": visit.details["shown"] | said})
    return visits.save(call, visits.settled(visit, Stage.CUSTOMER_CANCELLED))


def _named(call: Call) -> Visit:
    uid = call.request.path_params["id"]
    visit = visits.find(call, BUSINESS, uid)
    if visit is None or visit.stage not in STATUSES:
        raise refusal(404, f"There is no booking with uid={uid}.")
    return visit


def _standing(call: Call) -> Visit:
    """Like Cal.com's own, these errors give away uids."""
    visit = _named(call)
    if successor := visit.details["shown"].get("rescheduledToUid"):
        raise refusal(400, f"The booking with uid={visit.id} has been rescheduled to uid={successor}.")
    if visit.stage not in (Stage.REQUESTED, Stage.CONFIRMED) or visit.place.ends_at <= call.now:
        raise refusal(400, f"The booking with uid={visit.id} is cancelled, rejected or over.")
    return visit


def _page(visit: Visit) -> Page:
    return BY_ID[visit.details["shown"]["eventTypeId"]]


def _number(visit: Visit) -> int:
    return int(visit.id[:7], 16)


def _effect(visit: Visit) -> Effect:
    return Effect(str(_number(visit)), None)


def _view(visit: Visit) -> Json:
    page, shown = _page(visit), visit.details["shown"]
    owner = page.owner
    host = {"id": owner.id, "name": owner.name, "username": owner.slug, "timeZone": HOURS.zone.key}
    return {
        "id": _number(visit),
        "uid": visit.id,
        "title": f"{page.title} between {owner.name} and {shown['attendees'][0]['name']}",
        "description": shown["bookingFieldsResponses"].get("notes", ""),
        "hosts": [host | {"email": owner.email, "displayEmail": owner.email}],
        "status": STATUSES[visit.stage],
        "start": hours.in_utc(visit.place.starts_at, "milliseconds"),
        "end": hours.in_utc(visit.place.ends_at, "milliseconds"),
        "duration": page.minutes,
        "eventType": {"id": page.id, "slug": page.slug},
        "absentHost": False,
        "createdAt": hours.in_utc(visit.created_at, "milliseconds"),
        "updatedAt": hours.in_utc(visit.updated_at, "milliseconds"),
        "icsUid": f"{visit.id}@Cal.com",
        "cancellationReason": visits.DECLINE_REASON if visit.stage is Stage.BUSINESS_CANCELLED else "",
        "cancelledByEmail": owner.email if visit.stage is Stage.BUSINESS_CANCELLED else "",
        **shown,
        "location": shown["location"].replace("{uid}", visit.id),
    }
