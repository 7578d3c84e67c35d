"""Rides, as bookings."""

from datetime import timedelta
from typing import Any
from urllib.parse import quote

from sayso.domains import ride as domain
from sayso.kit import Booking, Disposition, Failure, Phase, Signal, Stage, Term, Webhook
from sayso.providers.lyft import api
from sayso.providers.lyft.api import LyftCall
from sayso.providers.shared.offers import stated
from sayso.providers.shared.statuses import stage_and_summary

_OFTEN = timedelta(seconds=10)
_FELL_THROUGH = Phase(Disposition.OFFER, event=domain.FELL_THROUGH)
_NO_DRIVER = "canceled by no_drivers_available"
_STATUSES = {
    "pending": (Stage.BOOKED, "Lyft is finding you a driver.", Phase(Disposition.SILENT, _OFTEN / 2)),
    "accepted": (Stage.UNDERWAY, "A driver is on the way.", Phase(stale_after=_OFTEN, event=domain.ASSIGNED)),
    "arrived": (
        Stage.UNDERWAY,
        "Your driver has arrived.",
        Phase(stale_after=_OFTEN, event=domain.ARRIVING, urgent=True),
    ),
    "pickedUp": (Stage.UNDERWAY, "You're on your way.", Phase(stale_after=_OFTEN * 1.5, event=domain.STARTED)),
    "droppedOff": (Stage.COMPLETED, "You've arrived.", Phase(event=domain.ENDED)),
    "canceled by passenger": (Stage.CANCELLED, "The ride is cancelled.", Phase(event=domain.CANCELLED)),
    "canceled by driver": (Stage.FAILED, "Lyft says the driver cancelled.", _FELL_THROUGH),
    _NO_DRIVER: (Stage.FAILED, "Lyft found no driver.", _FELL_THROUGH),
    "canceled": (Stage.FAILED, "Lyft has cancelled it.", _FELL_THROUGH),
}
PHASES = {status: phase for status, (_, _, phase) in _STATUSES.items()}


async def track(call: LyftCall) -> Booking:
    return as_booking(await api.read(call, path_of(call.booked.reference)))


def signal(webhook: Webhook) -> Signal:
    event = webhook.verified(webhook.headers.get("x-lyft-signature", "").removeprefix("sha256="), "base64")
    return Signal(str(event["event_id"]), str(event["event_type"]), str(event["event"]["ride_id"]))


def path_of(reference: str) -> str:
    return f"/rides/{quote(reference, safe='')}"


def as_booking(ride: dict[str, Any]) -> Booking:
    status = str(ride["status"])
    if (by_whom := f"{status} by {ride.get('canceled_by')}") in _STATUSES:
        status = by_whom
    stage, summary = stage_and_summary(_STATUSES, status, "Lyft")
    price, eta = ride.get("price"), (ride.get("origin") or {}).get("eta_seconds")
    ended = stage in (Stage.COMPLETED, Stage.CANCELLED, Stage.FAILED)
    return Booking(
        reference=str(ride["ride_id"]),
        status=status,
        stage=stage,
        summary=summary,
        details=_car(ride) if status in ("accepted", "arrived") else (),
        progress=f"The car is about {max(round(eta / 60), 1)} min away." if eta and status == "accepted" else "",
        failure=Failure.UNAVAILABLE if status == _NO_DRIVER else None,
        charged=api.cents(price["amount"], price["currency"]) if price and ended else None,
        charge_lines=_line_items(ride) if ended else (),
        charge_follows=ended and not price,
    )


def _line_items(ride: dict[str, Any]) -> tuple[Term, ...]:
    """Return the parts of the price, or nothing if they cannot be read: the total matters more."""
    try:
        lines = ride.get("line_items") or ()
        return tuple(Term(label=it["type"], text=str(api.cents(it["amount"], it["currency"]))) for it in lines)
    except (ValueError, LookupError, TypeError, ArithmeticError):
        return ()


def _car(ride: dict[str, Any]) -> tuple[Term, ...]:
    vehicle, driver = ride.get("vehicle") or {}, ride.get("driver") or {}
    details = {
        "Car": " ".join(filter(None, (vehicle.get(part) for part in ("color", "make", "model")))),
        "Plate": vehicle.get("license_plate"),
        "Driver": ", ".join(filter(None, (driver.get("first_name"), driver.get("phone_number")))),
    }
    return stated(details)
