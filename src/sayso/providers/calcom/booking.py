"""Making a booking, and finding it again. Cal.com takes no idempotency key, and lists bookings only to a key."""

from datetime import datetime, timedelta

from sayso.domains.meeting import ATTENDEE
from sayso.kit import Attempt, Booking, Lookup, Offer
from sayso.providers.calcom import api, forms, locations, meetings
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.calcom.api import Json
from sayso.providers.calcom.meetings import Record
from sayso.providers.shared.visits import in_utc

_MARK = "sayso"
_CLOCKS_MAY_DIFFER = timedelta(minutes=2)


async def send(call: CalcomCall, offer: Offer, attempt: Attempt) -> Booking:
    during = offer.itinerary[0]
    wanted = {"eventTypeId": offer.private["page"], "start": in_utc(during.starts_at), "metadata": {_MARK: attempt.key}}
    made = await api.write(call, wanted | forms.filled_in(offer, call.values, during.zone))
    meetings.keep(call, _vault_name(attempt), made)
    return _as_booking(call, offer, attempt, made)


async def look_up(call: CalcomCall, offer: Offer, attempt: Attempt) -> Lookup:
    """Finding none proves nothing: even a key lists only the bookings made with its own account's email address."""
    name = _vault_name(attempt)
    if uid := call.users_vault.get(name):  # the answer came, and Sayso stopped before it had logged it
        return Lookup(found=(_as_booking(call, offer, attempt, await meetings.latest(call, name, uid)),))
    if not call.own_key:
        return Lookup(conclusive=False)
    listed = await api.own_bookings(call, {"afterCreatedAt": in_utc(attempt.started_at - _CLOCKS_MAY_DIFFER)})
    firsts = [it for it in listed if not it.get("rescheduledFromUid")]
    marked = [it for it in firsts if (it.get("metadata") or {}).get(_MARK) == attempt.key]
    found = marked or [it for it in firsts if _is_alike(call, offer, attempt, it)]
    if len(found) != 1:
        return Lookup(conclusive=False)
    if marked:
        meetings.keep(call, name, found[0])
        return Lookup(found=(_as_booking(call, offer, attempt, await meetings.latest(call, name, found[0]["uid"])),))
    # A likeness is kept apart, or the next look would take it for the answer itself.
    meetings.keep(call, likeness := f"{name} {found[0]['id']}", found[0])
    return Lookup(found=(_as_booking(call, offer, attempt, found[0], likeness),), conclusive=False, guessed=True)


async def probe(call: CalcomCall) -> None:
    """Prove the user's own key if there is one, or else that Cal.com answers."""
    if call.own_key:
        await api.own_bookings(call, {"take": "1"})
    else:
        await api.read(call, api.EVENT_TYPES)


def _vault_name(attempt: Attempt) -> str:
    return f"booking {attempt.key}"


def _is_alike(call: CalcomCall, offer: Offer, attempt: Attempt, meeting: Json) -> bool:
    """Say whether a booking could be this one, in case the list does not show an attendee its metadata."""
    email = str(call.values[ATTENDEE].email).lower()
    return (
        _MARK not in (meeting.get("metadata") or {})
        and meeting["status"] in ("accepted", "pending")
        and meeting.get("eventTypeId") == offer.private["page"]
        and datetime.fromisoformat(meeting["start"]) == offer.itinerary[0].starts_at
        and abs(datetime.fromisoformat(meeting["createdAt"]) - attempt.started_at) <= _CLOCKS_MAY_DIFFER
        and any(str(it.get("email")).lower() == email for it in meeting["attendees"])
    )


def _as_booking(call: CalcomCall, offer: Offer, attempt: Attempt, meeting: Json, vault_name: str = "") -> Booking:
    during, place = offer.itinerary[0], locations.chosen(offer, call.values) or {}
    record = Record(
        vault_name=vault_name or _vault_name(attempt),
        reference=str(meeting["id"]),
        link=f"https://{offer.seller}",
        title=offer.title,
        zone=during.zone,
        agreed=in_utc(during.starts_at),
        is_in_person=place.get("type") in ("address", "attendeeAddress"),
    )
    return meetings.as_booking(record, meeting)
