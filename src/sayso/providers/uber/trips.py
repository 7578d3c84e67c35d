"""Trips, as bookings."""

import re
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import JsonValue

from sayso.domains import ride
from sayso.kit import Booking, Disposition, Failure, Money, Phase, ProviderError, Signal, Stage, Term, Webhook
from sayso.providers.shared.offers import stated
from sayso.providers.shared.statuses import unknown_status
from sayso.providers.uber import api
from sayso.providers.uber.api import UberCall


class _Status(NamedTuple):
    stage: Stage
    summary: str
    event: str | None
    stale_after_seconds: int = 10
    disposition: Disposition = Disposition.NOTIFY


def _failed(summary: str) -> _Status:
    return _Status(Stage.FAILED, summary, ride.FELL_THROUGH, disposition=Disposition.OFFER)


_STATUSES = {
    "scheduled": _Status(Stage.BOOKED, "It's reserved. I'll tell you when a driver is on the way.", None, 3600),
    "processing": _Status(Stage.BOOKED, "Uber is finding you a driver.", None, 5, Disposition.SILENT),
    "driver_redispatched": _Status(
        Stage.BOOKED, "Your driver dropped out, and Uber is finding another.", ride.REASSIGNED
    ),
    "accepted": _Status(Stage.UNDERWAY, "A driver is on the way.", ride.ASSIGNED),
    "arriving": _Status(Stage.UNDERWAY, "Your driver is arriving.", ride.ARRIVING),
    "in_progress": _Status(Stage.UNDERWAY, "You're on your way.", ride.STARTED, 15),
    "completed": _Status(Stage.COMPLETED, "You've arrived.", ride.ENDED),
    "rider_canceled": _Status(Stage.CANCELLED, "The ride is cancelled.", ride.CANCELLED),
    "driver_canceled": _failed("Uber says the driver cancelled."),
    "no_drivers_available": _failed("Uber found no driver."),
    "failed": _failed("Uber says the ride failed."),
    "expired": _failed("Uber says the request expired."),
}
PHASES = {
    name: Phase(
        status.disposition, timedelta(seconds=status.stale_after_seconds), status.event, status.event == ride.ARRIVING
    )
    for name, status in _STATUSES.items()
}

WITHOUT_A_DRIVER = ("scheduled", "processing", "driver_redispatched")
_MEETING_THE_CAR = ("accepted", "arriving")
_ENDED = (Stage.COMPLETED, Stage.CANCELLED, Stage.FAILED)


async def track(call: UberCall) -> Booking:
    before = call.booked
    booking = as_booking(call, await api.read(call, "GET", path_of(before.reference)), before.private)
    return await with_charge(call, booking) if booking.stage in _ENDED else booking


def signal(webhook: Webhook) -> Signal:
    event = webhook.verified(webhook.headers.get("x-uber-signature", ""), "hex")
    kind = str(event["event_type"])
    # Locations come every four seconds, which would use up the reads.
    return Signal(str(event["event_id"]), kind, str(event["meta"]["resource_id"]), not kind.endswith("driver_location"))


def path_of(reference: str) -> str:
    return f"/trips/{quote(reference, safe='')}"


def as_booking(call: UberCall, trip: dict[str, Any], private: dict[str, JsonValue]) -> Booking:
    status = str(trip["status"])
    known, eta = _STATUSES.get(status), (trip.get("pickup") or {}).get("eta")
    return Booking(
        reference=trip["request_id"],
        status=status,
        stage=known.stage if known else None,
        summary=known.summary if known else unknown_status("Uber", status),
        details=_car(trip) if status in _MEETING_THE_CAR else (),
        progress=f"The car is about {eta} min away." if eta and status == "accepted" else "",
        failure=Failure.UNAVAILABLE if status == "no_drivers_available" else None,
        starts_at=call.values[ride.TIME].at,
        private=private | ({"driverless_at": call.now.isoformat()} if status in WITHOUT_A_DRIVER else {}),
    )


async def with_charge(call: UberCall, booking: Booking) -> Booking:
    """The receipt may come later than the ending, and is not worth holding that up for."""
    try:
        receipt = await api.read(call, "GET", f"{path_of(booking.reference)}/receipt")
        # A display string, so only the plainest form is trusted.
        amount = re.fullmatch(r"[^\d-]*(\d{1,3}(?:,\d{3})*\.\d\d|\d+(?:\.\d\d)?)", receipt["total_charged"])
        charged = Money.of(amount[1].replace(",", ""), receipt["currency_code"]) if amount else None
    except (ProviderError, ValueError, LookupError, TypeError):
        return booking.but(charge_follows=True)
    return booking.but(charged=charged, charge_lines=_adjustments(receipt))


def _adjustments(receipt: dict[str, Any]) -> tuple[Term, ...]:
    """Return what was added to the fare, or nothing if that cannot be read: the total matters more."""
    try:
        lines = filter(None, (receipt.get("surge_charge"), *(receipt.get("charge_adjustments") or ())))
        return tuple(Term(label=it["name"], text=str(Money.of(it["amount"], receipt["currency_code"]))) for it in lines)
    except (ValueError, LookupError, TypeError, ArithmeticError):
        return ()


def _car(trip: dict[str, Any]) -> tuple[Term, ...]:
    vehicle, driver = trip.get("vehicle") or {}, trip.get("driver") or {}
    details = {
        "Car": " ".join(filter(None, (vehicle.get(part) for part in ("vehicle_color_name", "make", "model")))),
        "Plate": vehicle.get("license_plate"),
        "Driver": ", ".join(filter(None, (driver.get("name"), driver.get("phone_number")))),
    }
    return stated(details)
