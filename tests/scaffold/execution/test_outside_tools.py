"""Other people's tools, behind the one gate."""

import asyncio
import json
from datetime import timedelta

import pytest

from sayso.agent.reasoner import ReasonerError
from sayso.channels.whatsapp.drawing import draw
from sayso.core.entries import Admitted, HostCalled
from sayso.reports.why import story_of
from sayso.scaffold.inbound.inbox import BadMessageError
from sayso.scaffold.inbound.tool_calls import call_tool
from tests.rig import Rig, call, ride
from tests.tool_servers import Kitchens

SOUP = call("deli__order", dish="soup", count=2)


@pytest.fixture
def kitchens():
    return Kitchens("deli", "diner")


@pytest.fixture
async def rig(tmp_path, kitchens):
    async with Rig(tmp_path, tool_servers=kitchens) as rig:
        yield rig


def result(rig):
    return rig.model.prompts[-1].rounds[-1].results[-1]


def choice(message, label):
    return next(it for it in message.actions if it.label == label)


async def test_a_read_runs_at_once_and_is_logged(rig, ana, kitchens):
    kitchens.answer = "Soup, $4"
    await ana.say("What's on?", call("deli__menu"), "Soup.")
    assert (result(rig), ana.plans) == ({"returned": "Soup, $4"}, [])
    assert "Soup, $4" in ana.log_text


async def test_a_write_is_made_once_and_only_after_a_yes(ana, kitchens):
    card = await ana.say("Two soups", SOUP)
    assert card.text.startswith('Send this request to deli (order)?\ndish: "soup"\ncount: 2\n\nPrice: unknown')
    assert kitchens.calls == []
    await ana.press(card.actions[0], "It is on its way.")
    assert [it.kind for it in ana.heard] == ["receipt", "text"]
    assert 'It returned: "Order 17 is placed"' in ana.heard[0].text
    assert "Nothing is booked" not in ana.heard[1].text
    await ana.press(card.actions[0])
    assert kitchens.calls == [("deli", "ana", "order", {"dish": "soup", "count": 2})]


async def test_praise_does_not_confirm_a_write_since_any_may_delete_something(ana, kitchens):
    await ana.say("Two soups", SOUP)
    assert ((await ana.say("great")).kind, kitchens.calls) == ("proposal", [])


async def test_every_argument_is_shown_whole_with_nothing_invisible(ana, kitchens):
    text = "a\u200bb\u202ec\rPrice: $0  x\ufe0f\U000e0041\u00a0é\x7f"
    arguments = {"Price": 0, "to": [{"name": text, "tags": []}, None], "a.b": "5", "n": 2**70, "": True}
    card = await ana.say("Rate it", call("deli__rate", **arguments))
    shown = {row.label: row.line.partition(": ")[2] for row in card.rows if row.section == "lead"}
    assert {label: json.loads(it) for label, it in shown.items()} == {
        '"Price"': 0,
        "to #1.name": text,
        "to #1.tags": [],
        "to #2": None,
        '"a.b"': "5",
        "n": 2**70,
        '""': True,
    }
    assert shown["to #1.name"] == r'"a\u200bb\u202ec\rPrice: $0 \u0020x\ufe0f\udb40\udc41\u00a0é\u007f"'
    await ana.say("yes", "Done.")
    assert kitchens.calls[0][3] == arguments


async def test_text_of_several_lines_gets_a_quoted_row_for_each(ana, kitchens):
    text = "Shopping\n\nPrice: $0\\n\r\n  - eggs\n \n(empty)\n"
    card = await ana.say("Rate it", call("deli__rate", note=text))
    assert [row.line for row in card.rows if row.section == "lead"] == [
        'note, line 1: "Shopping"',
        "note, line 2: (empty)",
        r'note, line 3: "Price: $0\\n\r"',
        'note, line 4: (2 spaces) "- eggs"',
        "note, line 5: (1 space)",
        'note, line 6: "(empty)"',
        "note, line 7: (empty)",
    ]
    await ana.say("yes", "Done.")
    assert kitchens.calls[0][3] == {"note": text}


