"""Create, read, list and cancel bookings."""

from decimal import Decimal

from starlette.responses import JSONResponse, Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calls import Call, Refusal, Strict
from sayso.sandbox.documents import Json
from sayso.sandbox.hours import DAY
from sayso.sandbox.ledger import Effect
from sayso.sandbox.square import availability, customers
from sayso.sandbox.square.answers import page
from sayso.sandbox.square.auth import enter
from sayso.sandbox.square.errors import BadField
from sayso.sandbox.square.sellers import CANCELLATION_WINDOW_SECONDS, CATALOG_VERSION, Seller, Service
from sayso.sandbox.square.shapes import Cancellation, Creation, Listing, Segment
from sayso.sandbox.visits import Place, Stage, Visit

LIST_SECONDS = 31 * DAY
STATUSES = {
    Stage.REQUESTED: "PENDING",
    Stage.CONFIRMED: "ACCEPTED",
    Stage.DECLINED: "DECLINED",
    Stage.CUSTOMER_CANCELLED: "CANCELLED_BY_CUSTOMER",
    Stage.BUSINESS_CANCELLED: "CANCELLED_BY_SELLER",
}


def create(call: Call, seller: Seller, creation: Creation) -> tuple[Json, Effect]:
    asked = creation.booking
    availability.check_location(seller, asked.location_id)
    customers.check_bookable(call, seller, asked.customer_id)
    if asked.location_type != seller.location_type:
        raise BadField("location_type", f"This seller takes only {seller.location_type}.")
    _check_address(seller, asked.address is not None)
    service, place = _wanted(seller, asked.appointment_segments[0], hours.epoch(asked.start_at))
    _claim(call, seller, place)

    details = asked.model_dump(exclude_none=True, exclude={"start_at"})
    details["appointment_segments"] = [availability.segment(place.resource, service)]
    visit = visits.add(call, seller.id, place, Stage.CONFIRMED if seller.accepts_at_once else Stage.REQUESTED, details)
    return {"booking": _view(visit)}, Effect(visit.id, _dollars(service.price_minor))


def read(call: Call) -> Response:
    seller = enter(call)
    call.query(Strict)
    return JSONResponse({"booking": _view(_named(call, seller))})


def list_all(call: Call) -> Response:
    seller, asked = enter(call), call.query(Listing)
    since = hours.epoch(asked.start_at_min) if asked.start_at_min else call.now
    until = hours.epoch(asked.start_at_max) if asked.start_at_max else since + LIST_SECONDS
    if not 0 <= until - since <= LIST_SECONDS:
        raise BadField("start_at_max", "The range must span at most 31 days.", "INVALID_TIME_RANGE")
    found = [
        _view(visit)
        for visit in visits.listed(call, seller.id)
        if since <= visit.place.starts_at <= until
        and asked.customer_id in (None, visit.details["customer_id"])
        and asked.team_member_id in (None, visit.place.resource)
        and asked.location_id in (None, seller.location_id)
    ]
    return page("bookings", found, asked)


def cancel(call: Call, seller: Seller, asked: Cancellation) -> tuple[Json, Effect]:
    visit = _writable(call, seller, asked.booking_version)
    is_late = visit.place.starts_at - call.now < CANCELLATION_WINDOW_SECONDS
    fee_minor = (seller.cancellation_fee_minor or 0) if is_late else 0
    visit = visits.save(call, visits.settled(visit, Stage.CUSTOMER_CANCELLED))
    return {"booking": _view(visit)}, Effect(visit.id, _dollars(fee_minor))


def _check_address(seller: Seller, given: bool) -> None:
    if given != (seller.location_type == "CUSTOMER_LOCATION"):
        raise BadField("address", "An address is needed for a visit to the customer, and only then.")


def _wanted(seller: Seller, segment: Segment, start: float) -> tuple[Service, Place]:
    service = availability.service_named(seller, segment.service_variation_id)
    if segment.team_member_id not in seller.team:
        raise BadField("team_member_id", "This seller has no such team member.")
    if segment.service_variation_version != CATALOG_VERSION:
        raise BadField("service_variation_version", "That is not the service's current version.")
    if segment.duration_minutes not in (None, service.minutes):
        raise BadField("duration_minutes", "That is not the service's duration.")
    return service, availability.place(segment.team_member_id, service, start)


def _claim(call: Call, seller: Seller, place: Place) -> None:
    if not availability.is_free(call, seller, place) or visits.snatch_if_armed(call, seller.id, place):
        raise BadField("start_at", "That time is not available.")


def _named(call: Call, seller: Seller) -> Visit:
    if visit := visits.find(call, seller.id, call.request.path_params["id"]):
        return visit
    raise Refusal(404, "NOT_FOUND", "There is no such booking.")


def _writable(call: Call, seller: Seller, version: int | None) -> Visit:
    visit = _named(call, seller)
    if version not in (None, _version(visit)):
        raise Refusal(409, "CONFLICT", "The booking has changed since that version.")
    if visit.stage is not Stage.CONFIRMED or visit.place.starts_at <= call.now:
        raise Refusal(400, "BAD_REQUEST", "Only an accepted booking that has not started can be cancelled.")
    return visit


def _view(visit: Visit) -> Json:
    booking = {
        "id": visit.id,
        "version": _version(visit),
        "status": STATUSES[visit.stage],
        "created_at": hours.in_utc(visit.created_at),
        "updated_at": hours.in_utc(visit.updated_at),
        "start_at": hours.in_utc(visit.place.starts_at),
        "all_day": False,
        "source": "API",
        **visit.details,
    }
    if visit.stage is Stage.DECLINED:
        booking["seller_note"] = visits.DECLINE_REASON  # the seller's own, and not for the customer to see
    return booking


def _version(visit: Visit) -> int:
    return visit.revision - 1  # Square counts from zero


def _dollars(amount_minor: int | None) -> Decimal | None:
    return None if amount_minor is None else Decimal(amount_minor).scaleb(-2)
