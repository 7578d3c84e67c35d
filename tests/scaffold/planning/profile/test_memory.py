"""Memory is opt-in, and what is forgotten reaches no later prompt or proposal."""

import pytest

from tests.rig import call, ride, rows


async def remember(user, what, **details):
    card = await user.say("remember that", call("remember", what=what, **details))
    await user.say("yes")
    assert user.heard[0].text.startswith("Remembered")
    return card


def shown_since(rig, count):
    return "".join(prompt.snapshot.model_dump_json() + str(prompt.rounds) for prompt in rig.model.prompts[count:])


async def test_a_place_is_known_later_only_if_the_user_asks_and_no_longer_once_forgotten(rig):
    ana = await rig.user(sample=False)
    trip = ride(pickup="Penn Station", dropoff="home: 12 Elm Street", rider="Ana Silva +12125550123")
    await ana.say("take me home, 12 Elm Street", trip)
    assert 'Say "remember that"' in (await ana.say("yes")).text
    await rig.wait(hours=1)
    await rig.restart()
    asked = await ana.say("take me home", ride(pickup="Penn Station", dropoff="home"))
    assert 'address of "home"' in asked.text

    await ana.say("12 Elm Street")
    await remember(ana, "place", name="home")
    await ana.say("/new")
    await rig.restart()
    card = await ana.say("home", ride(pickup="Penn Station", dropoff="home", rider="Ana Silva +12125550123"))
    assert (rows(card)["dropoff"].text[:13], rows(card)["dropoff"].source) == ("12 Elm Street", "saved")
    assert "remember that" not in (await ana.say("yes")).text  # it is offered once
    assert "Home: 12 Elm Street" in (await ana.say("what do you know about me?", call("look", what="memory"))).text

    await ana.say("forget my home", call("forget", ids=["place:home"]))
    assert "audit log still holds past bookings" in (await ana.say("yes")).text
    asked_so_far = len(rig.model.prompts)
    await rig.wait(40)  # the ride home is still under way, and its notices name the address
    await ana.say("/plans")
    await ana.say("where's my car?", call("query", step=card.step, operation="cancel"), "Close.")
    await rig.wait(minutes=3)
    await rig.restart()
    asked = await ana.say("take me home", ride(dropoff="home"))
    assert [field.name for field in asked.fields][:2] == ["pickup", "dropoff"]
    assert shown_since(rig, asked_so_far)
    assert "Elm" not in shown_since(rig, asked_so_far) + asked.text


async def test_what_was_forgotten_can_be_given_again(rig, ana):
    await remember(ana, "place", name="home")
    await ana.say("forget it", call("forget", ids=["place:home"]))
    await ana.say("yes")
    await ana.say("JFK to 12 Elm Street", ride(pickup="JFK", dropoff="12 Elm Street"))
    await ana.say("hmm", "Yes?")
    assert "12 Elm Street" in rig.model.prompts[-1].snapshot.plans[0].steps[0].fields["dropoff"]


async def test_forgetting_withdraws_a_card_that_holds_the_value(rig, ana):
    await remember(ana, "session")
    card = await ana.say("home", ride(dropoff="home"))
    await ana.say("forget my details", call("forget", ids=["details"]))
    await ana.say("yes")
    await ana.press(card.actions[0])
    asked_so_far = len(rig.model.prompts)
    await ana.say("hello", "Hello.")
    assert await rig.writes() == []
    assert shown_since(rig, asked_so_far)
    assert not any(detail in shown_since(rig, asked_so_far) for detail in ("Alex", "5550123", "1990"))


async def test_with_memory_a_ride_home_is_one_message_and_one_tap(rig, ana):
    await remember(ana, "session")
    await remember(ana, "payment", value="work")
    await remember(ana, "field", name="ride.access", value="wheelchair")
    await ana.say("/new")
    card = await ana.say("Get me home from work", ride(pickup="work", dropoff="home"))
    assert {rows(card)[name].source for name in ("pickup", "dropoff", "rider", "payment", "access")} == {"saved"}
    assert (rows(card)["product"].text, rows(card)["payment"].text) == ("WAV", "Work account")
    await ana.press(card.actions[0])
    assert len(await rig.bookings()) == 1


async def test_not_knowing_where_the_user_is_it_offers_their_saved_places(rig, ana):
    await remember(ana, "session")
    await ana.say("/new")
    asked = await ana.say("Get me home", ride(dropoff="home"))
    assert "350 Fifth Avenue, New York" in [action.label for action in asked.actions]


async def test_someone_that_one_books_for_is_known_by_name_and_is_not_taken_for_the_user(rig):
    ana = await rig.user(sample=False)
    await remember(ana, "person", name="my mum", value="Eva Silva, +1 212 555 0177")
    for words in ("my mum", "Eva"):
        card = await ana.say("a car for her", ride(pickup="JFK", dropoff="LGA", rider=words))
        assert rows(card)["rider"].text == "Eva Silva, +12125550177"
    assert (await ana.say("one for me", ride(pickup="JFK", dropoff="EWR"))).kind == "question"


async def test_a_memory_is_edited_by_a_card_that_shows_what_it_replaces(rig, ana):
    await remember(ana, "details")
    card = await remember(ana, "details", value="+1 212 555 0199")
    assert "+12125550123" in rows(card)["Replaces"].text
    assert "Alex Sample, +12125550199" in rows(await ana.say("home", ride(dropoff="home")))["rider"].text


async def test_a_saved_time_zone_decides_the_users_day(rig):
    ana = await rig.user(sample=False)
    await remember(ana, "zone", value="Tokyo")
    await ana.say("hello", "Hello.")
    assert rig.model.prompts[-1].snapshot.now.isoformat() == "2026-06-11T04:00:00+09:00"


@pytest.mark.parametrize(
    ("details", "cause"),
    [
        ({"what": "session"}, "nothing new"),
        ({"what": "place", "name": "home"}, 'address of "home"'),
        ({"what": "place", "name": "home", "value": "Narnia"}, "couldn't find"),
        ({"what": "payment", "value": "Amex"}, "Personal account"),
        ({"what": "zone", "value": "Mars"}, "don't know the time zone"),
        ({"what": "field", "name": "ride.passengers", "value": "2"}, "can't be remembered"),
    ],
)
async def test_what_cannot_be_remembered_is_refused_with_the_cause(rig, details, cause):
    ana = await rig.user(sample=False)
    await ana.say("remember", call("remember", **details), "Sorry.")
    assert cause in rig.model.prompts[-1].rounds[0].results[0]["error"]


async def book_and_forget(user, *ids):
    await remember(user, "session")
    card = await user.say("at 7", ride(dropoff="home", time="7pm", time_means="departure"))
    step = (await user.press(card.actions[0])).step
    await user.say("forget that", call("forget", ids=list(ids)))
    await user.say("yes")
    return step


async def test_a_word_that_happens_to_be_a_forgotten_name_does_not_bring_it_back(rig, ana):
    await book_and_forget(ana, "details")
    await ana.say("show me a sample of what you can do", "Rides.")
    assert "Sample" not in rig.model.prompts[-1].snapshot.model_dump_json()


async def test_replacing_a_booking_asks_again_for_what_has_been_forgotten_since(rig, ana):
    step = await book_and_forget(ana, "place:home", "details")
    asked = await ana.say("make it 9", call("find_ride", step=step, time="9pm"))
    assert (asked.kind, "5550123" in asked.text) == ("question", False)
