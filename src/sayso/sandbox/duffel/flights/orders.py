"""Create, read and list orders. The only brake on booking twice is that one search yields one order."""

from dataclasses import replace
from decimal import Decimal

from starlette.responses import Response

from sayso.sandbox import faults
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import checkout, incoming, records, wire
from sayso.sandbox.duffel.errors import envelope, refuse
from sayso.sandbox.duffel.flights import offers, order_views, scripted, services, travellers
from sayso.sandbox.duffel.flights.airlines import AIRLINES
from sayso.sandbox.duffel.flights.model import Offer, Order
from sayso.sandbox.duffel.flights.shapes import NewOrder, OrderListing, Payment, Traveller
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect


def create(call: Call) -> tuple[Response, Effect | None]:
    asked = incoming.body(call, NewOrder)
    offer = offers.find(call, asked.selected_offers[0])
    if offer.search.booked:
        raise refuse("offer_request_already_booked", "An offer from this search has already been booked.")
    offers.check_available(call, offer)
    travellers.check(asked.passengers, offer)
    order = _draft(call, asked, offer)
    _check_settlement(asked, order)

    if order.route == scripted.AIRLINE_FAILS:
        raise refuse("airline_unknown", "The airline answered with an error that we do not recognise.")
    if order.route == scripted.NO_BALANCE:
        raise refuse("insufficient_balance", "The account's balance does not cover this order.")
    if faults.strike(call, Fault.SOLD_OUT):
        raise refuse("offer_no_longer_available", checkout.SOLD_OUT)
    services.let_a_fault_take_the_seats(call, order)
    checkout.let_faults_refuse(call, expired="offer_expired")

    records.save(call, replace(offer.search, booked=True))
    late = scripted.LATE_ORDERS.get(order.route)
    delay = late.appears_after_seconds if late else 0
    response = wire.answer({"message": late.message}, late.status) if late else _shown(call, order, 201)
    if delay is None:
        return response, None
    checkout.keep(call, order, delay)
    if faults.strike(call, Fault.MAY_EXIST):
        response = envelope(refuse("order_creation_already_attempted", "This order has been attempted already."))
    return response, Effect(order.id, wire.dollars(order.ticket.total_cents))


def read(call: Call) -> Response:
    return _shown(call, records.get(call, Order, incoming.path_id(call)))


def list_page(call: Call) -> Response:
    asked = incoming.query(call, OrderListing)
    found, after = records.page(call, Order, asked)
    return wire.page([order_views.order(call, order) for order in found], asked, after)


def check_payment(payment: Payment, due_cents: int, pointer: str) -> None:
    if payment.currency != wire.CURRENCY:
        raise refuse(
            "payment_currency_does_not_match_order_currency", f"Pay in {wire.CURRENCY}.", f"{pointer}/currency"
        )
    if Decimal(payment.amount) != wire.dollars(due_cents):
        raise refuse(
            "payment_amount_does_not_match_order_amount", "The payment is not the amount due.", f"{pointer}/amount"
        )


def _draft(call: Call, asked: NewOrder, offer: Offer) -> Order:
    bags, seats = services.chosen(call, asked, offer)
    total_cents = offer.ticket.total_cents + offers.BAG_CENTS * sum(bag.quantity for bag in bags)
    total_cents += sum(seat.cents for seat in seats)
    slices = tuple(replace(piece, id=wire.new_id("sli")) for piece in offer.ticket.slices)
    return Order(
        id=wire.new_id("ord"),
        created_at=call.now,
        offer_id=offer.id,
        route=offer.search.route,
        booking_reference=wire.new_reference(),
        ticket=replace(offer.ticket, slices=slices, total_cents=total_cents),
        travellers=tuple(_with_supported_programmes(it, offer) for it in asked.passengers),
        bags=bags,
        seats=seats,
        metadata=asked.metadata,
        awaiting_payment=asked.type == "hold",
    )


def _with_supported_programmes(traveller: Traveller, offer: Offer) -> Traveller:
    """Drop the other accounts without a word, as Duffel does."""
    supported = AIRLINES[offer.ticket.airline].loyalty_programmes
    kept = [it for it in traveller.loyalty_programme_accounts if it.airline_iata_code in supported]
    return traveller.model_copy(update={"loyalty_programme_accounts": kept})


def _check_settlement(asked: NewOrder, order: Order) -> None:
    if asked.type == "hold":
        if order.route != scripted.HOLDABLE or asked.payments:
            raise refuse("invalid_order_create_type", "A hold needs a holdable offer and no payment.", "/type")
    elif asked.payments:
        check_payment(asked.payments[0], order.ticket.total_cents, "/payments/0")
    else:
        raise refuse("validation_required", "An instant order needs a payment.", "/payments")


def _shown(call: Call, order: Order, status: int = 200) -> Response:
    return wire.answer(order_views.order(call, order), status)
