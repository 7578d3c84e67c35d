"""Medplum as a FHIR server that we did not write."""

import httpx2

from tests.medplum import medplum  # noqa: F401
from tests.sandbox.visit_clients import FHIR_JSON, Clinic, appointment, found


async def course_of_two_racers(clinic, slot):
    booked = [(await clinic.post(appointment(slot))).status_code for _ in range(2)]
    left = (await clinic.read(slot))["status"]
    return booked, left, [(await clinic.put(slot, status="busy")).status_code for _ in range(2)]


async def test_medplum_takes_our_slots_and_springs_the_same_traps(medplum, uber):  # noqa: F811
    ours, theirs = Clinic(uber, "dental"), Clinic(uber, "dental")
    slot = await ours.slot()
    async with httpx2.AsyncClient(headers=FHIR_JSON, trust_env=False) as http:
        theirs.http, theirs.base = http, medplum
        copy = (await theirs.post(slot)).raise_for_status().json()
        assert found(await theirs.get("Slot", status="free")) == [copy]
        assert (await theirs.post(slot | {"price": 1})).status_code == 400
        assert await course_of_two_racers(theirs, copy) == await course_of_two_racers(ours, slot)
