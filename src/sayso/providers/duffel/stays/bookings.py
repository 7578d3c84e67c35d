"""Booking a room, finding it again, reading it, and cancelling it."""

from datetime import UTC, timedelta

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, LEAD_GUEST
from sayso.kit import Attempt, Booking, Failure, Lookup, Money, Offer, Offers, Refund, Refusal, Stage, Term
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.refunds import TO_THE_BALANCE, offer_to_cancel
from sayso.providers.duffel.stays import schemas
from sayso.providers.shared.statuses import unknown_status

_BOOKINGS = "/stays/bookings"
_STATUSES = {
    "confirmed": (Stage.BOOKED, "It's confirmed."),
    "cancelled": (Stage.CANCELLED, "The booking is cancelled."),
}
_MARGIN = timedelta(minutes=1)  # errs toward the smaller refund, since the request takes a moment to arrive


async def send(call: DuffelCall, offer: Offer, attempt: Attempt) -> Booking:
    guest = call.values[LEAD_GUEST]
    body = {
        "quote_id": offer.private["quote"],
        "guests": [{"given_name": guest.given_name, "family_name": guest.family_name}],
        "email": guest.email,
        "phone_number": guest.phone,
        "metadata": {api.ATTEMPT_KEY: attempt.key},
    }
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
    timeline = sorted(
        msgspec.convert(booking.private["timeline"], list[schemas.Deadline]), key=lambda step: step.before
    )
    step = next((step for step in timeline if step.before > call.now + _MARGIN), None)
    back = Money.of(step.refund_amount, step.currency) if step else Money.of(0, currency)
    refund = Refund(amount=back, form=TO_THE_BALANCE, cash=True)
    return Offers(items=(offer_to_cancel(currency, refund, notes=booking.details),))


async def cancel(call: DuffelCall, _offer: Offer, _attempt: Attempt) -> Booking:
    response = await api.write(call, api.path(f"{_BOOKINGS}/{{}}/actions/cancel", call.booked.id))
    booking = _as_booking(call, api.data(response, schemas.Stay), call.booked)
    if booking.stage is not Stage.CANCELLED:
        raise ValueError("not cancelled")
    return booking


async def look_up_cancellation(call: DuffelCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await track(call))


def _as_booking(call: DuffelCall, stay: schemas.Stay, known: Offer | Booking) -> Booking:
    """Take the status from Duffel, and the rest from what was booked."""
    stage, summary = _STATUSES.get(stay.status, (None, unknown_status("Duffel", stay.status)))
    return Booking(
        # The hotel's own reference can come later. The first that the user was given is kept.
        reference=call.booking.reference if call.booking else stay.reference or stay.id,
        status=stay.status,
        stage=stage,
        summary=summary,
        details=(Term(label="Room", text=str(known.private["room"])),),
        itinerary=known.itinerary,
        starts_at=call.values[CHECK_IN].start.astimezone(UTC),
        over_at=call.values[CHECK_OUT].end.astimezone(UTC),
        id=stay.id,
        private={name: known.private[name] for name in ("room", "paid", "timeline")},
    )
