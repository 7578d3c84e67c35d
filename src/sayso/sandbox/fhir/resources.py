"""A clinic's resources by type and id, wherever each is kept."""

import uuid

from sayso.sandbox import documents, hours, visits
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.documents import Json
from sayso.sandbox.fhir import clinics, slots
from sayso.sandbox.fhir.clinics import Clinic
from sayso.sandbox.visits import Stage, Visit


def get(call: Call, clinic: Clinic, kind: str, key: str) -> Json:
    match kind:
        case "Appointment":
            return appointment(visit_named(call, clinic, key))
        case "Slot":
            found = slots.find(call, clinic, key)
        case "Patient":
            found = documents.get(call, clinic.id, kind, key)
        case _:
            found = next((it for it in clinics.fixtures(clinic, kind) if it["id"] == key), None)
    if found is None:
        raise Refusal(404, "not-found", f"There is no such {kind}.")
    return found


def every(call: Call, clinic: Clinic, kind: str, *, lagging_too: bool = False) -> list[Json]:
    """All of a type other than Slot, of which there is no end."""
    if kind == "Appointment":
        return [appointment(visit) for visit in visits.listed(call, clinic.id, lagging_too=lagging_too)]
    return documents.listed(call, clinic.id, kind) if kind == "Patient" else clinics.fixtures(clinic, kind)


def add_patient(call: Call, clinic: Clinic, sent: Json) -> Json:
    patient: Json = sent | {"id": str(uuid.uuid4()), "meta": {"versionId": "1", "lastUpdated": hours.in_utc(call.now)}}
    documents.put(call, clinic.id, "Patient", patient["id"], patient)
    return patient


def visit_named(call: Call, clinic: Clinic, key: str) -> Visit:
    if visit := visits.find(call, clinic.id, key):
        return visit
    raise Refusal(404, "not-found", "There is no such Appointment.")


def appointment(visit: Visit) -> Json:
    meta = {"versionId": str(visit.revision), "lastUpdated": hours.in_utc(visit.updated_at)}
    resource = visit.details | {"id": visit.id, "meta": meta}
    if visit.stage is Stage.BUSINESS_CANCELLED:
        resource |= {"status": "cancelled", "cancelationReason": {"text": "The practitioner is away."}}
    return resource
