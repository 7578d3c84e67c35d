"""A plain store. It checks each resource alone, so an Appointment neither needs nor takes a free Slot."""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from sayso.sandbox import faults, hours, visits
from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.faults import Fault
from sayso.sandbox.fhir import criteria, resources, shapes, slots, wire
from sayso.sandbox.fhir.clinics import Clinic
from sayso.sandbox.fhir.wire import Written
from sayso.sandbox.visits import Place, Stage

OVER = ("cancelled", "noshow", "entered-in-error")
UNTIMED = ("proposed", "cancelled", "waitlist")


def create(call: Call, clinic: Clinic, kind: str, sent: Any, if_none_exist: str | None) -> Written:
    if kind == "Patient":
        shapes.parse(shapes.Patient, sent)
        return _existing(call, clinic, kind, if_none_exist) or Written(resources.add_patient(call, clinic, sent), 201)
    if kind != "Appointment":
        raise Refusal(405, "not-supported", "Only a Patient or an Appointment can be created.")
    asked = shapes.parse(shapes.Appointment, sent)
    place, stage = _course(asked)
    if existing := _existing(call, clinic, kind, if_none_exist):
        return existing
    for named in asked.slot:
        if slot := slots.find(call, clinic, named.reference.removeprefix("Slot/")):
            _snatch_if_armed(call, clinic, slot)
    return Written(resources.appointment(visits.add(call, clinic.id, place, stage, sent)), 201)


def update(call: Call, clinic: Clinic, kind: str, key: str, sent: Any, if_match: str | None) -> Written:
    if kind not in ("Slot", "Appointment"):
        raise Refusal(405, "not-supported", "Only a Slot or an Appointment can be updated.")
    current = resources.get(call, clinic, kind, key)
    if not isinstance(sent, dict) or sent.get("id") != key:
        raise invalid("The resource must carry the id in the URL.")
    if kind == "Slot":
        return Written(_update_slot(call, clinic, current, shapes.parse(shapes.Slot, sent), if_match), 200)
    place, stage = _course(shapes.parse(shapes.Appointment, sent))
    _check_version(current, if_match)
    visit = replace(resources.visit_named(call, clinic, key), place=place, stage=stage, details=sent)
    return Written(resources.appointment(visits.save(call, visit)), 200)


def _update_slot(call: Call, clinic: Clinic, slot: Json, asked: shapes.Slot, if_match: str | None) -> Json:
    same_times = all(hours.epoch(getattr(asked, edge)) == hours.epoch(slot[edge]) for edge in ("start", "end"))
    if not same_times or asked.schedule.reference != slot["schedule"]["reference"] or not asked.serviceType:
        raise Refusal(422, "business-rule", "Send the whole Slot, with only its status changed.")
    _check_version(slot, if_match)
    if asked.status != "free":
        slot = _snatch_if_armed(call, clinic, slot)
        _check_version(slot, if_match)
    return slots.mark(call, clinic, slot, asked.status)


def _course(asked: shapes.Appointment) -> tuple[Place, Stage]:
    if asked.start is None and asked.status not in UNTIMED:
        raise invalid(f"An Appointment that is {asked.status} needs start and end.")
    start, end = (hours.epoch(edge) if edge else 0 for edge in (asked.start, asked.end))
    return Place("", start, end), Stage.CUSTOMER_CANCELLED if asked.status in OVER else Stage.CONFIRMED


def _existing(call: Call, clinic: Clinic, kind: str, condition: str | None) -> Written | None:
    if condition is None:
        return None
    if not (pairs := parse_qsl(condition, keep_blank_values=True)):
        raise invalid("If-None-Exist must hold search parameters.")
    found = list(criteria.matching(kind, pairs, resources.every(call, clinic, kind, lagging_too=True)))
    if len(found) > 1:
        raise Refusal(412, "multiple-matches", "Several resources match If-None-Exist.")
    return Written(found[0], 200, changed=False) if found else None


def _snatch_if_armed(call: Call, clinic: Clinic, slot: Json) -> Json:
    if slot["status"] == "free" and faults.strike(call, Fault.SLOT_TAKEN):
        return slots.mark(call, clinic, slot, "busy")
    return slot


def _check_version(current: Json, if_match: str | None) -> None:
    if if_match not in (None, wire.etag(current)):
        raise Refusal(412, "processing", "If-Match does not name the current version.")
