"""Changes that the airline makes. The order shows the new times at once, whether or not they are accepted."""

from dataclasses import replace

from starlette.responses import Response

from sayso.sandbox import faults
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.flights import order_views, scripted
from sayso.sandbox.duffel.flights.model import AirlineChange, Order, Slice, Swap
from sayso.sandbox.duffel.flights.shapes import ListingByOrder
from sayso.sandbox.duffel.wire import Json
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect

DELAY_SECONDS = 210 * 60


def catch_up(call: Call) -> None:
    """Spend each schedule-change fault on the newest live order in its scope.

    This runs before every call, so the change seems to have happened as soon as there was an order to change.
    """
    for fault in faults.in_any_scope(call, Fault.SCHEDULE_CHANGE):
        live = (order for order in records.newest_in_scope(call, Order, fault.scope) if order.is_live(call.now))
        if order := next(live, None):
            _delay_first_slice(call, order)
            faults.spend(call, fault)


def list_page(call: Call) -> Response:
    asked = incoming.query(call, ListingByOrder)
    if asked.order_id is not None:
        order = records.get(call, Order, asked.order_id)
        if order.route == scripted.AIRLINE_KEEPS_CHANGING and order.is_live(call.now):
            _delay_first_slice(call, order)
    found, after = records.page(call, AirlineChange, asked)
    return wire.page([_view(call, change) for change in found], asked, after)


def accept(call: Call) -> tuple[Response, Effect]:
    change = records.get(call, AirlineChange, incoming.path_id(call))
    order = records.get(call, Order, change.order_id)
    if not change.is_open(order):
        raise refuse("stale_airline_initiated_change_accept", "Only the latest change can be accepted, and only once.")
    settle(call, order, "accepted")
    return wire.answer(_view(call, records.get(call, AirlineChange, change.id))), Effect(order.id, None)


def settle(call: Call, order: Order, action: str) -> None:
    """Record what the traveller did about the change that awaits an answer, if one does."""
    for change in records.of_order(call, AirlineChange, order.id):
        if change.is_open(order):
            records.save(call, replace(change, action_taken=action, action_taken_at=call.now))


def _delay_first_slice(call: Call, order: Order) -> None:
    old, *others = order.ticket.slices
    new = Slice(wire.new_id("sli"), old.cabin, tuple(flight.later_by(DELAY_SECONDS) for flight in old.flights))
    records.save(call, replace(order, ticket=replace(order.ticket, slices=(new, *others))))
    records.add(call, AirlineChange(wire.new_id("aic"), call.now, order.id, Swap((old,), (new,))))


def _view(call: Call, change: AirlineChange) -> Json:
    return order_views.airline_change(change, records.get(call, Order, change.order_id))