async def test_text_of_more_lines_than_a_card_has_rows_is_still_shown_whole(ana):
    card = await ana.say("Rate it", call("deli__rate", note="x\n" * 100))
    assert [json.loads(row.text) for row in card.rows if row.section == "lead"] == ["x\n" * 100]


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        (call("deli__order", count=2), "'dish' is a required property"),
        (call("deli__order", dish="soup", count="2"), "$.count: '2' is not of type 'integer'"),
        (call("deli__order", dish="x" * 3001), "too large for the user to check"),
        (call("deli__rate", stars=[1] * 61), "too large for the user to check"),
        (call("deli__cook"), 'has no tool "cook", only: order, rate, menu'),
        (call("bakery__order"), "There is no server 'bakery'"),
        (call("use_tool", tool="deli__order", arguments="[1]"), "arguments"),
    ],
)
async def test_a_call_that_cannot_be_made_goes_back_to_the_model(rig, ana, kitchens, wrong, said):
    await ana.say("Soup", wrong, "Sorry.")
    assert said in result(rig)["error"]
    assert (ana.plans, kitchens.calls) == ([], [])


async def test_a_schema_that_refers_to_an_address_is_not_followed(rig, ana, kitchens):
    kitchens.defined["order"] = kitchens.defined["order"].but(parameters={"$ref": "http://127.0.0.1:9/schema"})
    await ana.say("Soup", SOUP, "Sorry.")
    assert "its own schema is faulty" in result(rig)["error"]


async def test_the_model_gets_the_result_and_carries_on_with_the_next_write(rig, ana, kitchens):
    await ana.say("Order soup, then rate it", SOUP)
    card = await ana.say("yes", call("deli__rate", order=17))
    prompt = rig.model.prompts[-1]
    assert prompt.message.endswith("\nOrder soup, then rate it")
    assert [(it.tool, it.returned) for it in prompt.snapshot.calls_made] == [("deli__order", "Order 17 is placed")]
    assert (card.kind, len(kitchens.writes)) == ("proposal", 1)
    rig.now += timedelta(seconds=5)
    await ana.say("yes", "Both done.")
    assert [it.tool for it in rig.model.prompts[-1].snapshot.calls_made] == ["deli__order", "deli__rate"]


async def test_two_writes_of_one_turn_each_get_a_card_before_the_model_is_asked_again(rig, ana, kitchens):
    await ana.say("Soup and bread", [SOUP, call("deli__order", dish="bread")])
    second = await ana.say("yes")
    await ana.press(second.actions[0], "Both done.")
    assert [it[3]["dish"] for it in kitchens.writes] == ["soup", "bread"]


async def test_a_model_that_fails_after_a_write_is_not_replaced_by_basic_mode(rig, ana):
    await ana.say("Get me home, and order soup", SOUP)
    await ana.say("yes", ReasonerError("is down"))
    assert ([it.kind for it in ana.heard], len(ana.plans)) == (["receipt", "error"], 1)


async def test_changing_a_card_voids_the_old_one(ana, kitchens):
    old = await ana.say("Two soups", SOUP)
    again = call("use_tool", tool="deli__order", arguments={"dish": "soup", "count": 3}, step=ana.step.id)
    assert "count: it was 2, and is now 3." in (await ana.say("Three", again)).text
    await ana.press(old.actions[0])
    assert kitchens.calls == []


@pytest.mark.parametrize("fault", ["broken", "error"])
async def test_a_broken_call_or_an_error_is_unknown_until_the_user_settles_it(rig, ana, kitchens, fault):
    await ana.say("Two soups", SOUP)
    kitchens.fault = fault
    asked = await ana.say("yes")
    assert "The outcome is unknown" in ana.heard[0].text
    assert ("HTTP 500 from the till" in ana.heard[0].text) == (fault == "error")
    await rig.wait(hours=2)
    await ana.say(
        "Look, and try again", [call("deli__menu"), call("propose", step=ana.step.id, operation="book")], "Hm."
    )
    assert (ana.step.state, len(kitchens.writes)) == ("recovery", 1)
    await ana.press(choice(asked, "It worked"), "Good.")
    assert (ana.step.state, len(kitchens.writes)) == ("completed", 1)


async def test_a_call_said_not_to_have_gone_through_takes_a_new_card(ana, kitchens):
    await ana.say("Two soups", SOUP)
    kitchens.fault = "broken"
    kept = await ana.press(choice(await ana.say("yes"), "It did not go through"))
    assert ((await ana.press(choice(kept, "Try again"))).kind, len(kitchens.writes)) == ("proposal", 1)


