"""Cancelling an appointment. FHIR has no word for a fee, so whether there is one is unknown."""

from contextlib import suppress

from sayso.kit import (
    Attempt,
    Booking,
    Failure,
    Lookup,
    Offer,
    Offers,
    ProviderError,
    Refusal,
    Stage,
    Term,
    describe_time,
)
from sayso.providers.fhir import appointments, claims
from sayso.providers.fhir.api import Resource, Server
from sayso.providers.fhir.appointments import Ours
from sayso.providers.fhir.clinics import FhirCall, Style
from sayso.providers.shared.visits import in_utc


async def search(call: FhirCall) -> Offers:
    return Offers(items=(_offer(call, *await appointments.read(call)),))


async def send(call: FhirCall, offer: Offer, _: Attempt) -> Booking:
    server, ours, appointment = await appointments.read(call)
    changed = Refusal(Failure.EXPIRED, "it has just changed the appointment")
    if _offer(call, server, ours, appointment).key != offer.key:
        raise changed
    try:
        if server.clinic.style is Style.PLAIN:
            await server.update(appointment, appointments.withdrawn(appointment))
        else:
            await server.set_status(appointment, "cancelled")
    except Refusal as refusal:
        raise (changed if refusal.failure is Failure.EXPIRED else refusal) from None
    except ProviderError:
        # Looked for here as well, since only `send` may go on to free the slot.
        if not (ours.slot_version and await _is_cancelled(server, appointment)):
            raise
    if ours.slot_version and appointments.is_in_slot(appointment, ours):  # if it was moved, another may be in the slot
        await claims.release(server, ours.slot, ours.slot_version)
    return appointments.as_withdrawn(call, ours, appointment)


async def look_up(call: FhirCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    _, ours, appointment = await appointments.read(call)
    # Whoever cancelled it, the user no longer wants one.
    describe = appointments.as_withdrawn if appointment["status"] == "cancelled" else appointments.as_booking
    return Lookup.of_cancellation(describe(call, ours, appointment))


async def _is_cancelled(server: Server, appointment: Resource) -> bool:
    with suppress(ProviderError):
        return bool((await server.read("Appointment", appointment["id"]))["status"] == "cancelled")
    return False


def _offer(call: FhirCall, server: Server, ours: Ours, appointment: Resource) -> Offer:
    booking = appointments.as_booking(call, ours, appointment)
    if booking.stage not in (Stage.REQUESTED, Stage.BOOKED, None):
        raise Refusal(Failure.INVALID, f"There is nothing left to cancel. {booking.summary}")
    start = booking.starts_at or ours.start
    moved = Term(label="Moved to", text=describe_time(start, server.clinic.timezone))
    return Offer(
        key=f"cancel {in_utc(start)}",
        title="Cancel",
        seller=server.clinic.name,
        price=None,
        terms=(moved,) if start != ours.start else (),
    )
