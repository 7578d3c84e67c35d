"""A server that owns its slots. An Appointment takes one or is refused, and nothing marks a repeat as the same."""

from dataclasses import replace
from typing import Any

from sayso.sandbox import documents, visits
from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.fhir import resources, shapes, slots, wire
from sayso.sandbox.fhir.clinics import Clinic
from sayso.sandbox.fhir.wire import Written
from sayso.sandbox.visits import Stage

CANCEL = [{"op": "replace", "path": "/status", "value": "cancelled"}]
KEPT = ("resourceType", "status", "slot", "reasonCode", "comment")


def book(call: Call, clinic: Clinic, sent: Any) -> Written:
    asked = shapes.parse(shapes.Appointment, sent)
    if asked.status != "booked" or len(asked.slot) != 1 or len(asked.participant) != 1:
        raise _against_the_rules("An Appointment must be booked, with exactly one slot and one participant.")
    (patient,) = asked.participant
    if patient.status != "accepted" or patient.type:
        raise _against_the_rules("The participant must be accepted, and have no type.")
    if not documents.get(call, clinic.id, "Patient", _id_of("Patient", patient.actor)):
        raise _against_the_rules("The participant must be a Patient of this clinic.")
    if not (found := slots.locate(clinic, _id_of("Slot", asked.slot[0]))):
        raise _against_the_rules("There is no such Slot.")
    diary, start = found
    slot, place = slots.view(call, clinic, diary, start), slots.place(diary, start)
    if slot["status"] != "free" or start < call.now or visits.snatch_if_armed(call, clinic.id, place):
        raise Refusal(409, "conflict", "The Slot is not free.")

    details = {name: sent[name] for name in KEPT if name in sent}
    details |= {name: slot[name] for name in ("serviceType", "start", "end")}
    details["participant"] = [*sent["participant"], {"actor": diary.actor, "status": "accepted"}]
    return Written(resources.appointment(visits.add(call, clinic.id, place, Stage.CONFIRMED, details)), 201)


def cancel(call: Call, clinic: Clinic, key: str, patch: Any, if_match: str | None) -> Written:
    visit = resources.visit_named(call, clinic, key)
    if patch != CANCEL:
        raise _against_the_rules("The only patch allowed replaces /status with cancelled.")
    if if_match is None:
        raise Refusal(412, "required", "Send If-Match.")
    if if_match != wire.etag(resources.appointment(visit)):
        raise Refusal(409, "conflict", "If-Match does not name the current version.")
    if visit.stage is not Stage.CONFIRMED or visit.place.starts_at <= call.now:
        raise _against_the_rules("The Appointment has started, or is already cancelled.")
    visit = replace(visit, stage=Stage.CUSTOMER_CANCELLED, details=visit.details | {"status": "cancelled"})
    return Written(resources.appointment(visits.save(call, visit)), 200)


def _id_of(kind: str, named: shapes.Reference) -> str:
    sent_kind, _, key = named.reference.partition("/")
    return key if sent_kind == kind else ""


def _against_the_rules(message: str) -> Refusal:
    return Refusal(422, "business-rule", message)
