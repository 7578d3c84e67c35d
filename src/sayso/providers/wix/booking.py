"""Reserving a table: hold it, note the hold's id, then reserve. Wix takes no key, so that id is the only way back."""

from contextlib import suppress
from datetime import timedelta

from sayso.domains.table import GUEST, NOTE, PARTY
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, ProviderError, Refusal
from sayso.providers.wix import api, reservations
from sayso.providers.wix.account import Restaurant, WixCall
from sayso.providers.wix.api import Json

HOLD_LIFE = timedelta(minutes=10)
_HOLD = "hold"


async def send(call: WixCall, offer: Offer, attempt: Attempt) -> Booking:
    restaurant, guest = call.account.restaurant(offer.private["location"]), call.values[GUEST]
    details: Json = {
        "firstName": guest.given_name,
        "lastName": guest.family_name,
        "phone": guest.phone,
        "email": guest.email,
    }
    details["customFields"] = _own_fields(call, offer)
    held = await _hold(call, restaurant, offer)
    attempt.checkpoint(_HOLD, held["id"])
    path = api.reservation_path(held["id"])
    body = {"revision": held["revision"], "reservee": {name: value for name, value in details.items() if value}}
    try:
        answer = await api.write(call, restaurant, "POST", f"{path}/reserve", body)
    except api.StaleRevision as error:  # whatever changed the hold may have reserved it
        raise ProviderError(Failure.OUTAGE, error.words, detail=error.detail) from error
    except Refusal:
        with suppress(ProviderError):  # it lapses anyway
            await api.write(call, restaurant, "DELETE", path, prepares=True)
        raise
    return reservations.as_booking(call, restaurant, answer.json()["reservation"], offer.itinerary[0])


async def look_up(call: WixCall, offer: Offer, attempt: Attempt) -> Lookup:
    if _HOLD not in attempt.checkpoints:  # it is reserved only after that
        return Lookup()
    restaurant = call.account.restaurant(offer.private["location"])
    try:
        found = await reservations.read(call, restaurant, attempt.checkpoints[_HOLD])
    except api.NotFound:
        return Lookup()
    if found["status"] == "HELD":
        return Lookup()
    return Lookup(found=(reservations.as_booking(call, restaurant, found, offer.itinerary[0]),))


def _own_fields(call: WixCall, offer: Offer) -> Json:
    answers: Json = {it.name: call.values[it.field] for it in offer.questions}
    field, note = offer.private.get("note_field"), call.values.get(NOTE)
    return answers | ({str(field): note} if field and note else {})


async def _hold(call: WixCall, restaurant: Restaurant, offer: Offer) -> Json:
    details = {
        "reservationLocationId": restaurant.location_id,
        "startDate": api.instant(offer.itinerary[0].starts_at),
        "partySize": call.values[PARTY],
    }
    try:
        answer = await api.write(call, restaurant, "POST", api.HOLD, {"reservationDetails": details}, prepares=True)
    except Refusal:
        raise
    except ProviderError as error:
        # A hold is in nobody's name and lapses by itself, so no booking is in doubt.
        raise Refusal(Failure.OUTAGE, "it did not say whether it had the table, so I asked for no booking") from error
    return dict(answer.json()["reservation"])
