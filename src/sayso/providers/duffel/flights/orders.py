"""Placing an order, finding it again, and reading it. Duffel has no idempotency key, so an order is never resent."""

from contextlib import suppress
from datetime import UTC
from typing import Any, cast

from sayso.domains.flight import TRAVELLERS, loyalty_accounts
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Person, ProviderError, Refusal, Stage, Values
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import order_extras, schemas, wording

CONFIRMED, CHANGED_BY_AIRLINE, CANCELLED = "confirmed", "changed_by_airline", "cancelled"

_WORDING = 2
"""Raised when the same order comes to be described in other words."""


async def send(call: DuffelCall, offer: Offer, attempt: Attempt) -> Booking:
    body: dict[str, Any] = {
        "type": "instant",
        "selected_offers": [offer.private["id"]],
        "payments": [payment_for(offer)],
        "passengers": _passengers(offer, call.values),
        "metadata": {api.ATTEMPT_KEY: attempt.key},
    }
    if services := offer.private.get("services"):
        body["services"] = services
    return as_booking(await api.create(call, "/air/orders", body, schemas.Order), call.values)


async def look_up(call: DuffelCall, offer: Offer, attempt: Attempt) -> Lookup:
    """Never conclusive: an order can appear hours after it was accepted."""
    orders = []
    with suppress(Refusal):  # the filter is undocumented, so a miss or a refusal is checked against the whole list
        orders = await api.made_by(call, attempt.key, "/air/orders", schemas.Order, offer_id=str(offer.private["id"]))
    orders = orders or await api.made_by(call, attempt.key, "/air/orders", schemas.Order)
    return Lookup(found=tuple(as_booking(it, call.values) for it in orders), conclusive=False)


async def track(call: DuffelCall) -> Booking:
    booking = as_booking(await read(call), call.values)
    return call.booked if _is_only_reworded(call.booked, booking) else booking


def _is_only_reworded(old: Booking, new: Booking) -> bool:
    """Earlier releases described an order in other words, and 0.1 gave legs no title. That alone is no news."""
    if old.private == new.private:
        return False
    has_titles = any(leg.title for leg in old.itinerary)
    legs = new.itinerary if has_titles else tuple(leg.but(title="", note="") for leg in new.itinerary)
    return old == new.but(itinerary=legs, details=old.details, summary=old.summary, private=old.private)


async def after_a_write(call: DuffelCall) -> Booking:
    try:
        return as_booking(await read(call), call.values)
    except Refusal as refusal:  # it was the read that was refused, and not the write
        raise ProviderError(refusal.failure, refusal.words, detail=refusal.detail) from None


async def read(call: DuffelCall) -> schemas.Order:
    return await api.get(call, api.path("/air/orders/{}", call.booked.id), schemas.Order)


async def read_if_it_allows(call: DuffelCall, action: str) -> schemas.Order:
    order = await read(call)
    if order.cancelled_at:
        raise Refusal(Failure.INVALID, "This booking is already cancelled")
    if not _allowed(order.available_actions, action):
        raise Refusal(Failure.INVALID, f"it cannot {action} this booking, so ask the airline")
    return order


def payment_for(offer: Offer) -> dict[str, str]:
    """The amount that the user confirmed, so that Duffel refuses a price that has moved."""
    if offer.price is None:
        raise Refusal(Failure.INVALID, "The offer has no price")
    return {"type": "balance", "amount": str(offer.price.high.amount), "currency": offer.price.high.currency}


def as_booking(order: schemas.Order, values: Values) -> Booking:
    legs, directions = schemas.legs(order.slices), wording.directions(values)
    status, summary = CONFIRMED, "It's confirmed. I'll tell you if the airline changes anything."
    if unanswered := unanswered_change(order):
        old = "; ".join(term.text for term in wording.leg_terms(schemas.legs(unanswered.removed), directions))
        status, summary = CHANGED_BY_AIRLINE, f"The airline has changed it. It was {old}. It is now:"
    if order.cancelled_at:
        status, summary = CANCELLED, "The booking is cancelled."
    return Booking(
        reference=order.booking_reference or order.id,
        id=order.id,
        status=status,
        stage=Stage.CANCELLED if order.cancelled_at else Stage.BOOKED,
        summary=summary,
        suggests=(
            *(_allowed(unanswered.available_actions, "accept") if unanswered else ()),
            *_allowed(order.available_actions, "change", "cancel"),
        ),
        details=() if order.cancelled_at else (*wording.leg_terms(legs, directions), *order_extras.terms(order)),
        itinerary=tuple(leg.occasion for leg in legs),
        starts_at=legs[0].departs.astimezone(UTC),
        over_at=legs[-1].arrives.astimezone(UTC),
        private={"wording": _WORDING},
    )


def unanswered_change(order: schemas.Order) -> schemas.AirlineChange | None:
    """Only the latest can be answered, and Duffel lists them in no promised order."""
    latest = max(order.airline_initiated_changes or (), key=lambda change: change.created_at, default=None)
    return latest if latest and latest.action_taken is None and not order.cancelled_at else None


def _allowed(listed: list[str] | None, *actions: str) -> tuple[str, ...]:
    """Where Duffel does not say what it can do, it is worth trying."""
    return tuple(action for action in actions if listed is None or action in listed)


def _passengers(offer: Offer, values: Values) -> list[dict[str, Any]]:
    seats = cast(list[dict[str, Any]], offer.private["passengers"])
    people = [values[TRAVELLERS.nth(number)] for number in range(1, len(seats) + 1)]
    passengers = [_passenger(seat["id"], person, people[0]) for seat, person in zip(seats, people, strict=True)]
    supported = cast(list[str], offer.private.get("programmes", []))
    for number, passenger in enumerate(passengers, start=1):
        if accounts := [it for it in loyalty_accounts(values, number) if it.airline in supported]:
            sent = [{"airline_iata_code": it.airline, "account_number": it.number} for it in accounts]
            passenger["loyalty_programme_accounts"] = sent
    infants = [seat["id"] for seat in seats if seat["on_a_lap"]]
    for adult, infant in zip(passengers, infants, strict=False):
        adult["infant_passenger_id"] = infant
    return passengers


def _passenger(seat: str, person: Person, contact: Person) -> dict[str, Any]:
    passenger: dict[str, Any] = {
        "id": seat,
        "title": person.title,
        "given_name": person.given_name,
        "family_name": person.family_name,
        "gender": person.gender and person.gender[0],
        "born_on": str(person.born_on),
        "email": contact.email,
        "phone_number": contact.phone,
    }
    if passport := person.passport:
        document = {"unique_identifier": passport.number, "issuing_country_code": passport.country}
        passenger["identity_documents"] = [{"type": "passport", **document, "expires_on": str(passport.expires_on)}]
    return passenger
