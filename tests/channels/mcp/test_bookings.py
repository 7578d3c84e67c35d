"""A host proposes, and only the user disposes."""

from datetime import timedelta

import pytest

from sayso.core.messages import Kind
from tests.channels.mcp.hosts import GENERATIONS, host_of
from tests.rig import Rig, call, ride

on_both_generations = pytest.mark.parametrize("mode", GENERATIONS)


@on_both_generations
async def test_a_ride_is_proposed_by_the_host_confirmed_by_the_user_and_followed_to_its_end(rig, mode):
    ana = await rig.user()
    async with host_of(rig, "ana", mode) as host:
        tools = {tool.name: tool for tool in (await host.client.list_tools()).tools}
        assert tools.keys() == {tool.name for tool in rig.app.agent.toolbox.tools} - {"ask"} | {"status"}
        assert tools["status"].annotations.read_only_hint
        assert "Only they can confirm" in host.client.instructions

        step = await host.call("find_ride", then="propose", dropoff="home")
        assert step["state"] == "proposed"
        assert "`status`" in step["awaiting_user"]["next"]
        assert (await host.call("status"))["awaiting_user"] == step["awaiting_user"]
        (card,) = await ana.listen()
        assert card.body.startswith("From your assistant:")
        assert not await rig.writes()

        assert (await ana.press(card.actions[0])).kind is Kind.RECEIPT
        (booked,) = await host.steps()
        assert (booked["id"], booked["state"]) == (step["id"], "executed")

        await rig.wait(minutes=30)
        status = await host.call("status")
        assert not {"plans", "awaiting_user"} & status.keys()
        (ended,) = status["ended"]
        assert (ended["id"], ended["state"]) == (step["id"], "completed")
        assert ended["reference"] == booked["booking"]["reference"]
    assert len(await rig.bookings()) == 1
    assert ended["reference"] in host.heard
    assert not any(secret in host.heard for secret in (card.confirm.digest, *(it.id for it in card.actions)))


