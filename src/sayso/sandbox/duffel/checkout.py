"""What a flight order and a stay booking share: the faults that strike once the request is found valid."""

from sayso.sandbox import faults, quotes
from sayso.sandbox.calls import Call
from sayso.sandbox.duffel import records
from sayso.sandbox.duffel.errors import refuse
from sayso.sandbox.duffel.records import Record
from sayso.sandbox.faults import Fault

SOLD_OUT = "That has just sold out. Search again."


def let_faults_refuse(call: Call, *, expired: str) -> None:
    """Refuse the booking if a fault says to, with the code that this product uses."""
    if faults.strike(call, Fault.FARE_EXPIRED):
        raise refuse(expired, "That price has expired. Search again.")
    if faults.strike(call, Fault.DECLINED_PAYMENT):
        raise refuse("payment_declined", "The payment was declined.")


def keep(call: Call, booking: Record, delay: float = 0) -> None:
    lag = faults.strike(call, Fault.LIST_LAG)
    records.add(call, booking, delay=delay, lag=lag.seconds if lag else 0)
    quotes.mark_decided(call)
