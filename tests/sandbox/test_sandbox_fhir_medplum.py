"""Medplum as a FHIR server that we did not write."""

import httpx2

from tests.medplum import medplum  # noqa: F401
from tests.sandbox.visit_clients import FHIR_JSON, Clinic, found, statuses, transaction


async def test_medplum_takes_our_slots_and_springs_the_same_traps(medplum, uber):  # noqa: F811
    dental = Clinic(uber, "dental")
    ours, attempts = await dental.slot(), ("one", "one", "two")
    expected = [statuses(await dental.post(transaction(ours, attempt))) for attempt in attempts]

    async with httpx2.AsyncClient(headers=FHIR_JSON, trust_env=False) as http:
        slot = (await http.post(f"{medplum.url}/Slot", json=ours)).raise_for_status().json()
        assert found(await http.get(f"{medplum.url}/Slot", params={"status": "free"})) == [slot]
        assert [statuses(await http.post(medplum.url, json=transaction(slot, it))) for it in attempts] == expected
        assert (await http.post(f"{medplum.url}/Slot", json=ours | {"price": 1})).status_code == 400

        url = medplum.transactions_url
        slot = (await http.post(f"{url}/Slot", json=ours)).json()
        assert [(await http.post(url, json=transaction(slot, it))).status_code for it in attempts] == [200, 412, 412]
        assert len(found(await http.get(f"{url}/Appointment"))) == 2
