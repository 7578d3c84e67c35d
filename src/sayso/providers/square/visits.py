"""Square's bookings, as ours."""

from datetime import datetime, timedelta
from urllib.parse import quote

from sayso.domains import service as domain
from sayso.kit import Booking, Disposition, Occasion, Phase, Signal, Stage, Webhook, describe_time
from sayso.providers.shared.statuses import stage_and_summary
from sayso.providers.shared.visits import in_utc, is_invented
from sayso.providers.square import api, catalog
from sayso.providers.square.account import Seller, SquareCall
from sayso.providers.square.api import Json

_SELDOM = timedelta(hours=1)
_CALLED_OFF = Phase(Disposition.OFFER, event=domain.CALLED_OFF)
_MOVED = "ACCEPTED at another time"
_STATUSES = {
    "PENDING": (Stage.REQUESTED, "{who} has yet to accept it, so it is not booked.", Phase(Disposition.NOTIFY)),
    "ACCEPTED": (Stage.BOOKED, "{who} has accepted it.", Phase(stale_after=_SELDOM, event=domain.ACCEPTED)),
    _MOVED: (Stage.BOOKED, "{who} has moved it to {when}.", Phase(Disposition.OFFER, _SELDOM, domain.MOVED)),
    "DECLINED": (Stage.FAILED, "{who} declined it.", _CALLED_OFF),
    "CANCELLED_BY_SELLER": (Stage.FAILED, "{who} has cancelled it.", _CALLED_OFF),
    "CANCELLED_BY_CUSTOMER": (Stage.CANCELLED, "It is cancelled.", Phase()),
    "NO_SHOW": (Stage.COMPLETED, "{who} has marked it as missed, and may charge for that.", Phase()),
}
PHASES = {status: phase for status, (_, _, phase) in _STATUSES.items()}


async def track(call: SquareCall) -> Booking:
    return as_it_stands(call, await read(call))


def signal(webhook: Webhook) -> Signal | None:
    event = webhook.verified(webhook.headers.get("x-square-hmacsha256-signature", ""), "base64", prefix=webhook.url)
    if event["type"] not in ("booking.created", "booking.updated"):
        return None
    return Signal(str(event["event_id"]), str(event["type"]), str(event["data"]["object"]["booking"]["id"]))


async def read(call: SquareCall) -> Json:
    return dict((await api.read(call, seller_of(call), "GET", path_of(call)))["booking"])


def seller_of(call: SquareCall) -> Seller:
    return call.account.seller(call.booked.private["location"])


def path_of(call: SquareCall) -> str:
    return f"/bookings/{quote(call.booked.reference, safe='')}"


def as_it_stands(call: SquareCall, visit: Json) -> Booking:
    return as_booking(call, seller_of(call), visit, datetime.fromisoformat(str(call.booked.private["agreed"])))


def as_booking(call: SquareCall, seller: Seller, visit: Json, agreed: datetime) -> Booking:
    during = occasion(call, seller, visit, at_home=visit.get("location_type") == "CUSTOMER_LOCATION")
    status = _MOVED if visit["status"] == "ACCEPTED" and during.starts_at != agreed else str(visit["status"])
    stage, summary = stage_and_summary(
        _STATUSES, status, seller.name, when=describe_time(during.starts_at, during.zone)
    )
    if stage is Stage.FAILED:  # its only free text is `seller_note`, which Square says customers must not see
        ask = f"call them on {seller.phone}" if seller.phone else "ask them"
        summary += f" Square passes on no reason, so {ask} if you want one."
    return Booking(
        reference=str(visit["id"]),
        status=status,
        stage=stage,
        summary=summary,
        itinerary=(during,),
        starts_at=during.starts_at,
        over_at=during.ends_at,  # Square has no status for a visit that took place
        private={"location": seller.location_id, "agreed": in_utc(agreed)},
    )


def occasion(call: SquareCall, seller: Seller, visit: Json, *, at_home: bool) -> Occasion:
    """Of a free time or a booking."""
    start = datetime.fromisoformat(visit["start_at"])
    there, home = (
        seller.visit(start, catalog.length_of(visit), invented=is_invented(call)),
        call.values.get(domain.ADDRESS),
    )
    return there.but(origin=home, destination=home) if at_home else there
