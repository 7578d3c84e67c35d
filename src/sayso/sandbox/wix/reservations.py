"""Hold, reserve, release, read and cancel. There is no idempotency key: revisions stop a write from applying twice."""

from dataclasses import replace
from decimal import Decimal

from starlette.responses import JSONResponse, Response

from sayso.sandbox import hours, visits
from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.hours import HOUR, MINUTE
from sayso.sandbox.ledger import Effect
from sayso.sandbox.visits import Stage, Visit
from sayso.sandbox.wix import tables
from sayso.sandbox.wix.auth import enter
from sayso.sandbox.wix.restaurants import FREE_CANCELLATION_HOURS, SITTING_MINUTES, Restaurant
from sayso.sandbox.wix.shapes import Cancelling, Hold, Named, Reading, Reserving

HOLD_SECONDS = 600
STATUSES = {
    Stage.HELD: "HELD",
    Stage.UNPAID: "PAYMENT_INFORMATION_PENDING",
    Stage.REQUESTED: "REQUESTED",
    Stage.CONFIRMED: "RESERVED",
    Stage.DECLINED: "DECLINED",
    Stage.CUSTOMER_CANCELLED: "CANCELED",
    Stage.BUSINESS_CANCELLED: "CANCELED",
}


def hold(call: Call) -> tuple[Response, Effect]:
    restaurant = enter(call)
    asked = call.json(Hold).reservationDetails
    tables.check_location(restaurant, asked.reservationLocationId)
    place = tables.place(restaurant, hours.epoch(asked.startDate))
    is_free = tables.status(call, restaurant, place.starts_at, asked.partySize) == "AVAILABLE"
    if not is_free or visits.snatch_if_armed(call, restaurant.instance_id, place):
        raise Refusal(428, "TIME_NOT_AVAILABLE", "There is no table for that party at that time.")
    details = {"party_size": asked.partySize}
    visit = visits.add(call, restaurant.instance_id, place, Stage.HELD, details, lapses_at=call.now + HOLD_SECONDS)
    return _answer(restaurant, visit), Effect(visit.id, None)


def reserve(call: Call) -> tuple[Response, Effect]:
    restaurant = enter(call)
    asked = call.json(Reserving)
    if restaurant.needs_last_name_and_email:
        for field in ("lastName", "email"):
            if not getattr(asked.reservee, field):
                raise invalid(f"reservee.{field}: this restaurant requires it")
    answers, defined = asked.reservee.customFields, restaurant.field_definitions
    if answers.keys() - {it["id"] for it in defined} or any(
        it["required"] and not answers.get(it["id"]) for it in defined
    ):
        raise invalid("reservee.customFields: they must be the restaurant's own, with all that it requires")
    visit = _named(call, restaurant, asked)
    _check_writable(visit, asked.revision, Stage.HELD)

    visit = replace(visit, details=visit.details | {"reservee": asked.reservee.model_dump(exclude_unset=True)})
    if restaurant.prepayment_per_guest:
        visit = replace(visit, stage=Stage.UNPAID)  # it lapses when the hold would have
    elif restaurant.approves_by_hand:
        visit = visits.awaiting_decision(call, visit)
    else:
        visit = visits.settled(visit, Stage.CONFIRMED)
    return _answer(restaurant, visits.save(call, visit)), Effect(visit.id, None)


def release(call: Call) -> tuple[Response, Effect]:
    visit = _still_there(_named(call, enter(call), call.query(Named)))
    if visit.stage is not Stage.HELD:
        raise Refusal(428, "CAN_NOT_BE_UPDATED", "Only a held reservation can be deleted.")
    visits.save(call, visits.settled(visit, Stage.LAPSED))
    return JSONResponse({}), Effect(visit.id, None)


def read(call: Call) -> Response:
    restaurant = enter(call)
    asked = call.query(Reading)
    if asked.fieldSet == "FULL":
        raise _not_permitted()
    return _answer(restaurant, _still_there(_named(call, restaurant, asked)))


def refuse_list(call: Call) -> Response:
    enter(call)
    raise _not_permitted()


def cancel(call: Call) -> tuple[Response, Effect]:
    restaurant = enter(call)
    asked = call.json(Cancelling)
    visit = _named(call, restaurant, asked)
    _check_writable(visit, asked.revision, Stage.UNPAID, Stage.REQUESTED, Stage.CONFIRMED)
    if not asked.phone:
        raise Refusal(428, "PHONE_NUMBER_REQUIRED", "Send the phone number used to reserve.")
    if asked.phone != visit.details["reservee"]["phone"]:
        raise Refusal(428, "PHONE_NUMBER_INCORRECT", "That is not the phone number used to reserve.")
    if visit.place.starts_at <= call.now:
        raise Refusal(428, "CAN_NOT_BE_UPDATED", "The reservation has started.")

    fee = Decimal("0.00")
    if restaurant.fee_per_guest and visit.place.starts_at - call.now < FREE_CANCELLATION_HOURS * HOUR:
        fee = restaurant.fee_per_guest * visit.details["party_size"]
    visit = visits.save(call, visits.settled(visit, Stage.CUSTOMER_CANCELLED))
    return _answer(restaurant, visit), Effect(visit.id, fee)


def _named(call: Call, restaurant: Restaurant, asked: Named) -> Visit:
    visit_id = call.request.path_params["id"]
    if asked.reservationId not in (None, visit_id):
        raise invalid("reservationId: must be the id in the path")
    if visit := visits.find(call, restaurant.instance_id, visit_id):
        return visit
    raise _not_found()


def _still_there(visit: Visit) -> Visit:
    if visit.stage is Stage.LAPSED:
        raise _not_found()
    return visit


def _check_writable(visit: Visit, revision: str, *stages: Stage) -> None:
    if visit.stage is not Stage.LAPSED and int(revision) != visit.revision:
        raise Refusal(409, "INVALID_REVISION", "The reservation has changed since that revision.")
    if visit.stage not in stages:
        raise Refusal(428, "CAN_NOT_BE_UPDATED", "The reservation has lapsed, or its status does not allow this.")


def _not_found() -> Refusal:
    return Refusal(404, "NOT_FOUND", "There is no such reservation.")


def _not_permitted() -> Refusal:
    return Refusal(403, "PERMISSION_DENIED", "The app may not read diners' details.")


def _answer(restaurant: Restaurant, visit: Visit) -> Response:
    start = visit.place.starts_at
    reservation = {
        "id": visit.id,
        "status": STATUSES[visit.stage],
        "revision": str(visit.revision),
        "details": {
            "reservationLocationId": restaurant.location_id,
            "startDate": hours.in_utc(start, "milliseconds"),
            "endDate": hours.in_utc(start + SITTING_MINUTES * MINUTE, "milliseconds"),
            "partySize": visit.details["party_size"],
        },
        "createdDate": hours.in_utc(visit.created_at, "milliseconds"),
        "updatedDate": hours.in_utc(visit.updated_at, "milliseconds"),
        "paymentStatus": "NOT_PAID" if restaurant.prepayment_per_guest else "FREE",
    }
    if visit.stage is Stage.DECLINED:
        reservation["declineReason"] = visits.DECLINE_REASON
    return JSONResponse({"reservation": reservation})
