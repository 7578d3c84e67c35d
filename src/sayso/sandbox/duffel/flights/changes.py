"""Changing an order takes three steps: ask for offers, choose one, then confirm and pay."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from starlette.responses import Response

from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.errors import not_found, refuse
from sayso.sandbox.duffel.flights import airline_changes, order_views
from sayso.sandbox.duffel.flights.airlines import CHANGE_PENALTY_CENTS, CHANGE_TOTAL_CENTS
from sayso.sandbox.duffel.flights.itineraries import check_legs, itineraries
from sayso.sandbox.duffel.flights.model import OFFER_TTL_SECONDS, Change, ChangeRequest, Order, Slice, Swap, Ticket
from sayso.sandbox.duffel.flights.orders import check_payment
from sayso.sandbox.duffel.flights.shapes import (
    AddedSlice,
    ChangeOfferListing,
    ChangePayment,
    NewChange,
    NewChangeRequest,
)
from sayso.sandbox.ledger import Effect


def create_request(call: Call) -> Response:
    asked = incoming.body(call, NewChangeRequest)
    order = records.get(call, Order, asked.order_id)
    unwanted = {removed.slice_id for removed in asked.slices.remove}
    removed = tuple(piece for piece in order.ticket.slices if piece.id in unwanted)
    if len(removed) < len(unwanted):
        raise refuse("validation_inclusion", "The order has no such slice.", "/slices/remove")
    _check_changeable(call, order, removed)
    check_legs(asked.slices.add, call.now, "/slices/add")

    request = ChangeRequest(
        id=wire.new_id("ocr"),
        created_at=call.now,
        order_id=order.id,
        asked=asked.slices,
        swaps=tuple(_swaps(order, removed, asked.slices.add, call.now)),
        new_total_cents=order.ticket.total_cents + CHANGE_TOTAL_CENTS - CHANGE_PENALTY_CENTS,
        expires_at=int(call.now) + OFFER_TTL_SECONDS,
    )
    records.add(call, request, expires_at=request.expires_at)
    return wire.answer(order_views.change_request(request, order), 201)


def read_request(call: Call) -> Response:
    request = records.get(call, ChangeRequest, incoming.path_id(call))
    return wire.answer(order_views.change_request(request, _order_of(call, request)))


def list_offers(call: Call) -> Response:
    asked = incoming.query(call, ChangeOfferListing)
    request = records.get(call, ChangeRequest, asked.order_change_request_id)
    return wire.page_of(order_views.change_offers(request, _order_of(call, request)), asked)


def read_offer(call: Call) -> Response:
    request, index = _offer(call, incoming.path_id(call))
    return wire.answer(order_views.change_offers(request, _order_of(call, request))[index])


def create(call: Call) -> Response:
    request, index = _offer(call, incoming.body(call, NewChange).selected_order_change_offer)
    order, swap = _order_of(call, request), request.swaps[index]
    _check_changeable(call, order, swap.removed)
    change = Change(wire.new_id("oce"), call.now, order.id, swap, request.new_total_cents, request.expires_at)
    records.add(call, change)
    return wire.answer(order_views.change(change, order), 201)


def read(call: Call) -> Response:
    change = records.get(call, Change, incoming.path_id(call))
    return wire.answer(order_views.change(change, _order_of(call, change)))


def confirm(call: Call) -> tuple[Response, Effect]:
    change = records.get(call, Change, incoming.path_id(call))
    order = _order_of(call, change)
    if change.confirmed_at is not None:
        raise refuse("order_change_already_actioned", "The change has already been confirmed.")
    _check_unexpired(call, change)
    _check_changeable(call, order, change.swap.removed)
    if change.new_total_cents <= order.ticket.total_cents:
        raise refuse("order_not_changeable", "The order has been changed since this change was priced.")
    check_payment(incoming.body(call, ChangePayment).payment, CHANGE_TOTAL_CENTS, "/payment")

    airline_changes.settle(call, order, "changed")
    ticket = replace(
        order.ticket, slices=change.swap.applied_to(order.ticket.slices), total_cents=change.new_total_cents
    )
    records.save(call, replace(_with_services_left(order, ticket), ticket=ticket, cancellation_id=None))
    change = records.save(call, replace(change, confirmed_at=call.now))
    return wire.answer(order_views.change(change, order)), Effect(order.id, wire.dollars(CHANGE_TOTAL_CENTS))


def _with_services_left(order: Order, changed: Ticket) -> Order:
    """Keep seats and bags only on the slices that stay."""
    kept = {
        old: changed.slices.index(piece) for old, piece in enumerate(order.ticket.slices) if piece in changed.slices
    }
    seats = tuple(replace(seat, leg=kept[seat.leg]) for seat in order.seats if seat.leg in kept)
    bags = (replace(bag, legs=tuple(kept[it] for it in bag.legs_of(order.ticket) if it in kept)) for bag in order.bags)
    return replace(order, seats=seats, bags=tuple(bag for bag in bags if bag.legs))


def _swaps(order: Order, removed: tuple[Slice, ...], legs: list[AddedSlice], now: float) -> Iterator[Swap]:
    """The airline's other flights on those legs that do not clash with the slices being kept."""
    for service, journeys in itineraries(legs, now, max_connections=1):
        if service.airline != order.ticket.airline or journeys == [piece.flights for piece in removed]:
            continue
        added = tuple(
            Slice(wire.new_id("sli"), leg.cabin_class or removed[0].cabin, journey)
            for leg, journey in zip(legs, journeys, strict=True)
        )
        swap = Swap(removed, added)
        if all(one.arrives_at < other.departs_at for one, other in pairwise(swap.applied_to(order.ticket.slices))):
            yield swap


def _offer(call: Call, offer_id: str) -> tuple[ChangeRequest, int]:
    request_id, index = wire.parent_of(offer_id, "oco", "ocr")
    request = records.get(call, ChangeRequest, request_id)
    if index >= len(request.swaps):
        raise not_found()
    _check_unexpired(call, request)
    return request, index


def _order_of(call: Call, source: ChangeRequest | Change) -> Order:
    return records.get(call, Order, source.order_id)


def _check_unexpired(call: Call, source: ChangeRequest | Change) -> None:
    if call.now >= source.expires_at:
        raise refuse("offer_expired", "The change offer has expired.")


def _check_changeable(call: Call, order: Order, removed: tuple[Slice, ...]) -> None:
    still_to_fly = [piece for piece in order.ticket.slices if piece.departs_at > call.now]
    if not order.is_changeable(call.now) or any(piece not in still_to_fly for piece in removed):
        raise refuse("order_not_changeable", "Only the coming flights of a paid, uncancelled order can be changed.")
