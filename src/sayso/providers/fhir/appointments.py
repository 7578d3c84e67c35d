"""Appointments, as bookings."""

from datetime import timedelta

from pydantic import AwareDatetime

from sayso.domains.appointment import ACCEPTED, CALLED_OFF, ENDED, MOVED
from sayso.kit import Booking, Disposition, Failure, Frozen, Phase, Refusal, Stage, describe_time
from sayso.providers.fhir import api
from sayso.providers.fhir.api import Resource, Server
from sayso.providers.fhir.clinics import FhirCall
from sayso.providers.shared.offers import stated
from sayso.providers.shared.statuses import stage_and_summary
from sayso.providers.shared.visits import is_invented

BY_THE_PATIENT = {"system": "http://terminology.hl7.org/CodeSystem/appointment-cancellation-reason", "code": "pat"}

_HOUR = timedelta(hours=1)
_TIME_TO_WRITE_IT_UP = _HOUR
_MOVED, _WITHDRAWN, _UNANSWERED = "moved", "cancelled by the patient", "never accepted"
_ASKED = (Stage.REQUESTED, "{who} has yet to accept it, so the time is not yours yet.", Phase(stale_after=_HOUR))
_THERE = (Stage.UNDERWAY, "{who} has checked the patient in.", Phase(Disposition.SILENT, 2 * _HOUR))
_OFF = Phase(Disposition.OFFER, event=CALLED_OFF)
_STATUSES = {
    "proposed": _ASKED,
    "pending": _ASKED,
    "waitlist": (Stage.REQUESTED, "{who} has put it on a waiting list.", Phase(stale_after=_HOUR)),
    "booked": (Stage.BOOKED, "{who} has it booked for {when}.", Phase(stale_after=4 * _HOUR, event=ACCEPTED)),
    _MOVED: (Stage.BOOKED, "{who} has moved it to {when}.", Phase(Disposition.OFFER, 4 * _HOUR, MOVED)),
    "arrived": _THERE,
    "checked-in": _THERE,
    "fulfilled": (Stage.COMPLETED, "The appointment is over.", Phase(Disposition.SILENT, event=ENDED)),
    "noshow": (Stage.CANCELLED, "{who} has marked it as missed.", Phase()),
    _WITHDRAWN: (Stage.CANCELLED, "The appointment is cancelled.", Phase()),
    "cancelled": (Stage.FAILED, "{who} has cancelled it.", _OFF),
    "entered-in-error": (Stage.FAILED, "{who} has struck it out as a mistake.", _OFF),
    _UNANSWERED: (Stage.FAILED, "{who} did not accept it in time.", _OFF),
}
PHASES = {status: phase for status, (_, _, phase) in _STATUSES.items()}


class Ours(Frozen):
    """What we asked for, kept with the booking."""

    clinic: str
    patient: str
    slot: str
    slot_version: str | None
    """Set if we marked the slot busy."""
    start: AwareDatetime


async def track(call: FhirCall) -> Booking:
    _, ours, appointment = await read(call)
    return as_booking(call, ours, appointment)


async def read(call: FhirCall) -> tuple[Server, Ours, Resource]:
    ours = Ours.model_validate(call.booked.private)
    server = Server.of(call, ours.clinic)
    appointment = await server.read("Appointment", call.booked.reference)
    if not is_for(appointment, ours.patient):
        raise Refusal(Failure.INVALID, "it now has that appointment on another record, so contact it directly")
    return server, ours, appointment


def is_for(appointment: Resource, patient: str) -> bool:
    """And for nobody else, since cancelling one that is shared would cancel theirs."""
    return {api.id_in(actor.get("reference", ""), "Patient") for actor in _actors(appointment)} - {""} == {patient}


def is_in_slot(appointment: Resource, ours: Ours) -> bool:
    named = (api.id_in(slot.get("reference", ""), "Slot") for slot in appointment.get("slot", ()))
    return ours.slot in named and ("start" not in appointment or api.instant(appointment["start"]) == ours.start)


def as_booking(call: FhirCall, ours: Ours, appointment: Resource) -> Booking:
    clinic, status = call.account.clinic(ours.clinic), _status(call, ours, appointment)
    # One that is proposed, waitlisted or cancelled need have no times.
    start = api.instant(appointment["start"]) if "start" in appointment else ours.start
    end = api.instant(appointment["end"]) if "end" in appointment else None
    visit = end and clinic.visit(start, end - start, invented=is_invented(call))
    stage, summary = stage_and_summary(_STATUSES, status, clinic.name, when=describe_time(start, clinic.timezone))
    if stage is Stage.FAILED and (reason := api.words_of(appointment.get("cancelationReason", {}))):
        summary += f' It says: "{reason}"'
    details = {
        "With": api.names_of(api.practitioners(_actors(appointment))),
        "Instructions": str(appointment.get("patientInstruction", ""))[:500],
        "Clinic's phone": clinic.phone,
    }
    live = stage in (Stage.REQUESTED, Stage.BOOKED)
    return Booking(
        reference=str(appointment["id"]),
        status=status,
        stage=stage,
        summary=summary,
        details=stated(details) if live else (),
        itinerary=(visit,) if visit else (),
        starts_at=start,
        over_at=(end or start) + _TIME_TO_WRITE_IT_UP,
        private=ours.model_dump(mode="json"),
    )


def as_withdrawn(call: FhirCall, ours: Ours, appointment: Resource) -> Booking:
    return as_booking(call, ours, withdrawn(appointment))


def withdrawn(appointment: Resource) -> Resource:
    return appointment | {"status": "cancelled", "cancelationReason": {"coding": [BY_THE_PATIENT]}}


def _status(call: FhirCall, ours: Ours, appointment: Resource) -> str:
    """FHIR's own word, or ours where that covers two things."""
    status = str(appointment["status"])
    start = api.instant(appointment["start"]) if "start" in appointment else ours.start
    reasons = appointment.get("cancelationReason", {}).get("coding", ())
    if status == "cancelled" and any(it.items() >= BY_THE_PATIENT.items() for it in reasons):
        return _WITHDRAWN
    if status == "booked" and (start != ours.start or (call.booking and call.booking.status == _MOVED)):
        return _MOVED
    if status in _STATUSES and _STATUSES[status][0] is Stage.REQUESTED and start <= call.now:
        return _UNANSWERED  # or the clock would close it as kept
    return status


def _actors(appointment: Resource) -> list[Resource]:
    return [it["actor"] for it in appointment.get("participant", ()) if "actor" in it]
