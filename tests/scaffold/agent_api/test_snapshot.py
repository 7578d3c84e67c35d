"""A model is shown what it needs to answer the user's next question."""

from sayso.scaffold.inbound import inbox
from tests.rig import call, ride
from tests.scaffold.planning.trips import CAR, FLIGHT

HOME = ride(dropoff="home")
CAP = call("rule", kind="cap", value="$50", per="day")


async def seen_by_the_model(rig, user):
    await user.say("what now?", "Nothing.")
    return rig.model.prompts[-1].snapshot


async def test_it_knows_why_a_card_came_back(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await rig.arm("declined-payment")
    await ana.say("yes")
    assert "was declined" in (await seen_by_the_model(rig, ana)).recent[-1].text


async def test_it_knows_what_a_rule_card_says_and_what_came_of_it(rig):
    ana = await rig.user()
    card = await ana.say("a cap", CAP)
    [plan] = (await seen_by_the_model(rig, ana)).plans
    assert list(plan.steps[0].card.offer.terms.values()) == ["Spend at most $50.00 a day on everything"]
    await ana.press(card.actions[0])
    assert "Saved: Spend at most $50.00" in (await seen_by_the_model(rig, ana)).recent[-1].text


async def test_it_knows_the_booking_that_has_just_ended_but_not_in_a_later_session(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await ana.say("yes")
    await rig.wait(minutes=2.5)
    ended = (await seen_by_the_model(rig, ana)).last_ended
    assert (ended.state, ended.charges) == ("completed", ("$22.63",))
    assert ended.fields["pickup"].startswith("200 West 45th")

    await ana.say("/new")
    assert "Elm" not in (await seen_by_the_model(rig, ana)).model_dump_json()


async def test_it_knows_which_booking_a_new_step_is_to_replace(rig):
    ana = await rig.user()
    card = await ana.say("home at 7", ride(dropoff="home", time="7pm", time_means="departure"))
    await ana.say("yes")
    await ana.say("make it 8", ride(step=card.step, time="8pm"))
    [plan] = (await seen_by_the_model(rig, ana)).plans
    assert [step.replaces for step in plan.steps] == [None, card.step]


async def test_it_can_look_up_what_has_been_spent(rig):
    ana = await rig.user()
    await ana.say("home", HOME)
    await ana.say("yes")
    rig.set_time(2026, 6, 11, 0, 1)
    await ana.say("what have I spent?", call("look", what="spending"), "Nothing today.")
    spent = ["ride (sandbox): 22.63 USD"]
    assert rig.model.prompts[-1].rounds[0].results == ({"today": [], "this week": spent, "this month": spent},)


async def test_it_can_look_at_the_other_options_without_withdrawing_the_card(rig):
    ana = await rig.user()
    card = await ana.say(
        "a hotel", call("find_stay", then="cheapest", near="Boston", check_in="Friday", check_out="Sunday")
    )
    await ana.say("does any rate have breakfast?", call("find_stay", then="inspect", step=card.step), "Some do.")
    assert "breakfast" in str(rig.model.prompts[-1].rounds[0].results[0]["options"][8:])
    await ana.press(card.actions[0])
    assert len(await rig.bookings()) == 1


async def test_it_knows_what_a_step_follows(rig):
    ana = await rig.user()
    await ana.say("Chicago", [FLIGHT, CAR])
    await ana.say("1")
    await ana.say("yes")
    [plan] = (await seen_by_the_model(rig, ana)).plans
    assert plan.steps[1].follows["time"].startswith("2 h before the start of your flight to Chicago")


async def test_it_is_not_shown_the_old_terms_of_a_booking_that_the_provider_has_moved(rig):
    ana = await rig.user()
    await ana.say("Chicago", FLIGHT)
    await ana.say("1")
    was = next(row.text for row in (await ana.say("yes")).rows if row.label == "Outbound")
    await rig.arm("schedule-change")
    await ana.say("any news?", call("query", step=ana.step.id))
    booking = (await seen_by_the_model(rig, ana)).plans[0].steps[0].booking
    assert was not in (*booking.offer.terms.values(), booking.details["Outbound"])
    assert "JFK" not in booking.offer.summary


async def test_a_line_that_is_cut_short_is_marked(rig):
    ana = await rig.user()
    await ana.say("a long story " * 100, "I see.")
    told, answered = (await seen_by_the_model(rig, ana)).recent[-2:]
    assert (told.text[-1], "…" in answered.text) == ("…", False)


async def test_a_model_is_told_what_each_way_to_pay_is_for(rig, ana):
    await ana.say("hello", "Hello.")
    ways = rig.model.prompts[-1].snapshot.user.pays_with
    assert "Work account" in ways["ride"] and "Work account" not in ways["flight"] and "table" not in ways


async def test_a_model_is_told_of_a_message_that_could_not_be_read(rig, ana):
    await ana.connection.receive(inbox.unreadable("a voice note"))
    await ana.handled()
    sent, _ = (await seen_by_the_model(rig, ana)).recent[-2:]
    assert (sent.by, sent.text) == ("user", "[sent a voice note]")
