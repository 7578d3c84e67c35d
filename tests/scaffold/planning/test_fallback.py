"""A second provider, offered when the first cannot do it."""

from datetime import timedelta

import httpx2
import pytest

from tests.rig import call, ride, rows
from tests.scaffold.booking import book

HOME = ride(dropoff="home")


async def providers_booked(rig):
    return [write["provider"] for write in await rig.bookings()]


async def test_with_no_cars_the_same_trip_is_proposed_elsewhere_and_the_yes_does_not_carry_over(rig, ana):
    first = await ana.say("home", ride(dropoff="home", payment="work", passengers=5))
    await rig.arm("no-cars")
    card = await ana.say("yes")
    assert ("No drivers are available" in card.text, card.title) == (True, "Book this ride with Lyft?")
    for name in ("pickup", "dropoff", "passengers"):
        assert rows(card)[name].text == rows(first)[name].text
    assert (rows(card)["product"].text, rows(card)["payment"].text) == ("Lyft Plus", "The card on your Lyft account")
    assert str(first.card.price) not in card.text
    await ana.say("yes")  # too soon after a card that was not asked for
    await ana.press(first.actions[0])
    assert await rig.bookings() == []
    await rig.wait(4)
    await ana.say("yes")
    await rig.wait(minutes=3)
    assert (await providers_booked(rig), [plan.state for plan in ana.plans]) == (["lyft"], ["completed"])


@pytest.mark.parametrize("fault", ["outage", "rate-limit"])
async def test_a_provider_that_is_down_is_passed_over(rig, ana, fault):
    await rig.arm(fault, provider="uber")
    assert (await ana.say("home", HOME)).card.provider == "lyft"


@pytest.mark.parametrize(
    ("need", "reason"),
    [
        ({"access": "wheelchair"}, "no wheelchair cars"),
        ({"passengers": 8}, "no car for 8"),
        ({"rider": "Ben Okafor, +1 212 555 0199"}, "somebody else"),
    ],
)
async def test_a_hard_need_is_never_dropped_to_find_a_car(rig, ana, need, reason):
    await rig.arm("outage", provider="uber", seconds=10)
    setback = await ana.say("home", ride(dropoff="home", **need))
    assert (setback.kind, "Uber is having trouble" in setback.text, reason in setback.text) == ("error", True, True)
    assert (ana.step.venue.provider, ana.step.request.provider) == ("uber", None)


async def test_nothing_falls_back_while_an_outcome_is_unknown(rig, ana):
    await ana.say("home", HOME)
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=100)
    await ana.say("yes")
    await rig.arm("outage", provider="uber", seconds=50)
    await ana.say("use lyft", call("find_ride", step=ana.step.id, provider="lyft"))
    assert (await ana.say("home again", ride(dropoff="work"))).kind == "error"
    await rig.wait(minutes=5)
    assert await providers_booked(rig) == ["uber"]


async def test_fallback_never_crosses_modes(rig):
    live = {"mode": "live", "client_id": "app", "client_secret": "s", "url": "http://sandbox.invalid/live"}
    live["payments"] = [{"id": "org", "label": "Acme", "users": ["*"]}]
    rig.settings = rig.settings.but(providers={"uber": live}, keep_sandbox=("lyft",))
    await rig.restart()

    async def down(request, forward):
        return httpx2.Response(503) if request.url.path.startswith("/live") else await forward(request)

    rig.network.meddle = down
    ana = await rig.user(sample=False)
    setback = await ana.say("go", ride(pickup="JFK", dropoff="LGA", rider="Ana Silva, +1 212 555 0123"))
    assert (setback.kind, "Lyft" in setback.text) == ("error", False)


async def test_when_no_driver_is_found_the_other_provider_is_offered_first(rig, ana):
    await rig.arm("no-driver-found")
    await book(ana)
    await rig.wait(30)
    [card] = [message for message in await ana.listen() if "no driver" in message.text]
    assert (card.card.provider, card.text.count("found no driver")) == ("lyft", 1)


async def test_when_no_driver_is_found_and_nobody_else_can_it_is_offered_again(rig, ana):
    await rig.arm("no-driver-found")
    await book(ana, access="wheelchair")
    await rig.wait(30)
    [card] = [message for message in await ana.listen() if "no driver" in message.text]
    assert (card.card.provider, rows(card)["access"].text) == ("uber", "wheelchair")


@pytest.mark.parametrize("verdict", ["to spare", "LATE"])
async def test_a_driver_who_cancels_overnight_brings_one_message_that_says_if_it_is_still_in_time(rig, ana, verdict):
    rig.set_time(2026, 6, 10, 23, 0)
    await ana.say("/sample")
    await book(ana, dropoff="JFK", time="7am tomorrow", time_means="arrival")
    leaves = ana.step.booking.starts_at
    await rig.wait(hours=6)
    await rig.wait((leaves - rig.now).total_seconds() - 15 * 60)
    await rig.arm("driver-cancels", seconds=3600)
    if verdict == "LATE":  # and Sayso is down until after the pickup
        rig.now = leaves + timedelta(minutes=15)
    await rig.wait(100)

    [card] = await ana.listen()
    assert ("driver cancelled" in card.text, card.kind) == (True, "proposal")
    assert "7:00 am" in rows(card)["arrive_by"].text
    assert verdict in rows(card)["arrive_by"].line
    kinds = [entry.fact.kind for entry in rig.store.log("ana")]
    assert kinds[::-1].index("booking.changed") > kinds[::-1].index("message.sent")
    assert len(await rig.bookings()) == 1


async def test_news_that_a_crash_kept_from_the_user_is_given_once_after_it(rig, ana):
    await rig.arm("driver-cancels")
    await book(ana)

    async def crash(request, forward):
        if request.url.path.endswith("/estimates"):
            raise KeyboardInterrupt
        return await forward(request)

    rig.network.meddle = crash
    with pytest.raises(KeyboardInterrupt):
        await rig.wait(40)
    rig.network.meddle = None
    await rig.restart()
    await rig.wait(90)
    assert [message.kind for message in await ana.listen() if "driver cancelled" in message.text] == ["proposal"]


@pytest.mark.parametrize("said", [["Get me a Lyft home"], ["Get me home", "use lyft instead"]])
async def test_basic_mode_takes_a_provider_by_name(basic, said):
    ana = await basic.user()
    for text in said:
        card = await ana.say(text)
    assert (card.card.provider, len(ana.plans)) == ("lyft", 1)
