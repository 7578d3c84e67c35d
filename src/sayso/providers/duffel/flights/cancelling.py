"""Cancelling an order. Only the newest quote can be confirmed, so re-validating reads the one shown."""

from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, Offers, Refund, Refusal, Stage
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import orders, schemas, wording
from sayso.providers.shared.offers import offer_to_cancel

_QUOTE = "/air/order_cancellations/{}"


async def search(call: DuffelCall) -> Offers:
    order = await orders.read_if_it_allows(call, "cancel")
    quoted = await api.ask(call, "/air/order_cancellations", {"order_id": order.id}, schemas.Cancellation)
    offer = offer_to_cancel(
        order.total_currency, refund_of(quoted), notes=orders.as_booking(order, call.values).details
    )
    return Offers(items=(offer.but(expires_at=quoted.expires_at, private={"id": quoted.id}),))


async def quote(call: DuffelCall, offer: Offer) -> Offer:
    quoted = await api.get(call, api.path(_QUOTE, offer.private["id"]), schemas.Cancellation)
    if quoted.confirmed_at or (quoted.expires_at and quoted.expires_at <= call.now):
        raise Refusal(Failure.EXPIRED, "its quote for the refund is no longer open")
    return offer.but(refund=refund_of(quoted), expires_at=quoted.expires_at)


async def send(call: DuffelCall, offer: Offer, _: Attempt) -> Booking:
    response = await api.write(call, api.path(f"{_QUOTE}/actions/confirm", offer.private["id"]))
    if api.data(response, schemas.Cancellation).confirmed_at is None:
        raise ValueError("not confirmed")
    return call.booked.but(
        status=orders.CANCELLED, stage=Stage.CANCELLED, summary="The booking is cancelled.", details=()
    )


async def look_up(call: DuffelCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await orders.track(call))


def refund_of(quoted: schemas.Cancellation) -> Refund:
    return wording.refund(quoted.refund_amount, quoted.refund_currency, quoted.refund_to)