async def test_the_host_learns_that_the_user_declined_and_prices_are_not_listed_as_endings(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        step = await host.call("find_ride", then="propose", dropoff="home")
        await ana.listen()
        await ana.say("no")
        assert (await host.call("find_ride", then="quote", dropoff="work"))["options"]
        (ended,) = (await host.call("status"))["ended"]
    assert (ended["id"], ended["state"], ended["reason"]) == (step["id"], "cancelled", "the user said no")
    assert ended["reference"] is None
    assert not await rig.writes()


async def test_polling_leaves_the_card_in_focus_for_a_typed_yes_and_cancelling_takes_another(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        step = await host.call("find_ride", then="propose", dropoff="home")
        await ana.listen()
        await rig.wait(4)
        await host.call("status")
        assert (await ana.say("yes")).kind is Kind.RECEIPT

        assert "awaiting_user" in await host.call("propose", step=step["id"], operation="cancel")
        assert len(await rig.writes()) == 1
        await ana.press((await ana.listen())[-1].actions[0])
        (ended,) = (await host.call("status"))["ended"]
    assert ended["state"] == "cancelled"
    assert ended["reference"]


async def test_questions_and_options_go_to_the_host_and_only_the_card_to_the_user(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        asked = await host.call("find_ride", then="list")
        assert [question["field"] for question in asked["questions"]] == ["dropoff"]
        listed = await host.call("find_ride", step=asked["id"], dropoff="home")
        assert "awaiting_user" not in asked | listed
        assert await ana.listen() == []
        await host.call("propose", step=asked["id"], operation="book", option=2)
    (card,) = await ana.listen()
    assert listed["options"][1]["title"] in card.text


async def test_a_memory_waits_for_the_user_and_what_they_have_forgotten_is_kept_from_the_host(rig):
    ana = await rig.user()
    await ana.say("home", ride(dropoff="home"))
    await ana.say("no")
    async with host_of(rig, "ana") as host:
        assert "awaiting_user" in await host.call("remember", what="place", name="home")
        assert "remembered" not in (await host.call("status"))["user"]
        await ana.press((await ana.listen())[-1].actions[0])
        status = await host.call("status")
        assert status["ended"][0]["state"] == "completed"
        await host.call("forget", ids=list(status["user"]["remembered"]))
        await ana.press((await ana.listen())[-1].actions[0])
        assert "Elm Street" in str(status)
        assert "Elm Street" not in str(await host.call("status"))


@on_both_generations
async def test_a_repeated_call_leaves_one_plan_and_one_booking(rig, mode):
    ana = await rig.user()
    async with host_of(rig, "ana", mode) as host:
        first, second = [await host.call("find_ride", then="propose", dropoff="home") for _ in range(2)]
        assert first["id"] == second["id"]
        for card in await ana.listen():
            await ana.press(card.actions[0])
        assert "error" in await host.call("propose", step=first["id"], operation="book")
    assert (len(ana.plans), len(await rig.bookings())) == (1, 1)


async def test_nothing_confirms_even_for_a_host_that_has_learnt_the_action_id(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        step = await host.call("find_ride", then="propose", dropoff="home")
        action = (await ana.listen())[0].actions[0].id
        for name, arguments in [
            ("confirm", {"id": action}),
            ("ask", {"questions": [{"text": "Book it?"}]}),
            ("propose", {"step": step["id"], "operation": "confirm"}),
            ("propose", {"step": step["id"], "operation": "book", "confirmed": True}),
            ("propose", {"step": action, "operation": "book"}),
        ]:
            assert "error" in await host.call(name, **arguments)
    assert not await rig.writes()


async def test_a_sign_in_goes_to_the_user_alone(tmp_path):
    async with Rig(tmp_path, public_url="https://sayso.example") as rig:
        ana = await rig.user()
        await ana.say("/unlink lyft")
        async with host_of(rig, "ana") as host:
            assert "awaiting_user" in await host.call("find_ride", then="propose", dropoff="home", provider="lyft")
            link = (await ana.listen())[-1].actions[0]
            invitation = (await ana.press(link)).body.splitlines()[-1]
            await host.call("status")
            await host.call("look")
    state = invitation.partition("state=")[2][:26]
    assert state
    assert "awaiting_user" in host.heard
    assert state not in host.heard
    assert link.id not in host.heard


@pytest.mark.parametrize(
    ("channel", "public_url", "where"),
    [
        (None, None, "`sayso chat --user ana`"),
        (None, "https://sayso.example", "at https://sayso.example/, signed in"),
        ("web", "https://sayso.example", "at https://sayso.example/, signed in"),
        ("terminal", "https://sayso.example", "`sayso chat --user ana`"),
        ("telegram", "https://sayso.example", "their telegram conversation"),
    ],
)
async def test_the_host_is_told_where_the_card_is(tmp_path, channel, public_url, where):
    async with Rig(tmp_path, public_url=public_url) as rig:
        rig.store.ensure_user("ana", "America/New_York")
        if channel:
            rig.move("ana", channel)
        async with host_of(rig, "ana") as host:
            assert where in (await host.call("rule", kind="cap", value="$50", per="day"))["awaiting_user"]["where"]
        assert rig.store.state("ana").chat.channel == channel


async def test_another_users_ids_are_answered_as_ids_that_never_existed(rig):
    ana, _ = await rig.user(), await rig.user("ben")
    await ana.press((await ana.say("cap", call("rule", kind="cap", value="$500", per="day"))).actions[0])
    await ana.press((await ana.say("home", ride(dropoff="home"))).actions[0])
    theirs = {"plan": ana.plans[0].id, "rule": rig.store.state("ana").chat.profile.rules[0].id}
    unknown = {kind: id[:-4] + "0000" for kind, id in theirs.items()}
    before = ana.log_text

    def tries(plan, rule):
        step = f"{plan}.1"
        for tool in rig.app.agent.toolbox.tools:
            if tool.name.startswith("find_"):
                yield from ((tool.name, {"step": step}), (tool.name, {"then": "propose", "plan": plan}))
        yield "find_ride", {"then": "propose", "dropoff": f"@{step}.destination"}
        yield "propose", {"step": step, "operation": "cancel"}
        yield "query", {"step": step}
        yield "query", {"step": step, "operation": "cancel"}
        yield "plan", {"drop": step}
        yield "plan", {"drop": plan}
        yield "plan", {"plan": plan, "notes": "mine"}
        yield "plan", {"plan": plan, "shift": "+1d"}
        yield "elsewhere", {"step": step, "cost": "$1"}
        yield "elsewhere", {"plan": plan, "what": "train", "starts": "2026-06-19"}
        yield "rule", {"kind": "cap", "value": "$1", "per": "day", "replaces": rule}
        yield "answer", {"step": step, "field": "dropoff", "value": "work"}
        yield "forget", {"ids": [rule]}
        yield "remind", {"step": step}
        yield "schedule", {"id": step, "until": "2026-07-01"}
        yield "find_ride", {"step": step, "repeat": "FREQ=DAILY"}
        yield "remember", {"what": "field", "name": step}
        yield "resolve_place", {"text": step}
        yield "note", {"location": f"@{step}.destination"}
        yield "look", {"what": plan}
        yield "recall", {"what": "plans", "about": step}
        yield "recall", {"what": "bookings", "about": plan}
        yield "status", {"plan": plan}

    async with host_of(rig, "ben") as host:
        for (name, real), (_, invented) in zip(tries(**theirs), tries(**unknown), strict=True):
            rig.now += timedelta(seconds=10)
            answer, expected = str(await host.call(name, **real)), str(await host.call(name, **invented))
            for kind, id in theirs.items():
                answer = answer.replace(id, unknown[kind])
            assert answer == expected
        assert {name for name, _ in tries(**theirs)} == {it.name for it in (await host.client.list_tools()).tools}
        assert theirs["plan"] not in str([await host.call("status"), await host.call("look")])
    assert ana.log_text == before


async def test_a_hosts_values_are_shown_as_the_assistants(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        time = {"value": "2026-06-12T12:00", "words": "Friday at noon"}
        await host.call("find_ride", then="propose", dropoff="JFK", time=time, time_means="departure")
    (card,) = await ana.listen()
    assert "said" not in [row.source for row in card.rows] and "are your assistant's" in card.text


async def test_a_host_that_cuts_or_ignores_the_instructions_can_still_use_the_tools(rig):
    await rig.user()
    async with host_of(rig, "ana") as host:
        tools, instructions = (await host.client.list_tools()).tools, host.client.instructions
    assert max(map(len, (instructions, *(tool.description for tool in tools)))) <= 2048
    assert all(tool.annotations.destructive_hint is False for tool in tools)
    flight = next(tool for tool in tools if tool.name == "find_flight").input_schema["properties"]
    assert all(flight[name]["description"] for name in ("then", "step", "plan", "origin", "depart", "traveller"))


async def test_a_host_can_pick_from_a_search_that_it_only_read_and_the_rest_are_no_plans(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        looks = [await host.call("find_ride", then="inspect", dropoff=place) for place in ("home", "work")]
        assert (await host.call("propose", step=looks[0]["id"], operation="book", option=2))["state"] == "proposed"
    assert [plan.incidental for plan in ana.plans] == [True, False]


async def test_only_the_user_vouches_for_what_was_booked_elsewhere_and_the_host_gets_the_agenda_as_data(rig):
    ana = await rig.user()
    async with host_of(rig, "ana") as host:
        drafted = await host.call("elsewhere", what="train", starts="2026-06-19T09:00", reference="K7Q2PD")
        assert ("awaiting_user" in drafted, (await host.call("look", what="agenda"))["agenda"]) == (True, [])
        [asked] = await ana.listen()
        await ana.press(asked.choices[0])
        [item] = (await host.call("look", what="agenda", first="2026-06-19"))["agenda"]
    assert (item["starts_at"], item["title"]) == ("2026-06-19T09:00:00-04:00", "Train (booked by you)")


async def test_a_trip_that_a_host_calls_off_reaches_the_user_as_its_whole_cost_and_one_card(rig):
    ana = await rig.user()
    there, back = (ride(dropoff="home", time=time, time_means="departure", plan="same") for time in ("6pm", "9pm"))
    card = await ana.say("Two rides", [there, back])
    await ana.press((await ana.press(card.actions[0])).actions[0])
    async with host_of(rig, "ana") as host:
        result = await host.call("plan", drop=ana.plans[0].id)
    whole, card = await ana.listen()
    assert (whole.rows[-1].label, card.card.operation, "Total" in result["says"]) == ("Total", "cancel", True)
