"""How often bookings are read: as often as each phase asks, and as each provider allows."""

import asyncio
from datetime import timedelta
from itertools import pairwise

from sayso.service.runner import runner_for
from tests.rig import call
from tests.scaffold.booking import book, browser, configured, reads, signed, uber_event


def read_times(user):
    return [entry.at for entry in user.rig.store.log(user.name) if getattr(entry.fact, "function", "") == "track"]


async def test_reads_keep_inside_the_phases_bound_and_are_jittered(rig, ana):
    await rig.arm("late-driver", seconds=300)
    await book(ana)
    await rig.wait(200)
    gaps = {(later - earlier).total_seconds() for earlier, later in pairwise(read_times(ana))}
    assert (max(gaps) <= 10, rig.scheduler.reads["uber", "late"]) == (True, 0)
    assert rig.store.due_checks.due() == []


async def test_a_far_off_booking_is_read_seldom_and_more_often_as_it_nears(rig, ana):
    await ana.say("fly", call("find_flight", then="cheapest", destination="ORD", depart="June 14"))
    await ana.say("yes")
    await rig.wait((ana.step.booking.starts_at - rig.now).total_seconds() - 7200)
    await rig.wait(hours=1)
    gaps = [later - earlier for earlier, later in pairwise(read_times(ana))]
    assert timedelta(hours=4) < gaps[0] < timedelta(hours=6)
    assert gaps[-1] < timedelta(minutes=10)
    assert len(set(gaps[:5])) > 1


async def test_a_rate_limit_holds_across_users_and_restarts_is_shared_fairly_and_is_owned_up_to(tmp_path):
    async with configured(tmp_path, reads_per_hour=60) as rig:
        ana, ben = await rig.user(), await rig.user("ben")
        await rig.arm("late-driver", seconds=7200, times=5)
        for place in ("home", "work", "gym", "JFK"):
            await book(ana, dropoff=place)
        await book(ben)
        for _ in range(4):
            await rig.restart()
            await rig.wait(minutes=15)
        assert 45 <= len(reads(ana)) + len(reads(ben)) <= 54
        assert abs(len(reads(ana)) - len(reads(ben))) <= 5
        assert {fact.step for fact in ana.facts("watch.behind")} == {step for plan in ana.plans for step in plan.steps}
        assert len(ben.facts("watch.behind")) <= 2
        metrics = (await browser(rig).get("/metrics")).text
        assert 'sayso_stale_bookings{provider="uber"} 5.0' in metrics
        assert 'sayso_rate_limited_checks{provider="uber"} 5.0' in metrics

        before = len(reads(ben))
        await browser(rig).post(**signed("uber", uber_event(ben)))
        await rig.wait(4)
        assert len(reads(ben)) == before + 1  # a webhook does not wait behind routine reads


async def test_a_429_rests_the_provider_for_everyone(tmp_path):
    async with configured(tmp_path, reads_per_hour=100_000) as rig:
        ana, ben = await rig.user(), await rig.user("ben")
        await book(ana)
        await rig.wait(2)
        await book(ben)
        await rig.arm("rate-limit", seconds=30)
        await rig.wait(55)
        assert len(reads(ana)) + len(reads(ben)) == 1
        await rig.wait(minutes=10)
        assert (ana.plans[0].state, ben.plans[0].state) == ("completed", "completed")


async def test_a_provider_that_hangs_delays_no_other_plan_even_of_the_same_user(rig, ana):
    stuck, free = await book(ana), await book(ana, dropoff="work", provider="lyft")
    released = asyncio.Event()

    async def uber_hangs(request, forward):
        if request.url.path.startswith("/uber"):
            await released.wait()
        return await forward(request)

    runner = runner_for(rig.app, rig.settings)
    async with runner.running(), asyncio.timeout(20):
        rig.network.meddle = uber_hangs
        rig.now += timedelta(minutes=5)
        while rig.store.state("ana").step(free):
            await asyncio.sleep(0.05)
        assert rig.store.state("ana").step(stuck).ending is None
        released.set()


async def test_asking_over_and_over_stays_inside_the_limit_and_holds_up_nobody(tmp_path):
    async with configured(tmp_path, reads_per_hour=200) as rig:
        ana, ben = await rig.user(), await rig.user("ben")
        await rig.arm("late-driver", seconds=7200, times=2)
        hers, his = await book(ana), await book(ben)
        requests = []

        async def count(request, forward):
            requests.append(request.method == "GET" and "/trips/" in request.url.path)
            return await forward(request)

        rig.network.meddle = count
        for _ in range(120):
            reply = await ana.say("Where is it?", call("query", step=hers))
            await rig.wait(30)
        assert "This is the last that I knew" in ana.heard[0].text and "Reference" in reply.text
        assert (sum(requests) <= 190, len(reads(ben)) >= 80) == (True, True)
        before = len(reads(ben))
        await ben.say("Where is it?", call("query", step=his))
        assert len(reads(ben)) == before + 1
        await ana.say("Cancel it", call("propose", step=hers, operation="cancel"))
        assert (await ana.say("yes")).kind == "receipt"
        for _ in range(20):
            await ben.say("What would cancelling cost?", call("query", step=his, operation="cancel"), "I see.")
        assert "limits how often" in rig.model.prompts[-1].rounds[0].results[0]["error"]