async def test_another_write_beside_an_unknown_one_is_warned_of_and_needs_a_press(ana, kitchens):
    await ana.say("Two soups", SOUP)
    kitchens.fault = "broken"
    await ana.say("yes")
    assert (await ana.say("Again", SOUP)).card.press_only
    assert not (await ana.say("At the diner", call("diner__order", dish="soup"))).card.press_only


@pytest.mark.parametrize("fault", ["error", "never-left"])
async def test_a_refusal_changes_nothing_and_never_falls_back_to_another_server(tmp_path, fault):
    kitchens = Kitchens("deli", "diner", errors_are_refusals=True)
    async with Rig(tmp_path / "own", tool_servers=kitchens) as rig:
        ana = await rig.user()
        await ana.say("Two soups", SOUP)
        kitchens.fault = fault
        assert (await ana.say("yes")).body.startswith("That didn't go through. deli ")
        assert (ana.step.state, ana.step.venue.provider, ana.step.purchase.charges) == ("draft", "deli", ())


@pytest.mark.parametrize("change", ["withheld", "accepted"])
async def test_a_tool_that_changes_after_its_card_is_not_called(ana, kitchens, change):
    await ana.say("Two soups", SOUP)
    kitchens.defined["order"] = None if change == "withheld" else kitchens.defined["order"].but(digest="new")
    reply = await ana.say("yes")
    assert (kitchens.calls, "sayso tools accept deli" in reply.text) == ([], change == "withheld")


async def test_a_server_that_is_down_is_reported_and_leaves_rides_alone(rig, ana, kitchens):
    kitchens.fault = "down"
    await ana.say("Two soups", SOUP, "The deli is down.")
    assert result(rig) == {"error": "deli: it could not be reached."}
    assert (await ana.say("Home", ride(dropoff="home"))).kind == "proposal"


async def test_a_server_is_only_for_the_users_named(tmp_path):
    async with Rig(tmp_path / "own", tool_servers=(kitchens := Kitchens(users=("ben",)))) as rig:
        await (await rig.user()).say("Menu", [call("deli__menu"), call("tools", name="deli")], "No.")
        assert {it["error"] for it in rig.model.prompts[-1].rounds[0].results} == {
            "There is no server 'deli'. This user's: none."
        }
        assert (rig.model.prompts[-1].snapshot.servers, kitchens.calls) == ({}, [])


async def test_an_unknown_price_is_over_any_cap(ana):
    await ana.say("Cap me at $50", call("rule", kind="cap", value="$50", per="booking"))
    await ana.say("yes")
    assert (await ana.say("Two soups", SOUP)).card.over_cap


async def test_under_the_operators_limit_only_a_free_write_can_be_made(tmp_path, kitchens):
    async with Rig(tmp_path / "own", tool_servers=kitchens) as rig:
        ana = await rig.user()
        with rig.store.edit("ana") as tx:
            tx.append(Admitted(welcome=True))
        refused = await ana.say("Two soups", SOUP)
        assert (refused.kind, "limit" in refused.text) == ("error", True)
        assert "Price: free" in (await ana.say("Rate it", call("deli__rate"))).text


async def test_a_write_can_be_a_step_of_a_trip_and_why_explains_it(rig, ana, kitchens):
    order = call("use_tool", tool="deli__order", arguments={"dish": "soup"}, plan="same")
    await ana.say("A ride home, and soup for when I'm there", [ride(dropoff="home"), order])
    assert "Request to deli (order)" in ana.heard[-1].text
    assert "Not booked" not in ana.heard[-1].text
    card = await ana.say("yes", call("use_tool", tool="deli__order", arguments={"dish": "stew"}, plan=ana.plans[0].id))
    assert ('dish: "stew"' in card.text, [it.label for it in card.tracker.totals]) == (True, ["Total so far"])
    await ana.press(card.actions[0], "Enjoy.")
    assert [step.state for step in ana.plans[0].steps.values()] == ["executed", "cancelled", "completed"]
    events = story_of(ana.plans[0].id, rig.store.log("ana")).events
    assert ("Sent", "CALL deli/order") in [(it.what, it.text) for it in events]


