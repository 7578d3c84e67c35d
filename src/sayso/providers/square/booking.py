"""Making a booking, with its customer first, and finding it again by the key in its note."""

import hashlib
from datetime import timedelta

from sayso.domains.service import ADDRESS, CUSTOMER, NOTE
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, ProviderError, Refusal
from sayso.providers.shared.visits import in_utc
from sayso.providers.square import api, visits
from sayso.providers.square.account import Seller, SquareCall
from sayso.providers.square.api import Json

_CUSTOMER = "customer"
_CUSTOMER_LIFE = timedelta(days=3650)
_EITHER_SIDE = timedelta(days=15)  # a list spans 31 days at most, and the seller may already have moved it


async def send(call: SquareCall, offer: Offer, attempt: Attempt) -> Booking:
    seller, place = call.account.seller(offer.private["location"]), _place(call, offer)
    remembered_as = _vault_name(call, seller)
    customer = call.users_vault.get(remembered_as) or await _add_customer(call, seller, attempt)
    call.users_vault.put(remembered_as, customer, call.now + _CUSTOMER_LIFE)
    attempt.checkpoint(_CUSTOMER, customer)
    wanted = {
        "location_id": seller.location_id,
        "start_at": in_utc(offer.itinerary[0].starts_at),
        "customer_id": customer,
        "customer_note": f"{call.values.get(NOTE) or ''}\nBooked through Sayso ({attempt.key})".lstrip(),
        "appointment_segments": offer.private["segments"],
        **place,
    }
    try:
        made = await api.write(call, seller, "/bookings", {"idempotency_key": attempt.key, "booking": wanted})
    except api.UnknownCustomer:
        call.users_vault.put(remembered_as, "", call.now)  # so that the next try adds them again
        raise
    return visits.as_booking(call, seller, made["booking"], offer.itinerary[0].starts_at)


async def look_up(call: SquareCall, offer: Offer, attempt: Attempt) -> Lookup:
    if _CUSTOMER not in attempt.checkpoints:  # the booking is sent only after that
        return Lookup()
    seller, start = call.account.seller(offer.private["location"]), offer.itinerary[0].starts_at
    asked = {
        "customer_id": attempt.checkpoints[_CUSTOMER],
        "location_id": seller.location_id,
        "start_at_min": in_utc(start - _EITHER_SIDE),
        "start_at_max": in_utc(start + _EITHER_SIDE),
    }
    listed = await api.read_all(call, seller, "GET", "/bookings", asked, "bookings")
    ours = (it for it in listed if attempt.key in (it.get("customer_note") or ""))
    return Lookup(found=tuple(visits.as_booking(call, seller, it, start) for it in ours))


async def _add_customer(call: SquareCall, seller: Seller, attempt: Attempt) -> str:
    person = call.values[CUSTOMER]
    details = {"given_name": person.given_name, "family_name": person.family_name, "phone_number": person.phone}
    try:
        body = {"idempotency_key": f"{attempt.key}-customer", **details}
        added = await api.write(call, seller, "/customers", body, prepares=True)
    except Refusal:
        raise
    except ProviderError as error:
        # Whatever became of the customer, no booking is in doubt.
        raise Refusal(Failure.OUTAGE, "it did not acknowledge your details, so I asked for no booking") from error
    return str(added["customer"]["id"])


def _vault_name(call: SquareCall, seller: Seller) -> str:
    """A user may book for several people. A vault's names are not encrypted, so theirs is hashed."""
    return f"customer {seller.location_id} {hashlib.sha256(str(call.values[CUSTOMER]).encode()).hexdigest()[:16]}"


def _place(call: SquareCall, offer: Offer) -> Json:
    if ADDRESS.name not in offer.needs:
        return {"location_type": "BUSINESS_LOCATION"}
    return {"location_type": "CUSTOMER_LOCATION", "address": {"address_line_1": call.values[ADDRESS].address}}
