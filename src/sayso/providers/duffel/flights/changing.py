"""Moving an order to other flights: a pending change, then its confirmation."""

from decimal import Decimal
from functools import partial
from typing import cast

import msgspec

from sayso.domains.fares import flights_of
from sayso.domains.flight import CABIN, CHECKED_BAGS, SEAT, routes
from sayso.kit import Attempt, Booking, Failure, Lookup, Miss, Money, Offer, Offers, Price, Refusal, Term
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.flights import offers, order_extras, orders, schemas, wording
from sayso.providers.shared.offers import fitting_or_missed
from sayso.providers.shared.rows import read_each

_CHANGE = "/air/order_changes/{}"


async def search(call: DuffelCall) -> Offers:
    order = await orders.read_if_it_allows(call, "change")
    legs, asked = schemas.legs(order.slices), routes(call.values)
    windows = [route.window for route in asked]
    if len(windows) > len(legs):
        raise Refusal(
            Failure.INVALID, "A return cannot be added to a one-way ticket, so book it as a flight of its own"
        )
    moving = [place for place, window in enumerate(windows) if not offers.leaving_within(window)(legs[place])]
    if not moving:
        raise Refusal(Failure.INVALID, "Your flights already leave then. Name another day, or a part of the day")
    add = [
        {
            "origin": legs[place].segments[0].origin,
            "destination": legs[place].segments[-1].destination,
            "departure_date": windows[place].day.isoformat(),
            "cabin_class": call.values[CABIN].replace(" ", "_"),
        }
        for place in moving
    ]
    slices = {"remove": [{"slice_id": order.slices[place].id} for place in moving], "add": add}
    body = {"order_id": order.id, "slices": slices}
    answer = await api.ask(call, "/air/order_change_requests", body, schemas.ChangeRequest)
    changes, unreadable = read_each(answer.order_change_offers, partial(msgspec.json.decode, type=schemas.Change))
    directions = tuple(asked[place].label for place in moving)
    lost = _lost_with(order, moving)
    in_time = {asked[place].window_field: offers.leaving_within(windows[place]) for place in moving}
    found = []
    for change in sorted(changes, key=lambda change: change.change_total_amount):
        tested = zip(in_time.items(), schemas.legs(change.slices.add), strict=False)
        unmet = tuple(name for (name, test), leg in tested if not test(leg))
        found.append(Miss(fields=unmet, offer=_as_offer(call, change, directions).but(unmet=lost)))
    return fitting_or_missed(found).but(unreadable=unreadable)


async def quote(call: DuffelCall, offer: Offer) -> Offer:
    fresh = await api.get(call, api.path("/air/order_change_offers/{}", offer.private["id"]), schemas.Change)
    return _as_offer(call, fresh, tuple(cast(list[str], offer.private["directions"]))).but(unmet=offer.unmet)


async def send(call: DuffelCall, offer: Offer, attempt: Attempt) -> Booking:
    selected = {"selected_order_change_offer": offer.private["id"]}
    response = await api.write(call, "/air/order_changes", selected, prepares=True)
    pending = api.data(response, schemas.Change)
    # With nothing to pay there is no amount for Duffel to check, so it is checked here.
    if str(pending.change_total_amount.normalize()) != offer.private["total"]:
        raise Refusal(Failure.PRICE_CHANGED, "its price for the change has moved")
    attempt.checkpoint("change", pending.id)
    body = {"payment": orders.payment_for(offer)} if pending.change_total_amount > 0 else {}
    await api.write(call, api.path(f"{_CHANGE}/actions/confirm", pending.id), body)
    return await orders.after_a_write(call)


async def look_up(call: DuffelCall, _: Offer, attempt: Attempt) -> Lookup:
    if "change" not in attempt.checkpoints:  # so it was never confirmed
        return Lookup()
    change = await api.get(call, api.path(_CHANGE, attempt.checkpoints["change"]), schemas.Change)
    return Lookup(found=(await orders.after_a_write(call),) if change.confirmed_at else ())


def _lost_with(order: schemas.Order, moving: list[int]) -> dict[str, str]:
    """Say which seats and bags go with the old flights. Duffel sells a seat only with a new order."""
    held = {SEAT.name: order_extras.seats(order, moving), CHECKED_BAGS.name: order_extras.bags(order, moving)}
    lost = {
        name: "; ".join(f"{it.text}, {it.label.partition(', ')[2]}" for it in terms) for name, terms in held.items()
    }
    if lost[SEAT.name] and (paid := order_extras.paid_for_seats(order, moving)):
        lost[SEAT.name] += f", for which you paid {paid}"
    return {name: f"You lose {text}. Ask the airline about the new flights." for name, text in lost.items() if text}


def _as_offer(call: DuffelCall, change: schemas.Change, directions: tuple[str, ...]) -> Offer:
    legs, total, currency = schemas.legs(change.slices.add), change.change_total_amount, change.change_total_currency
    penalty = change.penalty_amount if change.penalty_total_amount is None else change.penalty_total_amount
    penalty_currency = change.penalty_total_currency or change.penalty_currency
    included = str(Money.of(penalty, penalty_currency)) if penalty is not None and penalty_currency else "unknown"
    refund = wording.refund(-total, currency, change.refund_to) if total < 0 else None
    return Offer(
        key=flights_of(legs),
        title=wording.with_operators(", ".join(it.flight_number for leg in legs for it in leg.segments), legs),
        price=Price.exactly(Money.of(max(total, Decimal()), currency)),
        refund=refund,
        terms=(
            *wording.leg_terms(legs, directions),
            *wording.cabin_terms(legs, call.values[CABIN]),
            Term(label="Bags", text=wording.bags(change.slices.add)),
            Term(label="Penalty included", text=included),
            Term(label="Not carried over", text="Any seats and extra bags bought for the old flights"),
        ),
        facts=(
            wording.bags_fact(change.slices.add),
            wording.cabin_fact(legs, call.values[CABIN]),
        ),
        itinerary=tuple(leg.occasion for leg in legs),
        expires_at=change.expires_at,
        private={"id": change.id, "total": str(total.normalize()), "directions": list(directions)},
    )