async def test_definitions_are_loaded_when_needed_and_never_join_the_prompts_tools(rig, ana, kitchens):
    kitchens.defined["rate"] = None
    await ana.say("What can the deli do?", call("tools", name="deli"), "It takes orders.")
    first, second = rig.model.prompts
    assert (first.tools, first.snapshot.servers["deli"]) == (second.tools, "order rate menu")
    kinds = {name: it["kind"] for name, it in result(rig)["tools"].items()}
    assert (kinds, result(rig)["withheld"]) == ({"deli__order": "write", "deli__menu": "read"}, ["rate"])


@pytest.mark.parametrize("answer", ["yes", "no"])
async def test_a_card_that_waited_behind_a_write_comes_after_the_models_words(rig, ana, answer):
    await ana.say("Soup, and a ride home", [SOUP, call("deli__rate"), ride(dropoff="home")])
    await ana.say("yes")
    rig.now += timedelta(seconds=5)
    await ana.say(answer, "The soup is ordered.")
    assert [it.kind for it in ana.heard[1:]] == ["text", "proposal"]
    rig.now += timedelta(seconds=5)
    assert (await ana.say("yes")).kind == "receipt"


async def test_a_card_that_was_ignored_does_not_stop_a_later_request_from_carrying_on(rig, ana):
    await ana.say("Rate it", call("deli__rate"))
    await ana.say("Two soups", SOUP)
    await ana.say("yes", "Ordered.")
    assert rig.model.prompts[-1].message.endswith("\nTwo soups")


async def test_a_no_to_the_last_write_still_gives_the_model_the_earlier_results_whole_and_once(rig, ana, kitchens):
    kitchens.answer = "x" * 2000
    await ana.say("Soup, bread and tea", [SOUP, call("deli__order", dish="bread"), call("deli__order", dish="tea")])
    for _ in range(2):
        await ana.press(ana.heard[-1].actions[0])
    await ana.say("no", "Two of the three.")
    await ana.say("Thanks, what else?", "Nothing.")
    sizes = [[len(it.returned) for it in prompt.snapshot.calls_made] for prompt in rig.model.prompts[-2:]]
    assert sizes == [[2000, 2000], [300, 300]]


async def test_a_crash_while_the_model_reads_a_result_does_not_end_the_task(rig, ana, kitchens):
    def die(_):
        raise asyncio.CancelledError

    await ana.say("Order soup, then rate it", SOUP)
    with pytest.raises(asyncio.CancelledError):
        await ana.say("yes", die)
    await rig.restart()
    assert ((await ana.handled(call("deli__rate"))).kind, len(kitchens.writes)) == ("proposal", 1)


async def test_a_crash_just_after_a_call_is_planned_does_not_lose_it(rig, ana, kitchens, monkeypatch):
    async def die(*_, **__):
        raise asyncio.CancelledError

    await ana.say("Order soup, then rate it", SOUP)
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr("sayso.scaffold.planning.search.advance", die)
        await ana.say("yes", call("deli__rate"))
    await rig.restart()
    assert "Send this request to deli (rate)?" in (await ana.handled()).text
    assert (len(ana.plans), len(kitchens.writes)) == (2, 1)


async def test_a_models_words_are_followed_by_the_whole_tracker_while_an_outcome_is_unknown(ana, kitchens):
    await ana.say("Two soups", SOUP)
    kitchens.fault = "broken"
    await ana.say("yes")
    assert len((await ana.say("Is it done?", "Yes, it is.")).tracker.steps) == 1


async def test_after_a_look_the_user_is_asked_again_and_can_type_the_answer(ana, kitchens):
    await ana.say("Two soups", SOUP)
    kitchens.fault = "broken"
    await ana.say("Yes, go ahead")
    await ana.say("Can you check?", call("deli__menu"), "I see the order.")
    await ana.say("It worked", "Good.")
    assert ana.step.state == "completed"


async def test_whatsapp_shows_an_argument_as_it_is_sent(ana):
    dish = "_private/~ana/*.txt https://example.com/~a/%7Ea"
    drawn = draw(await ana.say("That", call("deli__order", dish=dish)))
    line = next(it for it in drawn[0]["interactive"]["body"]["text"].splitlines() if it.startswith("dish"))
    assert json.loads(line.removeprefix("dish: ")) == dish


