"""A ride as Lyft shows it. A field that does not apply is left out, never null."""

from datetime import UTC, datetime
from math import ceil
from typing import Any

from sayso.sandbox import faults, geo
from sayso.sandbox.calls import Call
from sayso.sandbox.faults import Fault
from sayso.sandbox.geo import Point
from sayso.sandbox.lyft import fees
from sayso.sandbox.lyft.products import IMAGE_URL, PRODUCTS, primetime_percentage
from sayso.sandbox.rides import Ride, Stage

CANCELLED_BY = {
    Stage.RIDER_CANCELLED: "passenger",
    Stage.DRIVER_CANCELLED: "driver",
    Stage.NO_DRIVER: "no_drivers_available",
}
STATUSES = {
    Stage.SCHEDULED: "pending",  # seen only if the clock steps back
    Stage.MATCHING: "pending",
    Stage.ACCEPTED: "accepted",
    Stage.ARRIVING: "arrived",
    Stage.RIDING: "pickedUp",
    Stage.COMPLETED: "droppedOff",
} | dict.fromkeys(CANCELLED_BY, "canceled")
ODD_STATUS = "heldForReview"
CANCELLABLE = (Stage.SCHEDULED, Stage.MATCHING, Stage.ACCEPTED, Stage.ARRIVING)
PASSENGER = {"first_name": "Robin", "last_name": "Rider", "image_url": IMAGE_URL, "rating": "5"}


def summary(ride: Ride, now: float) -> dict[str, Any]:
    return {
        "ride_id": ride.id,
        "status": STATUSES[ride.stage(now)],
        "origin": dict(ride.details["origin"]),
        "destination": dict(ride.details["destination"]),
        "passenger": PASSENGER,
    }


def detail(call: Call, ride: Ride) -> dict[str, Any]:
    now, stage = call.now, ride.stage(call.now)
    view: dict[str, Any] = summary(ride, now) | {
        "ride_type": ride.details["ride_type"],
        "requested_at": _instant(ride.requested_at),
        "generated_at": _instant(now),
        "primetime_percentage": primetime_percentage(ride.details["surge"]),
        "route_url": f"https://ride.sandbox.example/{ride.id}",
        "can_cancel": ["passenger"] if stage in CANCELLABLE else [],
    }
    if min(now, ride.ends_at) >= ride.accepted_at:
        view |= _driver_and_vehicle(ride)
    if stage in (Stage.ACCEPTED, Stage.ARRIVING):
        view["origin"]["eta_seconds"] = max(ceil(ride.arrives_at - now), 0)
    if stage in (Stage.ACCEPTED, Stage.ARRIVING, Stage.RIDING):
        origin, destination = (Point(view[stop]["lat"], view[stop]["lng"]) for stop in ("origin", "destination"))
        car = ride.whereabouts(origin, destination, now)
        view["location"] = {"lat": car.lat, "lng": car.lon}
    if stage in CANCELLABLE and fees.applies(ride, now):
        view["cancellation_price"] = fees.offer(ride, now)
    if stage in CANCELLED_BY:
        view["canceled_by"] = CANCELLED_BY[stage]
    if stage is Stage.COMPLETED:
        miles = ride.details["miles"]
        view |= {"distance_miles": miles, "duration_seconds": geo.drive_seconds(miles)}
    if now >= ride.billed_at:
        view |= _bill(ride)
    if faults.strike(call, Fault.ODD_STATUS):
        view["status"] = ODD_STATUS
    return view


def receipt(ride: Ride) -> dict[str, Any]:
    charge = {"amount": ride.charge_minor, "currency": "USD", "payment_method": "Sample card"}
    return _bill(ride) | {
        "ride_id": ride.id,
        "requested_at": _instant(ride.requested_at),
        "charges": [charge] if ride.charge_minor else [],
    }


def _bill(ride: Ride) -> dict[str, Any]:
    money = {"amount": ride.charge_minor, "currency": "USD"}
    item = "Ride" if ride.ending is Stage.COMPLETED else "Cancellation fee"
    items = {item: ride.charge_minor - ride.toll_minor, "Toll": ride.toll_minor}
    return {
        "price": money | {"description": "Total"},
        "line_items": [money | {"type": name, "amount": cents} for name, cents in items.items() if cents],
    }


def _driver_and_vehicle(ride: Ride) -> dict[str, Any]:
    product = PRODUCTS[ride.details["ride_type"]]
    return {
        "driver": {
            "user_id": f"driver-{ride.number}",
            "first_name": ride.driver_name.split()[0],
            "phone_number": ride.driver_phone,
            "rating": "4.9",
            "image_url": IMAGE_URL,
        },
        "vehicle": {
            "make": product.make,
            "model": product.model,
            "year": 2024,
            "license_plate": ride.plate,
            "license_plate_state": "NY",
            "color": ride.colour,
            "image_url": IMAGE_URL,
        },
    }


def _instant(epoch_seconds: float) -> str:
    return datetime.fromtimestamp(epoch_seconds, UTC).isoformat(timespec="seconds")
