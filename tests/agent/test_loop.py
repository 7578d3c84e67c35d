"""Whatever a model returns, the user gets a usable reply and nothing is booked."""

import json

import pytest

from sayso.agent.reasoner import ReasonerError
from sayso.core.entries import ToolCall
from tests.rig import call, ride

HOME = ride(dropoff="home")


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (ToolCall(name="find_ride", arguments='{"dropoff": "ho'), "Invalid JSON"),
        (ToolCall(name="find_ride", arguments=[1]), "should be an object"),
        (ride(destination="home"), "destination: Extra inputs"),
        (ride(product="limo"), "'standard', 'comfort'"),
        (ride(dropoff="x" * 501), "at most 500"),
        (ride(step="pl_NONE.1"), "no open step"),
        (ride(plan="pl_NONE"), "no open plan"),
        (ride(from_quote=True), "no ride quote"),
        (call("plan"), "Give `drop`"),
        (ride(time={"value": "Friday", "words": "Friday"}), "time.value: give a local ISO time"),
        (ride(rider={"born": "4 May"}), "rider.born: Input should be a valid date"),
        (ride(rider={"surname": "Silva"}), "rider.surname: Extra inputs"),
        (ride(time="+1d"), "a shift needs the `step`"),
        (ride(clear=["colour"]), "no field 'colour'"),
        (call("rule", kind="cap", per="day", value={"amount": 7.505, "currency": "USD"}), "too many decimal places"),
        (call("rule", kind="cap", per="day", value=7.125), "too many decimal places"),
        (call("rule", kind="cap", per="day", value={"amount": 7, "currency": "ZZZ"}), "not an ISO 4217 currency"),
        (call("ask", questions=[]), "at least 1"),
    ],
)
async def test_a_bad_tool_call_goes_back_to_the_model_with_the_reason(rig, bad, reason):
    ana = await rig.user()
    card = await ana.say("Get me home", bad, HOME)
    assert reason in rig.model.prompts[1].rounds[0].results[0]["error"]
    assert (card.kind, len(ana.plans)) == ("proposal", 1)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([""], "gave an empty answer"),
        ([call("nonsense")] * 12, "had not finished after 12 calls"),
        ([[call("look")] * 31], "more than 30 tool calls"),
        ([ReasonerError("answered HTTP 500")], "answered HTTP 500"),
    ],
)
async def test_when_the_model_fails_basic_mode_answers_and_says_why(rig, answers, cause):
    ana = await rig.user()
    card = await ana.say("Get me home", *answers)
    assert cause in ana.heard[0].text
    assert "basic mode" in ana.heard[0].text
    assert (card.kind, await rig.writes()) == ("proposal", [])


async def test_a_model_that_fails_part_way_is_not_started_over(rig):
    ana = await rig.user()
    await ana.say("home, and a pony", [HOME, call("pony")], ReasonerError("was cut off"))
    assert [message.kind for message in ana.heard] == ["error", "proposal"]
    assert len(ana.plans) == 1


async def test_the_prompt_has_a_stable_prefix_and_does_not_grow_with_history(rig):
    ana = await rig.user()
    for trip in range(12):
        await ana.say("a ride", ride(dropoff=("home", "work")[trip % 2]))
        await ana.say("yes")
        await rig.wait(minutes=2.5)
    prompts = rig.model.prompts
    assert (
        len({json.dumps([prompt.instructions, [tool.parameters for tool in prompt.tools]]) for prompt in prompts}) == 1
    )
    sizes = [len(prompt.snapshot.model_dump_json()) for prompt in prompts]
    assert max(sizes[3:]) - min(sizes[3:]) < 50


async def test_open_plans_are_limited(rig):
    ana = await rig.user()
    for batch in range(2):
        await ana.say("many", [ride(dropoff=f"{batch}{number} Elm Street", time="banana") for number in range(25)])
    await ana.say("one more", HOME, "That's too many.")
    assert "50 open plans" in rig.model.prompts[-1].rounds[0].results[0]["error"]


