"""Book a quote, read bookings, and cancel one. Cancelling is immediate: there is no refund quote."""

from dataclasses import replace

from starlette.responses import Response

from sayso.sandbox import faults, quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import checkout, incoming, records, wire
from sayso.sandbox.duffel.errors import envelope, refuse
from sayso.sandbox.duffel.incoming import Paging
from sayso.sandbox.duffel.stays import views
from sayso.sandbox.duffel.stays.model import SoldOut, StayBooking, StayQuote
from sayso.sandbox.duffel.stays.shapes import NewBooking
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect


def create(call: Call) -> tuple[Response, Effect]:
    asked = incoming.body(call, NewBooking)
    quote = records.get(call, StayQuote, asked.quote_id)
    if quote.booked:
        raise refuse("booking_already_confirmed", "This quote has already been booked.")
    if len(asked.guests) > len(quote.result.search.asked.guests):
        raise refuse("validation_length", "There are more guests than were searched for.", "/guests")
    if bool(quote.rate.programme) != bool(asked.loyalty_programme_account_number):
        code = "validation_required" if quote.rate.programme else "validation_format"
        raise refuse(code, "Give a member's number for a members' rate only.", "/loyalty_programme_account_number")
    if call.now >= quote.result.search.expires_at:
        raise refuse("rate_unavailable", "The rate has expired. Search again.")
    if quotes.surge(call) > quote.surge:
        raise refuse("price_changed", "The price has risen since this quote.")
    if faults.strike(call, Fault.SOLD_OUT):
        records.add(call, SoldOut(wire.new_id("out"), call.now, quote.result.hotel.id), expires_at=call.now)
        raise refuse("rate_unavailable", checkout.SOLD_OUT)
    checkout.let_faults_refuse(call, expired="rate_unavailable")

    booking = StayBooking(wire.new_id("bok"), call.now, quote.result, quote.rate, asked, wire.new_reference())
    records.save(call, replace(quote, booked=True))
    checkout.keep(call, booking)
    response = wire.answer(views.booking(booking), 201)
    if faults.strike(call, Fault.MAY_EXIST):
        response = envelope(refuse("booking_already_attempted", "This booking has been attempted already."))
    return response, Effect(booking.id, wire.dollars(booking.rate.total_cents))


def read(call: Call) -> Response:
    return wire.answer(views.booking(records.get(call, StayBooking, incoming.path_id(call))))


def list_page(call: Call) -> Response:
    asked = incoming.query(call, Paging)
    found, after = records.page(call, StayBooking, asked)
    return wire.page([views.booking(booking) for booking in found], asked, after)


def cancel(call: Call) -> tuple[Response, Effect]:
    booking = records.get(call, StayBooking, incoming.path_id(call))
    if booking.cancelled_at is not None:
        raise refuse("already_cancelled", "The booking has already been cancelled.")
    if call.now >= booking.result.last_check_in_at:
        raise refuse("booking_not_cancellable", "The stay has begun.")
    booking = records.save(call, replace(booking, cancelled_at=call.now))
    return wire.answer(views.booking(booking)), Effect(booking.id, wire.dollars(booking.rate.refund_cents(call.now)))
