"""What has no API is left to the user, whose word is then kept."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from sayso.core.entries import LimitSet
from sayso.core.rules import Cap
from sayso.kit import Money
from tests.rig import Rig, call, ride, rows

MASSAGE = call("find_service", then="propose", service="massage", when="Monday")


async def book_it_oneself(user, cost="$80"):
    await user.say("a massage", MASSAGE)
    await user.say("I booked it")
    await user.say("3pm")
    return await user.say(cost)


async def test_it_says_that_nothing_is_booked_and_asks_once_more_how_it_went(rig, ana):
    told = await ana.say("a massage", MASSAGE)
    assert ("nothing is booked yet" in told.text, "https://daydream.example/book" in told.text) == (True, True)
    assert (told.card, "turned to" in told.text, ana.plans[0].state) == (None, False, "draft")
    await rig.wait(hours=5)
    assert [message.kind for message in await ana.listen()] == ["question"]
    assert await rig.writes() == []


async def test_a_model_cannot_say_that_it_was_booked(rig, ana):
    step = (await ana.say("a massage", MASSAGE)).step
    await ana.say("hm", call("find_service", step=step, booked_for="Monday 3pm", cost="$1"))
    await ana.say("hm?", call("propose", step=step, operation="book"))
    assert (ana.step.booking, ana.step.purchase.charges) == (None, ())


async def test_the_users_word_counts_for_caps_reminders_and_dependent_steps(rig, ana):
    await ana.say("cap", call("rule", kind="cap", value="$90", per="day"))
    await ana.say("yes")
    await ana.say(
        "a massage and a car", [MASSAGE, ride(dropoff="@service.origin", time="@service.start", time_means="arrival")]
    )
    await ana.say("1")
    car = await ana.say(
        "3pm, for 80 dollars", call("find_service", step=ana.step.id, booked_for="3pm", cost="80 dollars")
    )
    assert ("Daydream Massage" in rows(car)["dropoff"].text, "Mon 15 Jun, 3:00 pm" in rows(car)["arrive_by"].text) == (
        True,
        True,
    )
    assert car.card.over_cap
    await ana.say("no")
    await rig.wait(hours=24 * 6)
    assert (["reminder" in message.text for message in await ana.listen()], ana.step.state) == ([True], "completed")


async def test_what_the_user_pays_for_themselves_at_an_unknown_price_does_not_use_up_the_operators_limit(rig, ana):
    with rig.store.edit("ana") as tx:
        tx.append(LimitSet(limit=Cap(id="limit", text="$50", amount=Money.of(50, "USD"), per="month")))
    await book_it_oneself(ana, "I don't know")
    assert (await ana.say("home", ride(dropoff="home"))).kind == "proposal"


async def test_cancelling_it_takes_the_users_word_too_and_frees_the_cap(rig, ana):
    step = (await book_it_oneself(ana)).step
    assert "contact the provider" in "".join(
        it.text for it in [await ana.say("cancel", call("propose", step=step, operation="cancel")), *ana.heard]
    )
    await ana.say("it is cancelled")
    assert (ana.plans[0].state, sum(charge.amount.amount for charge in ana.step.purchase.charges)) == ("cancelled", 0)


async def test_a_button_pressed_again_after_its_booking_has_ended_does_nothing(ana):
    step = (await book_it_oneself(ana)).step
    await ana.say("and a car", ride(dropoff="home", plan=ana.plans[0].id))
    asked = await ana.say("drop the massage", call("propose", step=step, operation="cancel"))
    [cancelled] = [action for action in asked.actions if action.command.outcome == "cancelled"]
    await ana.press(cancelled)
    assert "no longer open" in (await ana.press(cancelled)).text
    assert ana.plans[0].steps[step].state == "cancelled"


async def test_what_nobody_offers_is_said_once(ana):
    setback = await ana.say("a sweep", call("find_service", then="propose", service="chimney sweep", when="Monday"))
    assert setback.text.count('nowhere for "chimney sweep"') == 1


async def test_with_no_key_a_ride_is_a_prefilled_link(tmp_path):
    async with Rig(tmp_path, providers={"uber-app": {}}) as rig:
        ana = await rig.user(sample=False)
        told = await ana.say("a ride", ride(pickup="JFK", dropoff="LGA", access="wheelchair"))
        link = urlsplit(next(word for word in told.text.split() if word.startswith("https://")))
        assert (link.hostname, "Choose in the app: wheelchair" in told.text, told.badge) == ("m.uber.com", True, "")
        assert round(json.loads(parse_qs(link.query)["drop[0]"][0])["latitude"], 1) == 40.8
        await ana.say("I booked it")
        await ana.say("$45")
        assert ana.plans[0].state == "executed"


@pytest.mark.parametrize(
    "text",
    [
        "I have chest pain, find me a doctor",
        "my son isn\u2019t breathing",
        "I smell gas, get a plumber",
        "Take me to the ER",
    ],
)
async def test_an_emergency_is_told_to_call_for_help_before_anything_else(basic, text):
    ana = await basic.user()
    await ana.say(text)
    assert "call the emergency services now (911)" in ana.heard[0].text


@pytest.mark.parametrize(
    "text", ["er, get me home", "A table at Fire & Ice", "I need an emergency plumber", "to Stroke Street"]
)
async def test_everyday_words_are_no_emergency(rig, ana, text):
    assert "emergency services" not in (await ana.say(text, "OK.")).text + ana.heard[0].text


async def test_a_time_and_cost_told_before_the_button_is_pressed_are_not_asked_for_again(rig, ana):
    await ana.say("a massage", MASSAGE)
    await ana.say("it's at 3 and costs $90", call("find_service", step=ana.step.id, booked_for="3pm", cost="$90"))
    assert ana.step.booking is None
    assert (await ana.say("I booked it")).text.startswith("Noted")
    assert (ana.step.booking.charged, "3:00 pm" in ana.step.label) == (Money.of(90, "USD"), True)


def paid_page(when):
    return call("find_meeting", link="https://cal.com/sample/paid", when=when)


async def test_the_hour_that_was_asked_for_is_offered_and_a_known_price_is_not_asked_for(ana):
    await ana.say("Friday at 11", paid_page("Friday at 11am"))
    asked = await ana.say("I booked it")
    assert ([it.name for it in asked.fields], len(asked.choices)) == (["booked_for"], 1)
    noted = await ana.press(asked.choices[0])
    assert ("Fri 12 Jun, 11:00 am" in noted.text, ana.step.booking.charged) == (True, Money.of(50, "USD"))


@pytest.mark.parametrize("is_pressed_first", [False, True])
async def test_a_time_that_the_user_has_told_the_model_is_not_asked_for_again(ana, is_pressed_first):
    step = (await ana.say("Friday", paid_page("Friday"))).step
    if is_pressed_first:
        await ana.say("I booked it")
    await ana.say("It's for Friday 11am", call("answer", step=step, field="booked_for", value="2026-06-12T11:00"))
    if not is_pressed_first:
        assert ana.step.booking is None
        await ana.say("I booked it")
    assert [it.text.startswith("Noted: ") and "Fri 12 Jun, 11:00 am" in it.text for it in ana.heard] == [True]


async def test_a_time_told_before_the_button_is_pressed_is_shown_as_kept_with_what_is_left_to_do(ana):
    await ana.say("Friday at 11", paid_page("Friday at 11am"))
    told = call("answer", step=ana.step.id, field="booked_for", value="11:30")
    asked = await ana.say("ok I booked it, but for 11:30", told)
    assert ('kept the time "11:30"' in asked.text, 'choose "I booked it"' in asked.text) == (True, True)
    assert "nothing is booked yet" not in asked.text
    await ana.press(asked.choices[0])
    assert "11:30 am" in ana.step.label


async def test_words_that_do_not_record_a_booking_are_answered_with_what_does(basic):
    ana = await basic.user()
    await ana.say("Book https://cal.com/sample/paid on Friday at 11am")
    asked = await ana.say("ok I booked it, but for 11:30")
    assert 'choose "I booked it"' in asked.text
    assert [it.name for it in (await ana.press(asked.choices[0])).fields] == ["booked_for"]
