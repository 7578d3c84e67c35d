"""A ride as Guest Rides shows it."""

from math import ceil
from typing import Any

from tzfpy import get_tz

from sayso.sandbox import faults, geo
from sayso.sandbox.calls import Call
from sayso.sandbox.faults import Fault
from sayso.sandbox.geo import Point
from sayso.sandbox.rides import Ride, Stage
from sayso.sandbox.uber.products import BOOKING_FEE_CENTS, PRODUCTS, display, dollars

STATUSES = {
    Stage.SCHEDULED: "scheduled",
    Stage.MATCHING: "processing",
    Stage.ACCEPTED: "accepted",
    Stage.ARRIVING: "arriving",
    Stage.RIDING: "in_progress",
    Stage.COMPLETED: "completed",
    Stage.RIDER_CANCELLED: "rider_canceled",
    Stage.DRIVER_CANCELLED: "driver_canceled",
    Stage.NO_DRIVER: "no_drivers_available",
}
ODD_STATUS = "held_for_review"


def created(ride: Ride, now: float, surge: float) -> dict[str, Any]:
    on_demand = {"eta": _minutes(ride.arrives_at - now), "surge_multiplier": surge}
    return _summary(ride, now) | ({} if "scheduling" in ride.details else on_demand)


def trip(call: Call, ride: Ride) -> dict[str, Any]:
    now = call.now
    stage, pickup = ride.stage(now), ride.details["pickup"]
    view: dict[str, Any] = _summary(ride, now) | {
        "request_time": round(ride.requested_at * 1000),
        "expense_memo": ride.details.get("expense_memo"),
        "pickup": pickup | {"timezone": get_tz(pickup["longitude"], pickup["latitude"])},
        "destination": ride.details["dropoff"],
        "rider_tracking_url": f"https://trip.sandbox.example/{ride.id}",
        "driver": None,
        "vehicle": None,
        "location": None,
    }
    if min(now, ride.ends_at) >= ride.accepted_at:
        view |= _driver_and_vehicle(ride)
    if stage in (Stage.ACCEPTED, Stage.ARRIVING):
        view["pickup"]["eta"] = _minutes(ride.arrives_at - now)
    if stage in (Stage.ACCEPTED, Stage.ARRIVING, Stage.RIDING):
        car = _whereabouts(ride, now)
        view["location"] = {"latitude": car.lat, "longitude": car.lon}
    if stage is Stage.COMPLETED and now >= ride.billed_at:
        view["client_fare"] = display(ride.charge_minor)
    if faults.strike(call, Fault.ODD_STATUS):
        view["status"] = ODD_STATUS
    return view


def receipt(ride: Ride) -> dict[str, Any]:
    driven = ride.ending is Stage.COMPLETED
    miles = ride.details["miles"] if driven else 0
    minutes = geo.drive_seconds(miles) // 60 if driven else 0
    if driven:
        kind, name, cents = "booking_fee", "Booking Fee", min(BOOKING_FEE_CENTS, ride.charge_minor)
    else:
        kind, name, cents = "cancellation_fee", "Cancellation Fee", ride.charge_minor
    adjustments = ((kind, name, cents), ("toll", "Toll", ride.toll_minor))
    total = display(ride.charge_minor)
    return {
        "request_id": ride.id,
        "subtotal": total,
        "total_fare": total,
        "total_charged": total,
        "total_owed": None,
        "currency_code": "USD",
        "charge_adjustments": [
            {"type": kind, "name": name, "amount": str(dollars(cents))} for kind, name, cents in adjustments if cents
        ],
        "distance": f"{miles:.2f}",
        "distance_label": "miles",
        "duration": f"{minutes // 60:02}:{minutes % 60:02}:00",
    }


def _summary(ride: Ride, now: float) -> dict[str, Any]:
    return {
        "request_id": ride.id,
        "product_id": ride.details["product_id"],
        "status": STATUSES[ride.stage(now)],
        "guest": ride.details["guest"],
    }


def _driver_and_vehicle(ride: Ride) -> dict[str, Any]:
    product = PRODUCTS[ride.details["product_id"]]
    return {
        "driver": {"name": ride.driver_name, "phone_number": ride.driver_phone, "rating": 4.9},
        "vehicle": {
            "make": product.make,
            "model": product.model,
            "license_plate": ride.plate,
            "vehicle_color_name": ride.colour,
        },
    }


def _whereabouts(ride: Ride, now: float) -> Point:
    pickup, dropoff = (Point(ride.details[s]["latitude"], ride.details[s]["longitude"]) for s in ("pickup", "dropoff"))
    return ride.whereabouts(pickup, dropoff, now)


def _minutes(seconds: float) -> int:
    return max(ceil(seconds / 60), 0)
