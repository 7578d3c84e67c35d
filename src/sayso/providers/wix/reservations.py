"""Reservations, as bookings."""

from datetime import datetime, timedelta

from sayso.domains import table as domain
from sayso.kit import Booking, Disposition, Occasion, Phase, Stage, describe_time
from sayso.providers.shared.statuses import stage_and_summary
from sayso.providers.shared.visits import is_invented
from sayso.providers.wix import api
from sayso.providers.wix.account import Restaurant, WixCall
from sayso.providers.wix.api import Json

_SELDOM = timedelta(hours=1)
_CALLED_OFF = Phase(Disposition.OFFER, event=domain.CALLED_OFF)
_MOVED, _GIVEN_UP = "RESERVED at another time", "CANCELED through Sayso"
_UNPAID = (Stage.FAILED, "{who} wants payment details, which I can't give, so the table will lapse.", _CALLED_OFF)
_STATUSES = {
    "REQUESTED": (Stage.REQUESTED, "{who} has yet to accept it, so it is not booked.", Phase(Disposition.NOTIFY)),
    "RESERVED": (Stage.BOOKED, "{who} has accepted it.", Phase(stale_after=_SELDOM, event=domain.ACCEPTED)),
    _MOVED: (Stage.BOOKED, "{who} has moved it to {when}.", Phase(Disposition.OFFER, _SELDOM, domain.MOVED)),
    "SEATED": (Stage.UNDERWAY, "You are seated.", Phase(Disposition.SILENT, _SELDOM)),
    "FINISHED": (Stage.COMPLETED, "The meal is over.", Phase(Disposition.SILENT, event=domain.ENDED)),
    "NO_SHOW": (Stage.COMPLETED, "{who} has marked it as missed, and may charge for that.", Phase()),
    "DECLINED": (Stage.FAILED, "{who} declined it.", _CALLED_OFF),
    "CANCELED": (Stage.FAILED, "{who} shows it as cancelled.", _CALLED_OFF),
    _GIVEN_UP: (Stage.CANCELLED, "It is cancelled.", Phase()),
    **dict.fromkeys(("PAYMENT_INFORMATION_PENDING", "PAYMENT_PENDING"), _UNPAID),
}
PHASES = {status: phase for status, (_, _, phase) in _STATUSES.items()}


async def track(call: WixCall) -> Booking:
    return as_it_stands(call, await read(call, restaurant_of(call), call.booked.reference))


async def read(call: WixCall, restaurant: Restaurant, reservation_id: object) -> Json:
    return dict((await api.read(call, restaurant, "GET", api.reservation_path(reservation_id)))["reservation"])


def restaurant_of(call: WixCall) -> Restaurant:
    return call.account.restaurant(call.booked.private["location"])


def as_it_stands(call: WixCall, reservation: Json, *, cancelling: bool = False) -> Booking:
    """Wix does not say who cancelled, so it is the user only where we have asked to."""
    if cancelling and reservation["status"] == "CANCELED":
        reservation = reservation | {"status": _GIVEN_UP}
    agreed = call.booked.itinerary[0]
    start = datetime.fromisoformat(str(call.booked.private["agreed"]))
    agreed = agreed.but(starts_at=start, ends_at=start + (agreed.ends_at - agreed.starts_at))
    return as_booking(call, restaurant_of(call), reservation, agreed)


def as_booking(call: WixCall, restaurant: Restaurant, reservation: Json, agreed: Occasion) -> Booking:
    details, status = reservation["details"], str(reservation["status"])
    start, end = datetime.fromisoformat(details["startDate"]), details.get("endDate")
    length = datetime.fromisoformat(end) - start if end else agreed.ends_at - agreed.starts_at
    status = _MOVED if status == "RESERVED" and start != agreed.starts_at else status
    when = describe_time(start, restaurant.timezone)
    stage, summary = stage_and_summary(_STATUSES, status, restaurant.name, when=when)
    if stage is Stage.FAILED and reservation.get("declineReason"):
        summary += f' They say: "{reservation["declineReason"][:500]}"'
    return Booking(
        reference=str(reservation["id"]),
        status=status,
        stage=stage,
        summary=summary,
        itinerary=(restaurant.visit(start, length, invented=is_invented(call)),),
        starts_at=start,
        over_at=start + length,  # staff may never mark it finished
        private={"location": restaurant.location_id, "agreed": api.instant(agreed.starts_at)},
    )
