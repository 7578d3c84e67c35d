import pytest

from sayso.sandbox import store
from tests.sandbox.visit_clients import GUEST, Clinic, Restaurant, Seller, found


async def businesses(caller):
    return Clinic(caller, "doctor"), Seller(caller, "salon"), await Restaurant(caller, 1).sign_in()


@pytest.mark.parametrize(("fault", "took_effect"), [("lost-answer", True), ("lost-request", False)])
async def test_a_loss_strikes_the_write_that_makes_the_booking(uber, fault, took_effect):
    for business in await businesses(uber):
        await uber.arm(fault)
        assert (await business.book()).status_code == 504
    writes = await uber.ledger()
    assert [write["operation"] for write in writes] == ["customer", "create", "customer", "create", "hold", "create"]
    assert [write["took_effect"] for write in writes] == [True, took_effect] * 3


@pytest.mark.parametrize("fault", ["lost-answer", "lost-request", "hang"])
async def test_an_aimed_fault_waits_for_its_operation(uber, fault):
    trattoria = await Restaurant(uber, 1).sign_in()
    await uber.arm(fault, operation="release", seconds=0)
    await trattoria.booked()
    assert await uber.armed() == [fault]
    await trattoria.send("DELETE", await trattoria.held())
    assert await uber.armed() == []


async def test_only_a_fault_of_writes_can_be_aimed(uber):
    assert (await uber.http.post("/control/faults", json={"name": "slow", "operation": "hold"})).status_code == 400


async def test_a_slot_is_taken_after_it_was_seen_free_and_stays_taken(uber):
    doctor, salon, trattoria = await businesses(uber)
    await uber.arm("slot-taken", times=4)
    visit, haircut, start = await doctor.order(), await salon.order(), await trattoria.free()
    dental = Clinic(uber, "dental")
    assert (await dental.put(await dental.slot(), status="busy")).status_code == 412
    for _ in range(2):
        answers = await doctor.post(visit), await salon.create(haircut), await trattoria.hold(start)
        assert [answer.status_code for answer in answers] == [409, 400, 428]
        assert await uber.armed() == []
    assert found(await doctor.get("Appointment")) == []


async def test_only_a_booking_that_awaits_acceptance_is_declined(uber, clock):
    plumber, maison = Seller(uber, "plumber"), await Restaurant(uber, 2).sign_in()
    await uber.arm("declined", times=2)
    await Seller(uber, "salon").booked()
    job, table = await plumber.booked(), await maison.booked(lastName="Sample", email="ada@example.com")
    clock.advance(seconds=60)
    job, table = await plumber.read(job), await maison.read(table)
    assert job["status"] == table["status"] == "DECLINED"
    assert job["seller_note"] == table["declineReason"]


async def test_a_business_cancels_the_newest_booking_in_scope_wherever_it_is(uber):
    ada = uber.scoped("ada")
    doctor, salon, trattoria = await businesses(ada)
    visit, haircut, table = (await doctor.book()).json(), await salon.booked(), await trattoria.booked()
    others = await Seller(uber.scoped("bob"), "salon").booked()
    seen = []
    for _ in range(3):
        await ada.arm("business-cancels")
        seen.append([it["status"] for it in (await doctor.read(visit), await salon.read(haircut))])
        assert (await trattoria.read(table))["status"] == "CANCELED"
    assert seen == [["booked", "ACCEPTED"], ["booked", "CANCELLED_BY_SELLER"], ["cancelled", "CANCELLED_BY_SELLER"]]
    assert (await salon.read(others))["status"] == "ACCEPTED"


async def test_a_lagging_appointment_is_missing_from_searches_for_a_while(uber, clock):
    doctor = Clinic(uber, "doctor")
    await uber.arm("list-lag")
    booked = (await doctor.book()).json()
    assert found(await doctor.get("Appointment")) == []
    clock.advance(seconds=45)
    assert found(await doctor.get("Appointment")) == [booked]


async def test_erasing_a_scope_leaves_nothing_of_the_person(start, tmp_path):
    for business in await businesses((await start(tmp_path / "state.db")).scoped("ada")):
        (await business.book()).raise_for_status()
    written = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert GUEST["phone"].encode() in written and b"Sample" in written
    store.erase(tmp_path / "state.db", "ada")
    kept = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert GUEST["phone"].encode() not in kept and b"Sample" not in kept
