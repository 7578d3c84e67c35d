"""Making an appointment, and finding it again. The Appointment is written last, so until then nothing is booked."""

from typing import cast

from sayso.domains.appointment import CONTACT, REASON, is_for_a_child
from sayso.kit import Attempt, Booking, Failure, Lookup, Offer, ProviderError, Refusal, Stage
from sayso.providers.fhir import api, appointments, claims, patients, slots
from sayso.providers.fhir.api import Resource, Server, StatusRefusal
from sayso.providers.fhir.appointments import Ours
from sayso.providers.fhir.clinics import FhirCall, Style
from sayso.providers.shared.visits import in_utc

_READY = "ready"
_SIGNATURE = "Booked through Sayso"


async def send(call: FhirCall, offer: Offer, attempt: Attempt) -> Booking:
    server = Server.of(call, offer.seller)
    plain = server.clinic.style is Style.PLAIN
    try:
        patient = await patients.find_or_create(server, call.values, attempt.key)
        slot = await slots.read_free(call, server, offer)
        version = await claims.claim(server, slot, attempt.key) if plain else None
    except ProviderError as error:  # whatever became of those writes, no appointment was asked for
        raise Refusal(error.failure, error.words, detail=error.detail) from None
    start = api.instant(slot["start"])
    ours = Ours(clinic=server.clinic.name, patient=patient, slot=slot["id"], slot_version=version, start=start)
    attempt.checkpoint(_READY, ours.model_dump(mode="json"))

    wanted = _appointment(call, ours, attempt.key)
    if plain:
        wanted = _spelled_out(wanted, slot, offer, attempt.key)
    try:
        made = await server.create(wanted, attempt.key if plain else None)
    except StatusRefusal as refusal:
        if plain and refusal.status == 412:  # several carry our key, so it is booked
            raise ProviderError(Failure.PENDING, "it says that it has this request already") from None
        if plain:
            await claims.release(server, ours.slot, version)
        elif refusal.failure is Failure.INVALID:  # not every server calls a taken slot a conflict
            await slots.read_free(call, server, offer)
        raise (slots.gone() if refusal.failure is Failure.EXPIRED else refusal) from None
    return appointments.as_booking(call, ours, made)


async def look_up(call: FhirCall, offer: Offer, attempt: Attempt) -> Lookup:
    if _READY not in attempt.checkpoints:
        return Lookup()
    server, ours = Server.of(call, offer.seller), Ours.model_validate(attempt.checkpoints[_READY])
    if server.clinic.style is Style.PLAIN:
        found = await server.search("Appointment", ("identifier", f"{api.KEY_SYSTEM}|{attempt.key}"))
    else:
        since = f"ge{in_utc(attempt.started_at)}"
        found = await server.search("Appointment", ("patient", ours.patient), ("date", since))
    theirs = [it for it in found.resources if appointments.is_for(it, ours.patient)]
    if keyed := [it for it in theirs if attempt.key in api.keys_on(it) or attempt.key in it.get("comment", "")]:
        return Lookup(found=tuple(appointments.as_booking(call, ours, it) for it in keyed))
    # A server may keep neither the identifier nor the comment. One that is signed is another attempt's.
    unsigned = (it for it in theirs if _SIGNATURE not in it.get("comment", "") and appointments.is_in_slot(it, ours))
    alike = (appointments.as_booking(call, ours, it) for it in unsigned)
    live = tuple(booking for booking in alike if booking.stage not in (Stage.CANCELLED, Stage.FAILED))
    return Lookup(found=live, guessed=bool(live), conclusive=found.whole)


def _appointment(call: FhirCall, ours: Ours, key: str) -> Resource:
    """No more than a server that owns its slots accepts."""
    role = "Guardian" if is_for_a_child(call.values) else "Contact"
    return {
        "resourceType": "Appointment",
        "status": "booked",
        "slot": [{"reference": f"Slot/{ours.slot}"}],
        "participant": [{"actor": {"reference": f"Patient/{ours.patient}"}, "status": "accepted"}],
        "comment": f"{role}: {call.values[CONTACT]}. {_SIGNATURE} ({key}).",
        **({"reasonCode": [{"text": reason}]} if (reason := call.values.get(REASON)) else {}),
    }


def _spelled_out(appointment: Resource, slot: Resource, offer: Offer, key: str) -> Resource:
    """A plain store fills in nothing from the slot."""
    practitioners = cast(list[Resource], offer.private["practitioners"])
    return {
        **appointment,
        **{name: slot[name] for name in ("start", "end", "serviceType") if name in slot},
        "identifier": [api.identifier(key)],
        "participant": [*appointment["participant"], *({"actor": it, "status": "accepted"} for it in practitioners)],
    }
