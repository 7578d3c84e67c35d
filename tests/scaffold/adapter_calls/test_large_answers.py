"""A large answer is worked on in a thread, by a plug-in that knows nothing of that."""

import asyncio
import gc
import json
import sys
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from sayso import kit
from sayso.kit.call import LARGE_BYTES, read_json
from sayso.resolve import airports
from sayso.scaffold.adapter_calls import offloading
from sayso.scaffold.adapter_calls.trimming import MOST_OFFERS
from tests.rig import Rig, call

SIZE = kit.TextField(name="size", label="Size", question="Which size?")
CAKES = kit.Domain(name="cake", description="A cake.", fields=(SIZE,), examples=("A cake",), propose_best=True)
OFFER = kit.Offer(key="cake", title="A cake", price=kit.Price.exactly(kit.Money.of(9, "USD")))
BOOKING = kit.Booking(reference="C-1", status="booked", stage=kit.Stage.BOOKED, summary="It is ordered.")
LARGE, SMALL = (call("find_cake", then="propose", size=size) for size in ("large", "small"))


class Bakery(kit.Account):
    url: str


def request(call, method="GET"):
    return kit.Request(method, call.account.url, query={"size": call.values[SIZE]})


async def plain_search(call):
    return kit.Offers(items=(OFFER,))


async def plain_send(call, offer, attempt):
    await call.http.write(request(call, "POST"))
    return BOOKING


