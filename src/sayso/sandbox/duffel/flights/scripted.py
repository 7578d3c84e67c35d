"""The routes on which Duffel's test mode does something on purpose."""

from dataclasses import dataclass

NO_OFFERS = "PVD-RAI"
HOLDABLE = "JFK-EWR"
CONNECTIONS = "LHR-DXB"
STOP_WITHIN_SEGMENT = "DXB-AMS"
NO_BAGS = "BTS-MRU"
NO_SERVICES = "BTS-ABV"
SEARCH_TIMES_OUT = "STN-LHR"
OFFER_GONE = "LGW-LHR"
PRICE_CREEPS = "LHR-STN"
AIRLINE_FAILS = "LHR-LGW"
NO_BALANCE = "LGW-STN"
AIRLINE_KEEPS_CHANGING = "LHR-LTN"
REFUND_AS_CREDIT = "LTN-SYD"

CREEP_CENTS = 1000


@dataclass(frozen=True)
class LateOrder:
    status: int
    message: str
    appears_after_seconds: int | None


LATE_ORDERS = {
    "LTN-STN": LateOrder(200, "The airline has confirmed the booking. The order will appear shortly.", 30),
    "SEN-STN": LateOrder(202, "The booking is being processed. Do not send it again.", 60),
    "LCY-STN": LateOrder(202, "The booking is being processed. Do not send it again.", None),
}