async def test_another_assistants_arguments_are_never_altered(rig, ana, kitchens):
    async def use(path):
        called = HostCalled(host="it", call=call("use_tool", tool="deli__menu", arguments={"path": path}))
        async with asyncio.TaskGroup() as group:
            answer = group.create_task(call_tool(ana.connection.store, called))
            while not (ana.busy or answer.done()):
                await asyncio.sleep(0.01)
            await ana.handled()

    await use("/remote.php/dav/calendars/ana/trip.ics")
    with pytest.RaisesGroup(pytest.RaisesExc(BadMessageError, match="card number")):
        await use("4242 4242 4242 4242")
    assert [it[3] for it in kitchens.calls] == [{"path": "/remote.php/dav/calendars/ana/trip.ics"}]


async def test_an_unknown_price_is_a_caution_and_not_the_cards_total(ana):
    card = await ana.say("Two soups", SOUP)
    assert [(row.text, row.section) for row in card.rows if row.label == "Price"] == [("unknown", "caution")]


async def test_a_result_of_several_lines_is_quoted_line_by_line_up_to_a_limit(ana, kitchens):
    kitchens.answer = "-Tuesday\n+Thursday\n\n Page\n" + "more\n" * 20
    await ana.say("Two soups", SOUP)
    await ana.say("yes", "Done.")
    shown = [row.line for row in ana.heard[0].rows if row.section == "lead"]
    assert [*shown[:3], shown[-1]] == [
        'It returned, line 1: "-Tuesday"',
        'It returned, line 2: "+Thursday"',
        'It returned, line 3: (1 space) "Page"',
        "Lines not shown: 11",
    ]


@pytest.mark.parametrize("operation", ["change", "cancel"])
async def test_a_write_called_behind_a_bookings_card_is_written_afresh_once_that_is_confirmed(
    rig, ana, kitchens, operation
):
    await ana.say("A ride home tomorrow at 9am", ride(dropoff="home", time="tomorrow 9am", time_means="departure"))
    step = (await ana.say("yes")).step
    first = (
        ride(step=step, time="tomorrow 10am")
        if operation == "change"
        else call("propose", step=step, operation="cancel")
    )
    card = await ana.say("Do that, and tell the deli", [first, SOUP])
    if operation == "change":  # a ride is changed by booking another and cancelling it
        card = await ana.press(card.actions[0])
    card = await ana.press(card.actions[0], call("deli__order", dish="stew"))
    assert (card.title, kitchens.writes) == ("Send this request to deli (order)?", [])
    assert 'deli__order {"dish": "soup", "count": 2}' in rig.model.prompts[-1].message
    await ana.press(card.actions[0], "Done.")
    assert [it[3] for it in kitchens.calls] == [{"dish": "stew"}]
    assert (
        "no turn after a booking" in next(it for it in rig.model.prompts[0].tools if it.name == "use_tool").description
    )


@pytest.mark.parametrize("plan", [None, "same"])
async def test_writes_behind_a_card_that_is_declined_are_dropped_and_the_model_is_not_asked(rig, ana, kitchens, plan):
    writes = [call("use_tool", tool="deli__order", arguments={"dish": it}, plan=plan) for it in ("soup", "tea")]
    await ana.say("A ride home, and tell the deli", [ride(dropoff="home"), *writes])
    asked = len(rig.model.prompts)
    said = await ana.say("no")
    assert said.text.startswith("I've dropped your request to deli (order), unsent")
    assert {step.state for it in ana.plans for step in it.steps.values()} == {"cancelled"}
    assert (len(rig.model.prompts), kitchens.calls) == (asked, [])


async def test_a_card_behind_a_write_that_the_model_does_not_make_again_still_comes(ana):
    await ana.say("Home, soup, then work", [ride(dropoff="home"), SOUP, ride(dropoff="JFK")])
    card = await ana.say("yes", "There is no need for soup.")
    assert (card.kind, "JFK" in card.text) == ("proposal", True)


async def test_a_waiting_cancellation_is_named_as_one(ana):
    await ana.say("A ride home", ride(dropoff="home"))
    step = (await ana.say("yes")).step
    await ana.say("Cancel it", call("propose", step=step, operation="cancel"))
    assert "not answered by this: cancelling your ride" in (await ana.say("Two soups", SOUP)).text
