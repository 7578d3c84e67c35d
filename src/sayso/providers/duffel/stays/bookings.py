"""Booking a room, finding it again, reading it, and cancelling it."""

from contextlib import suppress
from datetime import UTC

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, LEAD_GUEST, NOTE
from sayso.kit import Attempt, Booking, Failure, Lookup, Money, Offer, Offers, Refund, Refusal, Stage, Term
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.stays import schemas
from sayso.providers.duffel.stays.offers import on_arrival
from sayso.providers.shared.offers import offer_to_cancel, stated
from sayso.providers.shared.statuses import unknown_status
from sayso.providers.shared.stays import refunds
from sayso.providers.shared.stays.offers import numbered

_BOOKINGS = "/stays/bookings"
_STATUSES = {
    "confirmed": (Stage.BOOKED, "It's confirmed."),
    "cancelled": (Stage.CANCELLED, "The booking is cancelled."),
}


async def send(call: DuffelCall, offer: Offer, attempt: Attempt) -> Booking:
    guest = call.values[LEAD_GUEST]
    body = {
        "quote_id": offer.private["quote"],
        "guests": [{"given_name": guest.given_name, "family_name": guest.family_name}],
        "email": guest.email,
        "phone_number": guest.phone,
        "metadata": {api.ATTEMPT_KEY: attempt.key},
    }
    if note := call.values.get(NOTE):
        body["accommodation_special_requests"] = note
    for membership in offer.questions:
        body["loyalty_programme_account_number"] = str(call.values[membership.field])
    return _as_booking(call, await api.create(call, _BOOKINGS, body, schemas.Stay), offer)


async def look_up(call: DuffelCall, offer: Offer, attempt: Attempt) -> Lookup:
    """Never conclusive: a booking can appear long after it was accepted."""
    stays = await api.made_by(call, attempt.key, _BOOKINGS, schemas.Stay)
    return Lookup(found=tuple(_as_booking(call, stay, offer) for stay in stays), conclusive=False)


async def track(call: DuffelCall) -> Booking:
    stay = await api.get(call, api.path(f"{_BOOKINGS}/{{}}", call.booked.id), schemas.Stay)
    return _as_booking(call, stay, call.booked)


async def search_cancellation(call: DuffelCall) -> Offers:
    """Duffel has no quote for this, so the refund comes from the timeline that was booked."""
    booking = await track(call)
    if booking.stage is Stage.CANCELLED:
        raise Refusal(Failure.INVALID, "This booking is already cancelled")
    currency = Money.model_validate(booking.private["paid"]).currency
    timeline = msgspec.convert(booking.private["timeline"], list[refunds.Deadline])
    refund = Refund(amount=refunds.if_cancelled(timeline, call.now, currency), form=api.TO_THE_BALANCE, cash=True)
    return Offers(items=(offer_to_cancel(currency, refund, notes=booking.details[:1]),))


async def cancel(call: DuffelCall, _offer: Offer, _attempt: Attempt) -> Booking:
    response = await api.write(call, api.path(f"{_BOOKINGS}/{{}}/actions/cancel", call.booked.id))
    booking = _as_booking(call, api.data(response, schemas.Stay), call.booked)
    if booking.stage is not Stage.CANCELLED:
        raise ValueError("not cancelled")
    return booking


async def look_up_cancellation(call: DuffelCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await track(call))


def _as_booking(call: DuffelCall, stay: schemas.Stay, known: Offer | Booking) -> Booking:
    """Take from Duffel the status and what the guest needs on arrival, and the rest from what was booked."""
    stage, summary = _STATUSES.get(stay.status, (None, unknown_status("Duffel", stay.status)))
    # The hotel's own reference can come later. The first that the user was given is kept, and this goes beside it.
    reference = call.booking.reference if call.booking else stay.reference or stay.id
    hotels_reference = None if stay.reference == reference else stay.reference or "not issued yet"
    details = stated({"Room": known.private["room"], "Hotel's reference": hotels_reference})
    if "conditions" in known.private:  # to a booking from the first release, gaining these would be false news
        details += (*_on_arrival(stay), *numbered(msgspec.convert(known.private["conditions"], list[str])))
    return Booking(
        reference=reference,
        status=stay.status,
        stage=stage,
        summary=summary,
        details=details,
        itinerary=known.itinerary,
        starts_at=call.values[CHECK_IN].start.astimezone(UTC),
        over_at=call.values[CHECK_OUT].end.astimezone(UTC),
        id=stay.id,
        private={name: value for name, value in known.private.items() if name not in ("rate", "quote")},
    )


def _on_arrival(stay: schemas.Stay) -> tuple[Term, ...]:
    with suppress(msgspec.MsgspecError):
        hotel = msgspec.json.decode(stay.accommodation, type=schemas.Hotel)
        return on_arrival(hotel.check_in_information, hotel.key_collection or stay.key_collection)
    return on_arrival(None, stay.key_collection)
