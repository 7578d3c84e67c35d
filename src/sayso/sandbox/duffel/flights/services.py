"""Whether the seats and bags named on an order can be sold with it."""

from dataclasses import replace

from sayso.sandbox import faults
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.flights import offers, seats
from sayso.sandbox.duffel.flights.model import ChosenSeat, ExtraBag, Offer, Order
from sayso.sandbox.duffel.flights.shapes import NewOrder
from sayso.sandbox.duffel.wire import new_id
from sayso.sandbox.faults import Fault


def chosen(call: Call, asked: NewOrder, offer: Offer) -> tuple[tuple[ExtraBag, ...], tuple[ChosenSeat, ...]]:
    """Return the order's bags and seats. Once booked, a service has an id of another kind."""
    if not asked.services:
        return (), ()
    bags_on_sale = {it.id: it for it in offers.bags_for_sale(offer)}
    seats_on_sale = {it.id: it for it in seats.for_sale(call, offer)}
    bags, taken = [], []
    for service in asked.services:
        if service.id in bags_on_sale and service.quantity <= offers.MAX_EXTRA_BAGS:
            bags.append(replace(bags_on_sale.pop(service.id), id=new_id("ser"), quantity=service.quantity))
        elif service.id in seats_on_sale and service.quantity == 1:
            taken.append(replace(seats_on_sale.pop(service.id), id=new_id("ser")))
        else:
            raise _unavailable("That service is not for sale.")
    _check_seating(taken, asked, offer)
    return tuple(bags), tuple(taken)


def let_a_fault_take_the_seats(call: Call, order: Order) -> None:
    if order.seats and faults.strike(call, Fault.SEAT_TAKEN):
        seats.lose(call, seats.keys_of(order.ticket, order.seats))
        raise _unavailable("A seat that you chose has just been taken.")


def _check_seating(taken: list[ChosenSeat], asked: NewOrder, offer: Offer) -> None:
    by_seat = {(it.leg, it.segment, it.designator) for it in taken}
    by_passenger = {(it.leg, it.segment, it.passenger_id) for it in taken}
    if not len(taken) == len(by_seat) == len(by_passenger):
        raise _unavailable("On each flight, a seat takes one passenger and a passenger takes one seat.")
    barred = {it.id for it in offer.ticket.passengers if it.type != "adult"}
    barred |= {it.id for it in asked.passengers if it.infant_passenger_id}
    if any(it.passenger_id in barred and seats.is_in_exit_row(it.designator) for it in taken):
        raise _unavailable("That passenger may not sit in an exit row.")


def _unavailable(message: str) -> Refusal:
    return refuse("ancillary_service_not_available", message, "/services")
