"""Cancelling an order takes two steps: a quote, then its confirmation. A new quote kills the one before."""

from dataclasses import replace

from starlette.responses import Response

from sayso.sandbox import faults
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import incoming, records, wire
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.flights import airline_changes, order_views, scripted
from sayso.sandbox.duffel.flights.model import Cancellation, Order
from sayso.sandbox.duffel.flights.shapes import ListingByOrder, NewCancellation
from sayso.sandbox.duffel.wire import Json
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect

CREDIT_SHARE = 0.4


def create(call: Call) -> Response:
    order = _cancellable_order(call, incoming.body(call, NewCancellation).order_id)
    quote = Cancellation(wire.new_id("ore"), call.now, order.id, *_refund(call, order))
    records.add(call, quote)
    records.save(call, replace(order, cancellation_id=quote.id))
    return wire.answer(_view(call, quote), 201)


def read(call: Call) -> Response:
    return wire.answer(_view(call, records.get(call, Cancellation, incoming.path_id(call))))


def list_page(call: Call) -> Response:
    asked = incoming.query(call, ListingByOrder)
    found, after = records.page(call, Cancellation, asked)
    return wire.page([_view(call, quote) for quote in found], asked, after)


def confirm(call: Call) -> tuple[Response, Effect]:
    quote = records.get(call, Cancellation, incoming.path_id(call))
    order = _cancellable_order(call, quote.order_id)
    if order.cancellation_id != quote.id:
        raise refuse("order_cancellation_stale", "The order has a newer quote, or has been changed since this one.")
    if call.now >= quote.expires_at:
        raise refuse("order_cancellation_expired", "The quote has expired.")

    quote = records.save(call, replace(quote, confirmed_at=call.now))
    records.save(call, replace(order, cancelled_at=call.now))
    airline_changes.settle(call, order, "cancelled")
    refund = None if quote.refund_cents is None else wire.dollars(quote.refund_cents)
    return wire.answer(_view(call, quote)), Effect(order.id, refund)


def _cancellable_order(call: Call, order_id: str) -> Order:
    order = records.get(call, Order, order_id)
    if order.cancelled_at is not None:
        raise refuse("already_cancelled", "The order has already been cancelled.")
    if not order.is_live(call.now):
        raise refuse("order_not_cancellable", "The first flight has left.")
    return order


def _refund(call: Call, order: Order) -> tuple[int | None, str]:
    """How many cents come back, if the airline says, and where to."""
    fare, paid_cents = order.ticket.fare, order.ticket.total_cents
    if order.awaiting_payment:
        return 0, "awaiting_payment"
    if faults.strike(call, Fault.CREDIT_REFUND):
        return round(paid_cents * CREDIT_SHARE), "airline_credits"
    if order.route == scripted.REFUND_AS_CREDIT:
        return paid_cents, "airline_credits"
    if fare.refundable is None:
        return None, "balance"
    return max(paid_cents - fare.refund_penalty_cents, 0) if fare.refundable else 0, "balance"


def _view(call: Call, quote: Cancellation) -> Json:
    return order_views.cancellation(quote, records.get(call, Order, quote.order_id))
