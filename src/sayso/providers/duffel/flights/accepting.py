"""Accepting a change that the airline has made."""

from sayso.kit import Attempt, Booking, Failure, Lookup, Money, Offer, Offers, Price, Refusal
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import orders, schemas, wording


async def search(call: DuffelCall) -> Offers:
    order = await orders.read(call)
    if (change := orders.unanswered_change(order)) is None:
        raise Refusal(Failure.INVALID, "The airline has made no change that awaits an answer")
    free = Price.exactly(Money.of(0, order.total_currency))
    legs = schemas.legs(order.slices)
    offer = Offer(
        key=change.id,
        title="The airline's new times",
        price=free,
        terms=tuple(wording.leg_terms(legs, wording.directions(call.values))),
        itinerary=tuple(leg.occasion for leg in legs),
    )
    return Offers(items=(offer,))


async def send(call: DuffelCall, offer: Offer, _: Attempt) -> Booking:
    await api.write(call, api.path("/air/airline_initiated_changes/{}/actions/accept", offer.key))
    return await orders.after_a_write(call)


async def look_up(call: DuffelCall, offer: Offer, _: Attempt) -> Lookup:
    order = await orders.read(call)
    booking = orders.as_booking(order, call.values)
    taken = {change.id: change.action_taken for change in order.airline_initiated_changes or ()}
    return Lookup(found=(booking,)) if taken.get(offer.key) == "accepted" else Lookup(current=booking)