async def test_words_for_the_user_are_not_lost_when_a_call_beside_them_has_to_be_put_right(rig):
    ana = await rig.user()
    first = ["I can't renew a passport.", ride(dropoff="home"), call("find_table", colour="red")]
    await ana.say("home, a table, and renew my passport", first, call("find_table", time="8pm", party=2))
    assert "I can't renew a passport." in ana.heard[0].text
    assert "It takes: " in str(rig.model.prompts[-1].rounds)


@pytest.mark.parametrize(
    "for_the_model",
    [
        call("look", what="spending"),
        call("resolve_place", text="Times Square"),
        call("find_stay", then="inspect", near="Boston", check_in="Friday", check_out="1 night"),
    ],
)
async def test_a_card_does_not_end_the_turn_before_the_model_has_read_what_it_asked_for(rig, for_the_model):
    ana = await rig.user()
    card = await ana.say("home, and a question", [HOME, for_the_model], "The answer.")
    assert (ana.heard[0].body, card.domain, card.kind) == ("The answer.", "ride", "proposal")


@pytest.mark.parametrize(
    "mixed_up",
    [
        call("find_service", service="haircut", time="Saturday at 2pm"),
        ride(dropoff="home", when="Saturday at 2pm", time_means="departure"),
    ],
)
async def test_a_time_may_be_called_time_or_when(rig, mixed_up):
    ana = await rig.user()
    assert "Sat 13 Jun, 2:00 pm" in (await ana.say("on Saturday", mixed_up)).text


async def test_how_things_stand_is_said_once_beneath_words_and_a_question(rig):
    ana = await rig.user()
    await ana.say("Friday is off", ["Sorry to hear it.", call("ask", questions=[{"text": "Which booking?"}])])
    assert [message.footer for message in ana.heard] == ["", "Nothing is booked right now."]


async def test_words_are_followed_by_one_line_and_not_the_whole_tracker_where_nothing_is_new(rig):
    ana = await rig.user()
    card = await ana.say("Home", ride(dropoff="home"))
    said = await ana.say("Is it done?", "Yes, it is booked!")
    assert (said.tracker, said.footer.endswith(f"Not booked yet: {ana.step.label}.")) == (None, True)
    await ana.press(card.actions[0])
    said = await ana.say("Is it off?", "I have cancelled it.")
    assert (said.tracker, said.footer) == (None, "This reply does not make or change a booking.")


async def test_words_are_followed_by_the_whole_tracker_when_a_step_has_moved_unseen(rig):
    ana = await rig.user()
    await ana.say("Home", ride(dropoff="home"))
    said = await ana.say("What about work?", ride("inspect", step=ana.step.id, dropoff="work"), "It costs less.")
    assert [it.title for it in said.tracker.steps] == ["Ride to 350 Fifth Avenue"]


async def test_words_about_a_card_do_not_head_the_one_that_replaces_it(rig):
    ana = await rig.user()
    step = (await ana.say("a ride", call("find_ride", then="propose", dropoff="gym"))).step
    first = ["Here is your car home.", call("find_ride", step=step, dropoff="home"), call("look", what="spending")]
    await ana.say("another", first, call("find_ride", step=step, dropoff="work"))
    assert [message.kind for message in ana.heard] == ["proposal"]


async def test_asking_for_the_cheapest_replaces_a_pick_that_still_awaits_details(rig):
    ana = await rig.user()
    await ana.say("two to LA", call("find_flight", destination="LAX", depart="Friday", adults=2, then="list"))
    await ana.say("4")
    await ana.say("actually the cheapest", call("find_flight", step=ana.step.id, then="cheapest"))
    card = await ana.say("Mr John Smith, male, born 1 Jan 1980")
    assert card.card.price.amount == min(offer.price.high.amount for offer in ana.step.search.offers)
