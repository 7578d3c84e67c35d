from datetime import datetime

import pytest

from tests.sandbox.visit_clients import PATIENT, Clinic, appointment, found, version_of


@pytest.fixture
def dental(uber):
    return Clinic(uber, "dental")


@pytest.fixture
def doctor(uber):
    return Clinic(uber, "doctor")


async def test_next_links_lead_through_a_weeks_slots_on_weekdays_some_taken(dental):
    page = await dental.get("Slot", schedule="Schedule/checkup", start=["ge2031-07-07", "lt2031-07-14"], _count=30)
    slots = found(page)
    while links := [link["url"] for link in page.json()["link"] if link["relation"] == "next"]:
        slots += found(page := await dental.http.get(links[0]))
    assert len({slot["id"] for slot in slots}) == len(slots) == 70
    assert slots[0]["start"] == "2031-07-07T09:00:00-04:00"
    assert {datetime.fromisoformat(slot["start"]).weekday() for slot in slots} == {0, 1, 2, 3, 4}
    assert {slot["status"] for slot in slots} == {"free", "busy"}


async def test_a_slot_leads_to_its_schedule_practitioner_and_location(dental):
    _, schedule = found(await dental.get("Slot", _count=1, _include="Slot:schedule"))
    actors = [(await dental.get(actor["reference"])).json()["resourceType"] for actor in schedule["actor"]]
    assert actors == ["Practitioner", "Location"]


@pytest.mark.parametrize("query", ["start=ge2027-01-07T09:00:00+01:00", "colour=red", "_sort=end", "_count=0"])
async def test_a_malformed_search_is_refused(dental, query):
    answer = await dental.http.get(f"{dental.base}/Slot?{query}")
    assert (answer.status_code, answer.json()["resourceType"]) == (400, "OperationOutcome")


@pytest.mark.parametrize(
    "change", [{"status": "sure"}, {"end": None}, {"slot": []}, {"price": 1}, {"cancelationReason": {"text": "Ill"}}]
)
async def test_a_malformed_appointment_is_refused(dental, change):
    assert (await dental.post(appointment(await dental.slot()) | change)).status_code == 400


async def test_a_write_needs_the_token_and_fhirs_media_type(dental):
    assert (await dental.post(PATIENT, {"authorization": "Bearer other"})).status_code == 401
    assert (await dental.post(PATIENT, {"content-type": "application/json"})).status_code == 415


async def test_a_create_has_no_body_unless_one_is_asked_for(dental):
    answer = await dental.post(PATIENT, {"prefer": ""})
    assert (answer.status_code, answer.content, answer.headers["etag"]) == (201, b"", 'W/"1"')
    assert answer.headers["location"].startswith("http://sandbox/fhir/dental/Patient/")


async def test_a_conditional_create_finds_one_patient_and_refuses_several(doctor, dental):
    condition = {"if-none-exist": "family=sam&given=Ada&birthdate=1990-04-01"}
    codes = [(await doctor.post(PATIENT, headers)).status_code for headers in (condition, condition, None, condition)]
    assert codes == [201, 200, 201, 412]
    assert len(found(await doctor.get("Patient", family="Sample", given="Ada", birthdate="1990-04-01"))) == 2
    assert found(await doctor.get("Patient", birthdate="1990-04-02")) == found(await dental.get("Patient")) == []


async def test_a_plain_store_books_a_slot_twice_and_leaves_it_free(dental):
    slot = await dental.slot()
    assert [(await dental.post(appointment(slot))).status_code for _ in range(2)] == [201, 201]
    assert await dental.read(slot) == slot


async def test_a_plain_store_updates_only_the_current_version(dental, uber):
    slot = await dental.slot()
    assert [(await dental.put(slot, status="busy")).status_code for _ in range(2)] == [200, 412]
    booked = (await dental.post(appointment(slot))).json()
    assert [(await dental.put(booked, status="cancelled")).status_code for _ in range(2)] == [200, 412]
    assert (await dental.read(slot))["status"] == "busy"
    assert [write["operation"] for write in await uber.ledger()] == ["slot", "slot", "create", "cancel", "cancel"]


async def test_a_server_that_owns_slots_refuses_a_repeat_and_keeps_no_identifier(doctor):
    slot, order = await doctor.slot(), await doctor.order()
    first, second = [await doctor.post(order, {"if-none-exist": "identifier=urn:attempt|one"}) for _ in range(2)]
    assert (first.status_code, second.status_code, (await doctor.read(slot))["status"]) == (201, 409, "busy")
    assert "identifier" not in first.json()
    assert found(await doctor.get("Appointment", identifier="urn:attempt|other")) == [first.json()]
    assert (await doctor.post(appointment(await doctor.slot(), "Patient/nobody"))).status_code == 422


async def test_a_patch_of_the_current_version_cancels_and_frees_the_slot(doctor):
    slot, booked = await doctor.slot(), (await doctor.book()).json()
    assert (await doctor.put(booked, status="cancelled")).status_code == 405
    assert [(await doctor.patch(booked, it)).status_code for it in (None, 'W/"9"', version_of(booked))] == [
        412,
        409,
        200,
    ]
    assert [(await doctor.read(it))["status"] for it in (booked, slot)] == ["cancelled", "free"]


async def test_metadata_says_who_creates_appointments_conditionally(dental, doctor):
    for clinic, expected in ((dental, True), (doctor, False)):
        served = (await clinic.get("metadata")).json()["rest"][0]["resource"]
        assert {it["type"]: it["conditionalCreate"] for it in served}["Appointment"] is expected
