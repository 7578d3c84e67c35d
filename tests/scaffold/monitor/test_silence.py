"""When a provider cannot say how something stands, only its answer or the user's choice settles it."""

import pytest

from tests.rig import call, ride
from tests.scaffold.booking import book


@pytest.fixture
async def question(rig, ana):
    await book(ana)
    await rig.wait(60)
    await rig.arm("outage", seconds=3 * 86400)
    await ana.listen()
    await rig.wait(hours=2)
    [asked] = await ana.listen()
    return asked


def endings(user):
    return [fact.state for fact in user.facts("step.ended")]


async def test_time_does_not_end_a_silence_and_an_answer_does(rig, ana, question):
    await rig.wait(hours=48)
    assert (ana.plans[0].state, rig.store.due_checks.unresolved()) == ("recovery", [("ana", question.step)])
    assert (await ana.say("/plans")).choices[1].command == question.choices[1].command
    assert "outcome unknown" in ana.heard[0].text
    await rig.control.delete("/faults")
    await rig.wait(minutes=6)
    assert (endings(ana), rig.store.due_checks.unresolved()) == (["completed"], [])
    assert "answering again" in (await ana.listen())[0].text


@pytest.mark.parametrize(("choice", "ending"), [("went fine", "completed"), ("it is cancelled", "cancelled")])
async def test_the_users_choice_ends_it_exactly_once(rig, ana, question, choice, ending):
    await ana.say(choice)
    await ana.press(question.actions[1])
    await rig.control.delete("/faults")
    await rig.wait(hours=1)
    assert endings(ana) == [ending]


async def test_a_model_can_only_bring_the_question_back(rig, ana, question):
    step = question.step
    asked = await ana.say("I got home fine", [call("plan", drop=step), call("query", step=step)], "")
    assert (asked.kind, ana.plans[0].state) == ("question", "recovery")
    assert (await ana.say("cancel it", call("propose", step=step, operation="cancel"))).kind == "question"


async def test_basic_mode_takes_a_report_for_no_new_request(basic):
    ana = await basic.user()
    await ana.say("Get me home")
    await ana.say("yes")
    await basic.arm("outage", seconds=86400)
    await basic.wait(hours=1)
    assert (await ana.say("I got home fine")).kind == "question"
    await ana.say("2")
    assert [plan.state for plan in ana.plans] == ["completed"]


async def test_another_card_of_its_kind_warns_of_it(rig, ana, question):
    await rig.control.delete("/faults")
    await ana.say("/sample")
    card = await ana.say("to work", ride(dropoff="work"))
    assert (card.card.press_only, "how your ride to 12 Elm Street stands" in card.text) == (True, True)


async def test_a_lost_write_that_the_user_says_worked_counts_as_spent_and_is_never_sent_again(rig, ana):
    await ana.say("home", ride(dropoff="home"))
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=86400 * 2)
    await ana.say("yes")
    await rig.arm("outage", seconds=3600)
    await rig.wait(minutes=10)
    await ana.listen()
    await ana.say("it worked")
    assert (ana.step.purchase.users_word, "on your word" in (await ana.say("/plans")).text) == (True, True)
    await rig.wait(hours=25)
    assert (len(await rig.writes()), endings(ana), len(ana.step.purchase.charges)) == (1, ["completed"], 1)


@pytest.mark.parametrize("provider", ["uber", "lyft"])
async def test_a_status_that_we_do_not_know_is_shown_and_not_guessed_at(rig, ana, provider):
    await book(ana, provider=provider)
    await rig.arm("odd-status", seconds=600)
    await rig.wait(minutes=9)
    [notice] = await ana.listen()
    assert ("review" in notice.text.lower(), ana.plans[0].state) == (True, "executed")
    await rig.wait(minutes=3)
    assert endings(ana) == ["completed"]
