"""Slots are worked out from the date. Only one that has been written to is stored."""

import re
from collections.abc import Iterator

from sayso.sandbox import documents, hours, visits
from sayso.sandbox.calls import Call
from sayso.sandbox.documents import Json
from sayso.sandbox.fhir.clinics import HOURS, SLOT_MINUTES, Clinic, Diary
from sayso.sandbox.hours import MINUTE
from sayso.sandbox.visits import Place

ID = re.compile(r"(?P<diary>[a-z-]+)\.(?P<start>[0-9]{1,10})")


def between(call: Call, clinic: Clinic, since: float, until: float) -> Iterator[Json]:
    for start in HOURS.starts(max(since, call.now), until):
        for diary in clinic.diaries:
            yield view(call, clinic, diary, start)


def locate(clinic: Clinic, slot_id: str) -> tuple[Diary, float] | None:
    if (parts := ID.fullmatch(slot_id)) and HOURS.has_start(start := float(parts["start"])):
        return next(((diary, start) for diary in clinic.diaries if diary.id == parts["diary"]), None)
    return None


def find(call: Call, clinic: Clinic, slot_id: str) -> Json | None:
    found = locate(clinic, slot_id)
    return view(call, clinic, *found) if found else None


def view(call: Call, clinic: Clinic, diary: Diary, start: float) -> Json:
    slot_id, where = f"{diary.id}.{start:.0f}", place(diary, start)
    if stored := documents.get(call, clinic.id, "Slot", slot_id):
        return stored
    is_booked = clinic.owns_slots and bool(visits.occupying(call, where))
    return {
        "resourceType": "Slot",
        "id": slot_id,
        "meta": {"versionId": "2" if is_booked else "1"},
        "schedule": {"reference": f"Schedule/{diary.id}"},
        "serviceType": diary.service_type,
        "status": "busy" if is_booked or hours.taken_by_others(call, diary.id, start) else "free",
        "start": HOURS.local(start).isoformat(),
        "end": HOURS.local(where.ends_at).isoformat(),
    }


def mark(call: Call, clinic: Clinic, slot: Json, status: str) -> Json:
    meta = {"versionId": str(int(slot["meta"]["versionId"]) + 1), "lastUpdated": hours.in_utc(call.now)}
    slot = slot | {"meta": meta, "status": status}
    documents.put(call, clinic.id, "Slot", slot["id"], slot)
    return slot


def place(diary: Diary, start: float) -> Place:
    return Place(diary.id, start, start + SLOT_MINUTES * MINUTE)
