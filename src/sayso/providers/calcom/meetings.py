"""Cal.com's bookings, as ours. Each one's uid is in the user's vault, and a `Booking` holds only its name there."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

from sayso.domains import meeting as domain
from sayso.kit import Booking, Disposition, Failure, Occasion, Phase, ProviderError, Refusal, Stage, describe_time
from sayso.providers.calcom import api
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.calcom.api import Json
from sayso.providers.shared.offers import stated
from sayso.providers.shared.statuses import stage_and_summary
from sayso.providers.shared.visits import in_utc

OUR_REASON = "Cancelled by the attendee, through Sayso"
BY_EMAIL = "use the link in Cal.com's email"

_KEPT_AFTERWARDS = timedelta(days=30)
_MOST_MOVES = 10
_SELDOM = timedelta(hours=1)
_CALLED_OFF = Phase(Disposition.OFFER, event=domain.CALLED_OFF)
_MOVED, _WITHDRAWN = "accepted at another time", "cancelled by the attendee"
_STATUSES = {
    "pending": (
        Stage.REQUESTED,
        "{host} has yet to accept it, so it is not booked.",
        Phase(stale_after=timedelta(minutes=5)),
    ),
    "accepted": (Stage.BOOKED, "It is in {host}'s calendar.", Phase(stale_after=_SELDOM, event=domain.ACCEPTED)),
    _MOVED: (Stage.BOOKED, "It has been moved to {when}.", Phase(Disposition.OFFER, _SELDOM, domain.MOVED)),
    "rejected": (Stage.FAILED, "{host} declined it.", _CALLED_OFF),
    "cancelled": (Stage.FAILED, "It has been cancelled at Cal.com.", _CALLED_OFF),
    _WITHDRAWN: (Stage.CANCELLED, "It is cancelled.", Phase()),
}
PHASES = {status: phase for status, (_, _, phase) in _STATUSES.items()}


@dataclass(frozen=True)
class Record:
    """What is kept with a booking. It is logged, so it holds no secret."""

    vault_name: str
    reference: str
    """The number of the first booking, since each move makes a new one."""
    link: str
    title: str
    zone: str
    agreed: str
    """The start that the user last confirmed."""
    is_in_person: bool

    def moved_to(self, start: datetime) -> "Record":
        return replace(self, agreed=in_utc(start))


async def track(call: CalcomCall) -> Booking:
    return as_booking(record_of(call), await read(call))


def record_of(call: CalcomCall) -> Record:
    kept: Json = call.booked.private
    if not kept:  # it is booked on the user's word
        raise _out_of_reach()
    return Record(**kept)


def uid_of(call: CalcomCall) -> str:
    if not (uid := call.users_vault.get(record_of(call).vault_name)):
        raise _out_of_reach()
    return uid


def keep(call: CalcomCall, vault_name: str, meeting: Json) -> None:
    ends_at = max(datetime.fromisoformat(meeting["end"]), call.now)
    call.users_vault.put(vault_name, str(meeting["uid"]), ends_at + _KEPT_AFTERWARDS)


async def read(call: CalcomCall) -> Json:
    return await latest(call, record_of(call).vault_name, uid_of(call))


async def latest(call: CalcomCall, vault_name: str, uid: str) -> Json:
    """Read a booking, or the one that it has been moved to, whose uid then takes its place in the vault."""
    for moves in range(_MOST_MOVES):
        meeting = dict(await api.read(call, api.BOOKINGS, uid=uid))
        if moves:
            keep(call, vault_name, meeting)
        if not (uid := meeting.get("rescheduledToUid") or ""):
            return meeting
    raise ProviderError(Failure.UNREADABLE, "it has moved this meeting more often than I can follow at once")


async def standing(call: CalcomCall, verb: str) -> Json:
    """Read a booking that is about to be changed, which it can be only while it stands."""
    meeting = await read(call)
    booking = as_booking(record_of(call), meeting)
    if booking.stage not in (Stage.REQUESTED, Stage.BOOKED):
        raise Refusal(Failure.INVALID, f"it has nothing that I can {verb}. {booking.summary}")
    return meeting


def as_booking(record: Record, meeting: Json) -> Booking:
    start, end = (datetime.fromisoformat(meeting[part]) for part in ("start", "end"))
    status = _status(record, meeting, start)
    host = next((str(it["name"]) for it in meeting["hosts"] if it.get("name")), "The host")
    stage, summary = stage_and_summary(_STATUSES, status, "Cal.com", host=host, when=describe_time(start, record.zone))
    if stage is Stage.FAILED and (reason := meeting.get("cancellationReason")):
        summary += f' The reason given: "{api.without_uids(str(reason))[:300]}"'
    where = _where(meeting) if stage is Stage.BOOKED else None
    address = where if record.is_in_person else None
    during = Occasion(starts_at=start, ends_at=end, zone=record.zone, title=record.title)
    return Booking(
        reference=record.reference,
        status=status,
        stage=stage,
        summary=summary,
        details=stated({"Host": host, "Where": where}),
        itinerary=(during.but(origin=address, destination=address),),
        starts_at=start,
        over_at=end,  # Cal.com has no status for a meeting that took place
        private=asdict(record),
    )


def _status(record: Record, meeting: Json, start: datetime) -> str:
    status = str(meeting["status"])
    if status == "accepted" and in_utc(start) != record.agreed:
        return _MOVED
    attendees = {it.get("email") for it in meeting["attendees"]} - {None, ""}
    is_theirs = meeting.get("cancellationReason") == OUR_REASON or meeting.get("cancelledByEmail") in attendees
    return _WITHDRAWN if status == "cancelled" and is_theirs else status


def _where(meeting: Json) -> str | None:
    """The link to a room in Cal Video ends in a uid, so whoever saw it could cancel the booking."""
    place = str(meeting.get("location") or "")
    uids = filter(None, (meeting["uid"], meeting.get("rescheduledFromUid")))
    if "cal.com/video/" in place or any(uid in place for uid in uids):
        return f"By video: {BY_EMAIL}"
    return None if place.startswith("integrations:") else place  # an app's name, until it has made a link


def _out_of_reach() -> Refusal:
    return Refusal(Failure.INVALID, f"I couldn't reach that booking, as I don't hold the key to it, so {BY_EMAIL}")
