"""Booking a room, finding it again, reading it, and cancelling it."""

from datetime import UTC
from urllib.parse import quote

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, LEAD_GUEST, NOTE, PAYMENT, ROOMS
from sayso.kit import (
    Attempt,
    Booking,
    Failure,
    Lookup,
    Money,
    Offer,
    Offers,
    ProviderError,
    Refund,
    Refusal,
    Stage,
)
from sayso.providers.liteapi import api, policy, schemas
from sayso.providers.liteapi.api import LiteApiCall
from sayso.providers.liteapi.offers import plain
from sayso.providers.shared.offers import offer_to_cancel, stated
from sayso.providers.shared.statuses import unknown_status
from sayso.providers.shared.stays import refunds

CONFIRMED = "CONFIRMED"
CANCELLED = ("CANCELLED", "CANCELED", "CANCELLED_WITH_CHARGES")
_STATUSES = {
    CONFIRMED: (Stage.BOOKED, "It's confirmed."),
    **dict.fromkeys(CANCELLED, (Stage.CANCELLED, "The booking is cancelled.")),
}


async def probe(call: LiteApiCall) -> None:
    await _with_reference(call, "sayso-probe")


async def send(call: LiteApiCall, offer: Offer, attempt: Attempt) -> Booking:
    """Book every room in the lead guest's name, with their request on each."""
    lead = call.values[LEAD_GUEST]
    holder = {"firstName": lead.given_name, "lastName": lead.family_name, "email": lead.email, "phone": lead.phone}
    remarks = {"remarks": note} if (note := call.values.get(NOTE)) else {}
    body = {
        "prebookId": offer.private["prebook"],
        "clientReference": attempt.key,
        "holder": holder,
        "guests": [{"occupancyNumber": room + 1, **holder, **remarks} for room in range(call.values[ROOMS])],
        "payment": {"method": call.values[PAYMENT].id},
    }
    stay = api.data(await call.http.write(api.request(call, "POST", "/rates/book", body)), schemas.Stay)
    if stay.status not in _STATUSES:
        raise ProviderError(Failure.PENDING, detail=f"its status is {stay.status}")
    return _as_new(call, stay, offer)


async def look_up(call: LiteApiCall, offer: Offer, attempt: Attempt) -> Lookup:
    """Never conclusive: LiteAPI does not say how soon a booking is listed, and a charge may exist without one."""
    stays = [stay for stay in await _with_reference(call, attempt.key) if stay.status in _STATUSES]
    return Lookup(found=tuple(_as_new(call, stay, offer) for stay in stays), conclusive=False)


async def track(call: LiteApiCall) -> Booking:
    return _as_booking(call, await _read(call), call.booked)


async def search_cancellation(call: LiteApiCall) -> Offers:
    """LiteAPI has no quote for this, so the refund is worked out from the policy that it holds for the booking."""
    stay = await _read(call)
    if stay.status in CANCELLED:
        raise Refusal(Failure.INVALID, "This booking is already cancelled")
    timeline = policy.timeline(call.values, stay.paid, [stay.cancellation_policies]) if stay.paid else None
    back = None if timeline is None else refunds.if_cancelled(timeline, call.now, stay.currency)
    refund = Refund(amount=back, form="to the LiteAPI account that paid", cash=True)
    return Offers(items=(offer_to_cancel(stay.currency, refund),))


async def cancel(call: LiteApiCall, offer: Offer, _attempt: Attempt) -> Booking:
    response = await call.http.write(api.request(call, "PUT", _path(call)))
    if response.status == 204:
        raise Refusal(Failure.INVALID, "it has no such booking")
    outcome = api.data(response, schemas.Cancellation)
    if outcome.status not in CANCELLED:
        raise ValueError("not cancelled")
    stage, summary = _STATUSES[outcome.status]
    return call.booked.but(
        status=outcome.status, stage=stage, summary=summary + _surprise(outcome, offer), charged=None
    )


async def look_up_cancellation(call: LiteApiCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await track(call))


async def _with_reference(call: LiteApiCall, key: str) -> list[schemas.Stay]:
    """Were the filter ignored, the list would hold other users' bookings, so it is not logged and each is checked."""
    request = api.request(call, "GET", "/bookings", query={"clientReference": key}, confidential=True)
    response = await call.http.read(request)
    rows: list[msgspec.Raw] = []
    if not api.has_nothing(response):
        rows = msgspec.json.decode(api.checked(response).content, type=schemas.Listing).data or []
    ours = (row for row in rows if msgspec.json.decode(row, type=schemas.Referenced).client_reference == key)
    return [msgspec.json.decode(row, type=schemas.Stay) for row in ours]


async def _read(call: LiteApiCall) -> schemas.Stay:
    response = await call.http.read(api.request(call, "GET", _path(call)))
    if response.status == 204:
        raise ProviderError(Failure.UNREADABLE, "it no longer shows this booking")
    return api.data(response, schemas.Stay)


def _path(call: LiteApiCall) -> str:
    return f"/bookings/{quote(call.booked.reference, safe='')}"


def _as_new(call: LiteApiCall, stay: schemas.Stay, offer: Offer) -> Booking:
    """No amount is sent with a booking, so if LiteAPI charged another than the card's, the receipt says so."""
    booking, paid = _as_booking(call, stay, offer), stay.paid
    if paid is None or offer.price is None or paid == offer.price.high:
        return booking
    return booking.but(charged=paid, summary=f"{booking.summary} LiteAPI charged {paid}, not the {offer.price} agreed.")


def _as_booking(call: LiteApiCall, stay: schemas.Stay, known: Offer | Booking) -> Booking:
    stage, summary = _STATUSES.get(stay.status, (None, unknown_status("LiteAPI", stay.status)))
    room = known.title if isinstance(known, Offer) else known.private["room"]
    details = {
        "Room": room,
        "Hotel's reference": stay.hotel_confirmation_code or "not issued yet",
        "On arrival": stay.checkin_instructions and plain(stay.checkin_instructions.instructions or ""),
    }
    return Booking(
        reference=stay.booking_id,
        status=stay.status,
        stage=stage,
        summary=summary,
        details=stated(details),
        itinerary=known.itinerary,
        starts_at=call.values[CHECK_IN].start.astimezone(UTC),
        over_at=call.values[CHECK_OUT].end.astimezone(UTC),
        private={"room": room},
    )


def _surprise(outcome: schemas.Cancellation, offer: Offer) -> str:
    """Say what LiteAPI refunds, where that is not what the card worked out."""
    if outcome.refund_amount is None:
        return ""
    back, expected = Money.of(outcome.refund_amount, outcome.currency), offer.refund and offer.refund.amount
    if back == expected:
        return ""
    return f" LiteAPI refunds {back}, not the {expected} that its policy gave." if expected else f" It refunds {back}."
