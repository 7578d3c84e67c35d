"""A webhook can bring a read forward, and do nothing else."""

import threading

import pytest

from sayso.kit import Webhook
from tests.rig import call
from tests.scaffold.booking import book, browser, configured, reads, signed, uber_event


@pytest.fixture
async def rig(tmp_path):
    async with configured(tmp_path) as rig:
        yield rig


@pytest.fixture
async def reserved(rig, ana):
    await book(ana, time="9pm", time_means="departure")
    await rig.wait(10)


async def test_it_prompts_one_read_and_is_not_believed(rig, ana, reserved):
    for _ in range(3):
        assert (await browser(rig).post(**signed("uber", uber_event(ana)))).status_code == 200
        await rig.wait(10)
    assert (len(reads(ana)), len(ana.facts("provider.signalled"))) == (1, 1)
    assert (ana.plans[0].state, await ana.listen(), "elsewhere" in ana.log_text) == ("executed", [], False)


async def test_one_that_comes_during_a_read_gets_a_read_of_its_own(rig, ana, reserved):
    async def meanwhile(request, forward):
        rig.network.meddle = None
        await browser(rig).post(**signed("uber", uber_event(ana, 2)))
        return await forward(request)

    await browser(rig).post(**signed("uber", uber_event(ana, 1)))
    rig.network.meddle = meanwhile
    await rig.wait(20)
    assert len(reads(ana)) == 2


async def test_a_forged_oversized_or_stray_one_changes_nothing(rig, ana, reserved):
    event, before = uber_event(ana), rig.store.state("ana").seq

    async def endless():
        for _ in range(5):
            yield b" " * 1_000_000

    refused = [
        (signed("uber", event, "another key"), 401),
        (signed("uber", event) | {"headers": {}}, 401),
        (signed("uber", event) | {"headers": {"X-Uber-Signature": "é".encode()}}, 401),
        (signed("uber", event | {"padding": "x" * 4_000_000}), 413),
        (signed("uber", event) | {"content": endless()}, 413),
        (signed("uber", ["no", "event"]), 400),
        (signed("uber", event) | {"url": "/webhooks/nobody"}, 404),
        (signed("uber", event | {"meta": {"resource_id": "unheard-of"}}), 200),
        (signed("lyft", {"event_id": 1, "event_type": "x", "event": {"ride_id": ana.step.booking.reference}}), 200),
    ]
    for request, status in refused:
        assert (await browser(rig).post(**request)).status_code == status
    assert rig.store.state("ana").seq == before


async def test_a_large_one_is_read_off_the_event_loop(rig, ana, reserved, monkeypatch):
    threads, verified = [], Webhook.verified
    monkeypatch.setattr(Webhook, "verified", lambda *it: threads.append(threading.current_thread()) or verified(*it))
    event = uber_event(ana) | {"padding": "x" * 3_000_000}
    assert (await browser(rig).post(**signed("uber", event, "another key"))).status_code == 401
    assert (await browser(rig).post(**signed("uber", event))).status_code == 200
    assert len(ana.facts("provider.signalled")) == 1
    assert threading.main_thread() not in threads


async def test_without_a_secret_none_is_taken(basic):
    assert (await browser(basic).post(**signed("uber", {}, secret=""))).status_code == 404


async def test_lyfts_is_verified(rig, ana):
    await book(ana, provider="lyft")
    event = {"event_id": "1", "event_type": "ride.status.updated", "event": {"ride_id": ana.step.booking.reference}}
    assert (await browser(rig).post(**signed("lyft", event, "wrong"))).status_code == 401
    await browser(rig).post(**signed("lyft", event))
    assert len(ana.facts("provider.signalled")) == 1


async def test_duffels_brings_an_airlines_change_at_once(rig, ana):
    await ana.say("fly", call("find_flight", then="cheapest", destination="ORD", depart="July 20"))
    await ana.say("yes")
    await rig.arm("schedule-change")
    event = {"id": "wev_1", "type": "order.airline_initiated_change_detected", "idempotency_key": "aic_1"}
    event["data"] = {"object": {"id": ana.step.booking.id}}
    assert (await browser(rig).post(**signed("duffel", event, "wrong"))).status_code == 401
    await browser(rig).post(**signed("duffel", event))
    await rig.wait(5)
    assert ["airline has changed" in message.text for message in await ana.listen()] == [True]