@asynccontextmanager
async def bakery(home, search=plain_search, send=plain_send):
    """Give two users, and a list of the methods that reach the provider."""
    methods = []

    def stand_in(asked):
        methods.append(asked.method)
        return kit.Response.of({"rows": ["x" * 100] * (LARGE_BYTES // 100 if asked.query["size"] == "large" else 1)})

    async def quote(call, offer):
        return offer

    async def look_up(call, offer, attempt):
        return kit.Lookup(conclusive=False)

    irreversible = kit.ActionClass.IRREVERSIBLE
    book = kit.Mutation(search=search, quote=quote, send=send, look_up=look_up, action_class=irreversible)
    adapter = kit.Adapter(name="bakery", title="Bakery", domain=CAKES, account=Bakery, mutations={"book": book})
    adapter = replace(adapter, sandbox=lambda url: Bakery(mode=kit.Mode.SANDBOX, url=url), stand_in=stand_in)
    async with Rig(home, adapters=[adapter]) as rig:
        yield await rig.user("ana", sample=False), await rig.user("ben", sample=False), methods


class HeavyWork:
    """Stands for a plug-in's long loop over a large answer. It lasts until it is let go."""

    def __init__(self):
        self.begun, self.let_go = threading.Event(), threading.Event()

    def on(self, response):
        if len(response.json()["rows"]) > 1:
            assert threading.current_thread() is not threading.main_thread()
            self.begun.set()
            assert self.let_go.wait(30)

    async def beside(self, heavy_turn, other_turn):
        """Run one turn while another is held in its heavy work, and return both replies."""
        held = asyncio.create_task(heavy_turn)
        try:
            assert await asyncio.to_thread(self.begun.wait, 30)
            other = await other_turn
            assert not held.done()
        finally:
            self.let_go.set()
        return await held, other


async def directly(call, work):
    work.on(await call.http.read(request(call)))


async def in_a_task(call, work):
    await asyncio.gather(directly(call, work), call.http.read(request(call)))


async def after_its_tasks(call, work):
    first, _ = await asyncio.gather(call.http.read(request(call)), call.http.read(request(call)))
    work.on(first)


async def after_a_task_group(call, work):
    async with asyncio.TaskGroup() as group:
        reading = group.create_task(call.http.read(request(call)))
    work.on(reading.result())


async def after_a_wait(call, work):
    work.on(await asyncio.wait_for(call.http.read(request(call)), 60))


async def within_a_timeout(call, work):
    async with asyncio.timeout(60):
        await directly(call, work)
        await asyncio.sleep(0.001)
        await in_a_task(call, work)


@pytest.mark.parametrize(
    "reading", [directly, in_a_task, after_its_tasks, after_a_task_group, after_a_wait, within_a_timeout]
)
async def test_another_user_is_served_while_a_plug_in_works_through_a_large_answer(tmp_path, reading):
    work = HeavyWork()

    async def search(call):
        await reading(call, work)
        return kit.Offers(items=(OFFER,))

    async with bakery(tmp_path, search) as (ana, ben, _):
        replies = await work.beside(ana.say("a large cake", LARGE), ben.say("a small cake", SMALL))
    assert [reply.kind for reply in replies] == ["proposal", "proposal"]


async def test_a_large_answer_to_a_write_holds_up_nobody_and_each_write_is_sent_once(tmp_path):
    work = HeavyWork()

    async def send(call, offer, attempt):
        work.on(await call.http.write(replace(request(call, "PUT"), prepares=True)))
        attempt.checkpoint("held", True)
        return await plain_send(call, offer, attempt)

    async with bakery(tmp_path, send=send) as (ana, ben, methods):
        await ana.say("a large cake", LARGE)
        receipt, _ = await work.beside(ana.say("yes"), ben.say("a small cake", SMALL))
        assert (receipt.kind, methods) == ("receipt", ["PUT", "POST"])
        assert '"name":"held"' in ana.log_text


async def test_a_search_cannot_write_from_its_thread(tmp_path):
    async def search(call):
        await call.http.read(request(call))
        await call.http.write(request(call, "POST"))

    async with bakery(tmp_path, search) as (ana, _, methods):
        await ana.say("a large cake", LARGE)
        assert methods == ["GET"]


async def test_a_small_answer_never_leaves_the_event_loop(tmp_path):
    threads = []

    async def search(call):
        await call.http.read(request(call))
        threads.append(threading.current_thread())
        return kit.Offers(items=(OFFER,))

    async with bakery(tmp_path, search) as (ana, _, _):
        await ana.say("a small cake", SMALL)
    assert threads == [threading.main_thread()]


async def test_a_plug_in_that_shares_a_lock_between_calls_stays_on_the_lock_s_loop(tmp_path):
    locks, loops = {"bakery": asyncio.Lock()}, set()

    async def search(call):
        for _ in range(2):
            async with locks["bakery"]:
                await call.http.read(request(call))
                loops.add(asyncio.get_running_loop())
        return kit.Offers(items=(OFFER,))

    async with bakery(tmp_path, search) as (ana, ben, _):
        replies = await asyncio.gather(ana.say("a large cake", LARGE), ben.say("a large cake", LARGE))
    assert [reply.kind for reply in replies] == ["proposal", "proposal"]
    assert loops == {asyncio.get_running_loop()}


async def large_answer():
    return kit.Response(200, {}, b" " * LARGE_BYTES)


async def test_a_timeout_set_before_the_move_still_ends_the_wait():
    async def adapter():
        try:
            async with asyncio.timeout(0.05):
                await offloading.run_request(large_answer())
                await asyncio.Event().wait()
        except TimeoutError:
            await asyncio.sleep(0.001)
            return threading.current_thread()

    assert await offloading.run_adapter(adapter) is not threading.main_thread()


async def test_no_request_outlives_a_call_that_is_cancelled():
    begun, ended = asyncio.Event(), []

    async def slow_request():
        begun.set()
        try:
            await asyncio.sleep(60)
        finally:
            await asyncio.sleep(0.01)
            ended.append(True)

    async def adapter():
        await offloading.run_request(large_answer())
        await offloading.run_request(slow_request())

    running = asyncio.create_task(offloading.run_adapter(adapter))
    await begun.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert ended


async def test_the_interpreter_is_tuned_only_while_a_thread_works():
    def tuning():
        return sys.getswitchinterval(), gc.get_threshold()

    async def after_the_threads():
        for thread in threading.enumerate():
            if thread.name == "sayso-large-answer":
                await asyncio.to_thread(thread.join)
        return tuning()

    before = await after_the_threads()
    assert await offloading.in_thread(tuning) != before
    assert await after_the_threads() == before


async def test_an_offer_too_large_to_keep_is_left_out_and_never_cut_short(tmp_path):
    async def search(call):
        await call.http.read(request(call))
        wordy = OFFER.but(key="wordy", terms=(kit.Term(label="Terms", text="x" * 1_000_000),))
        return kit.Offers(items=(wordy, *(OFFER.but(key=str(n)) for n in range(MOST_OFFERS * 2))), unreadable=1500)

    async with bakery(tmp_path, search) as (ana, _, _):
        await ana.say("a large cake", LARGE)
        assert ana.step.proposal.offer.key == "0"


async def test_a_booking_too_large_to_keep_is_cut_short_and_still_booked(tmp_path):
    async def send(call, offer, attempt):
        rows = (await call.http.write(request(call, "POST"))).json()["rows"]
        return BOOKING.but(private={"id": 7, "rows": rows * 10})

    async with bakery(tmp_path, send=send) as (ana, _, _):
        await ana.say("a large cake", LARGE)
        assert (await ana.say("yes")).kind == "receipt"
        assert (ana.step.booking.private["id"], len(ana.step.booking.private["rows"])) == (7, 100)


def test_large_json_is_read_as_small_json_is():
    text = json.dumps([{"n": 1, "x": 2.5e-3, "big": 10**30, "é": [None, True, float("inf")]}] * 10_000).encode()
    assert len(text) > LARGE_BYTES
    assert read_json(text) == json.loads(text)


async def test_basic_mode_has_its_reference_data_loaded_before_it_reads_a_message(basic, monkeypatch):
    begun, let_go = asyncio.Event(), asyncio.Event()

    async def load(**_):
        begun.set()
        await let_go.wait()

    monkeypatch.setattr(airports, "load", load)
    ana = await basic.user("ana")
    held = asyncio.create_task(ana.say("Hello"))
    await asyncio.wait_for(begun.wait(), 30)
    assert (await basic.user("ben")).heard
    let_go.set()
    assert await held
