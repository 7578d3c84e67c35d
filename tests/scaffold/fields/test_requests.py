"""From a sentence to a card: what is asked, what is assumed, and what is shown."""

from datetime import datetime, timedelta

import pytest

from sayso.scaffold.monitor import checks
from sayso.store import UserStore
from tests.rig import NEW_YORK, Rig, call, ride, rows


def pickup_instant(booking):
    return datetime.fromtimestamp(booking["body"]["scheduling"]["pickup_time"] / 1000, NEW_YORK).isoformat()


async def test_a_ride_goes_from_one_sentence_to_drop_off(rig):
    ana = await rig.user()
    card = await ana.say("Get me home", ride(dropoff="home"))

    shown = rows(card)
    assert (shown["pickup"].text, shown["pickup"].source) == ("200 West 45th Street, New York", "assumed")
    assert (shown["dropoff"].text, shown["dropoff"].source) == ("12 Elm Street, New York", "said")
    assert (shown["product"].text, shown["product"].source) == ("UberX", "default")
    assert (shown["payment"].text, shown["payment"].source) == ("Personal account", "default")
    for words in ("SANDBOX", "at most", "Cancellation: Free until", "Expires: Wed 10 Jun, 3:02 pm EDT", "(default)"):
        assert words in card.text
    assert await rig.writes() == []

    receipt = await ana.say("yes")
    [booking] = await rig.bookings()
    assert receipt.kind == "receipt"
    assert booking["id"] in receipt.text
    assert booking["amount"] == str(card.card.price.amount)
    assert booking["body"]["dropoff"]["address"] == shown["dropoff"].text
    assert len(rig.model.prompts) == 1  # one call to the card, and none from the yes to the receipt

    await rig.wait(minutes=3)
    notices = [message.text for message in await ana.listen()]
    assert len(notices) == 4
    assert "Plate: DEMO001" in notices[0]
    assert f"Charged: {card.card.price}" in notices[-1]
    assert ana.plans[0].state == "completed"
    assert rig.store.due_checks.tallies() == []


async def test_only_what_is_lacking_is_asked_for_and_plain_answers_cost_no_model_call(rig):
    ana = await rig.user(sample=False)
    asked = await ana.say("Get me home", ride(dropoff="home"))
    assert [(field.name, field.type) for field in asked.fields] == [
        ("pickup", "place"),
        ("dropoff", "place"),
        ("rider", "person"),
    ]
    await ana.say("5 Broadway")
    asked = await ana.say("12 Elm Street")
    assert [field.name for field in asked.fields] == ["rider"]
    card = await ana.say("Ana Silva (212) 555-0123")
    assert rows(card)["rider"].text == "Ana Silva, +12125550123"
    assert len(rig.model.prompts) == 1

    await ana.say("no")
    again = await ana.say("Get me home after all", ride(dropoff="home"))
    assert again.kind == "proposal"


@pytest.mark.parametrize("ending", ["/new", "idle"])
async def test_context_ends_with_the_session(rig, ending):
    ana = await rig.user()
    await (ana.say("/new") if ending == "/new" else rig.wait(minutes=31))
    asked = await ana.say("Get me home", ride(dropoff="home"))
    assert [field.name for field in asked.fields] == ["pickup", "dropoff", "rider"]
    assert "Elm" not in rig.model.prompts[-1].snapshot.model_dump_json()


async def test_asking_a_price_leaves_nothing_for_a_yes_to_land_on(rig):
    ana = await rig.user()
    answer = await ana.say("How much is a cab to Newark right now?", ride("quote", dropoff="Newark", time="right now"))
    assert "UberX: $" in answer.text
    assert "hold for 2 min" in answer.text
    assert not answer.actions

    await ana.say("ok thanks", "You're welcome.")
    assert "Nothing is waiting" in (await ana.say("yes")).text
    assert await rig.writes() == []
    assert rig.store.state("ana").plans == {}
    assert "pl_" not in (await ana.say("/plans")).text


async def test_a_quote_can_become_a_card_without_retyping(rig):
    ana = await rig.user()
    await ana.say("What's an XL to JFK?", ride("quote", dropoff="JFK", product="xl"))
    card = await ana.say("book it", ride(from_quote=True))
    assert (rows(card)["product"].text, "JFK" in rows(card)["dropoff"].text) == ("UberXL", True)
    assert await rig.writes() == []


async def test_asking_a_price_does_not_disturb_an_open_card(rig):
    ana = await rig.user()
    card = await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("and to work?", ride("quote", step=card.step, dropoff="work"))
    await ana.press(card.actions[0])
    assert [booking["body"]["dropoff"]["address"] for booking in await rig.bookings()] == ["12 Elm Street, New York"]


async def test_which_airport_and_whether_to_leave_or_arrive_are_asked_in_one_message(rig):
    rig.set_time(2026, 6, 10, 23, 0)
    ana = await rig.user()
    asked = await ana.say("Book me to the airport for 7am", ride(dropoff="the airport", time="7am"))
    assert len(ana.heard) == 1
    assert all(code in asked.text for code in ("JFK", "LGA", "EWR"))
    assert "5. Arrival time" in asked.text

    card = await ana.say("JFK, be there by 7", ride(step=asked.step, dropoff="JFK", time="by 7", time_means="arrival"))
    assert rows(card)["arrive_by"].value == "2026-06-11T07:00:00-04:00"
    assert "2026-06-11T05:50" < rows(card)["time"].value <= "2026-06-11T06:10"
    assert "min journey, 10 min to spare" in card.text

    await ana.say("yes")
    [booking] = await rig.bookings()
    assert pickup_instant(booking) == rows(card)["time"].value
    await rig.wait(hours=7.5)
    await rig.wait(minutes=10)
    assert ana.plans[0].state == "completed"


@pytest.mark.parametrize("answer", ["3 4", "3, 4", "JFK and pickup"])
async def test_two_numbered_questions_can_be_answered_at_once(rig, answer):
    ana = await rig.user()
    await ana.say("airport for 7am", ride(dropoff="the airport", time="7am"))
    card = await ana.say(answer)
    assert ("JFK" in rows(card)["dropoff"].text, rows(card)["time"].value) == (True, "2026-06-11T07:00:00-04:00")


async def test_an_arrival_that_cannot_be_made_is_said_so(rig):
    ana = await rig.user()
    asked = await ana.say("JFK by 3:20", ride(dropoff="JFK", time="3:20pm", time_means="arrival"))
    assert "can't be there by" in asked.text
    assert rows(await ana.say("now"))["time"].text == "Now"


@pytest.mark.parametrize(
    ("choice", "instant"), [("1", "2026-11-01T01:30:00-04:00"), ("2", "2026-11-01T01:30:00-05:00")]
)
async def test_a_time_that_happens_twice_is_asked_about(rig, choice, instant):
    rig.set_time(2026, 10, 31, 20, 0)
    ana = await rig.user()
    asked = await ana.say(
        "Pick me up at 1:30 tonight", ride(dropoff="home", time="1:30 tonight", time_means="departure")
    )
    assert [action.label for action in asked.actions] == ["Sun 1 Nov, 1:30 am EDT", "Sun 1 Nov, 1:30 am EST"]
    await ana.say(choice)
    await ana.say("yes")
    assert [pickup_instant(booking) for booking in await rig.bookings()] == [instant]


async def test_a_time_that_the_clocks_skip_is_refused_with_real_ones_offered(rig):
    rig.set_time(2026, 3, 7, 15, 0)
    ana = await rig.user()
    asked = await ana.say(
        "Car at 2:30am tomorrow", ride(dropoff="home", time="2:30am tomorrow", time_means="departure")
    )
    assert "does not exist" in asked.text
    await ana.press(asked.actions[-1])
    await ana.say("yes")
    assert [pickup_instant(booking) for booking in await rig.bookings()] == ["2026-03-08T03:30:00-04:00"]


async def test_the_hour_is_that_of_the_pickup_and_not_of_the_user(rig):
    ana = await rig.user()
    trip = ride(pickup="LAX", dropoff="10 Main Street, Los Angeles", time="tomorrow 9am", time_means="departure")
    assert rows(await ana.say("from LAX tomorrow at 9", trip))["time"].value == "2026-06-11T09:00:00-07:00"


async def test_a_day_without_an_hour_is_asked_about_and_the_answer_keeps_the_day(rig):
    ana = await rig.user()
    await ana.say("to work on Friday morning", ride(dropoff="work", time="Friday morning", time_means="departure"))
    assert rows(await ana.say("8"))["time"].value == "2026-06-12T08:00:00-04:00"


async def test_a_relative_time_does_not_slide_while_other_questions_are_answered(rig):
    ana = await rig.user()
    await ana.say("to the airport in 30 minutes", ride(dropoff="the airport", time="in 30 minutes"))
    await rig.wait(minutes=10)
    assert rows(await ana.say("JFK"))["time"].value == "2026-06-10T15:30:00-04:00"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dropoff": "Narnia"}, 'couldn\'t find "Narnia"'),
        ({"dropoff": "Newark"}, "Where exactly in Newark?"),
        ({"dropoff": "my mum's"}, "What's the address of"),
        ({"dropoff": "here"}, "would start and end at"),
        ({"dropoff": "home", "time": "today at 9am"}, "past"),
        ({"dropoff": "home", "time": "31 February"}, "February"),
        ({"dropoff": "home", "passengers": 0}, "How many people"),
        ({"dropoff": "home", "passengers": 9}, "from 1 to 8"),
        ({"dropoff": "home", "payment": "Amex"}, 'don\'t know "Amex"'),
        ({"dropoff": "home", "rider": "Bo Li, 55501"}, "isn't a whole phone number"),
        ({"dropoff": "home", "rider": "Bo"}, "last name and phone number for Bo"),
    ],
)
async def test_a_value_that_cannot_stand_gets_a_question_naming_the_cause(rig, fields, cause):
    ana = await rig.user()
    asked = await ana.say("a ride", ride(**fields))
    assert asked.kind == "question"
    assert cause in asked.text
    assert ana.step.state == "draft"


async def test_a_place_found_in_several_towns_is_asked_about(rig):
    ana = await rig.user()
    asked = await ana.say("to Union Station", ride(dropoff="Union Station"))
    assert len(asked.actions) > 1


async def test_picking_from_a_list_shows_a_card_and_books_nothing(rig):
    ana = await rig.user()
    options = await ana.say("what can get me home?", ride("list", dropoff="home"))
    card = await ana.say("the second one")
    assert (rows(card)["product"].text, rows(card)["product"].source) == (options.actions[1].label, "said")
    assert await rig.writes() == []
    await ana.say("yes")
    assert len(await rig.bookings()) == len(rig.model.prompts) == 1


async def test_a_model_can_look_at_the_options_and_propose_one(rig):
    ana = await rig.user()
    step = (await ana.say("what can get me home?", ride("list", dropoff="home"))).step
    card = await ana.say(
        "the dearest", ride("inspect", step=step), call("propose", step=step, operation="book", option=4)
    )
    assert [option["title"] for option in rig.model.prompts[-1].rounds[0].results[0]["options"]][3] == "Black"
    assert (len(ana.heard), rows(card)["product"].text) == (1, "Black")


@pytest.mark.parametrize(("need", "product"), [({"passengers": 5}, "UberXL"), ({"access": "wheelchair"}, "WAV")])
async def test_a_hard_need_decides_the_car(rig, need, product):
    ana = await rig.user()
    assert rows(await ana.say("home", ride(dropoff="home", **need)))["product"].text == product


async def test_a_need_that_no_car_meets_is_said_so_and_the_request_kept(rig):
    ana = await rig.user()
    setback = await ana.say("home, seven of us", ride(dropoff="home", passengers=7))
    assert "no car for 7" in setback.text
    assert (await ana.say("four then", ride(step=setback.step, passengers=4))).kind == "proposal"


async def test_asking_for_the_same_thing_twice_leaves_one_card(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("Get me home", ride(dropoff="home"))
    assert len(ana.plans) == 1


async def test_what_the_user_says_of_themselves_is_kept_for_the_session(rig):
    ana = await rig.user(sample=False)
    noted = call(
        "note",
        details="Ana Silva +1 212 555 0123",
        location="Penn Station",
        places=[{"name": "my office", "address": "1 Wall Street"}],
    )
    assert "you are at" in (await ana.say("I'm Ana, at Penn Station; I work at 1 Wall Street", noted, "")).text
    card = await ana.say("to work", ride(dropoff="work"))
    assert rows(card)["dropoff"].text.startswith("1 Wall Street")


async def test_after_a_drop_off_the_user_is_assumed_to_be_there(rig):
    ana = await rig.user()
    await ana.say("to work", ride(dropoff="work"))
    await ana.say("yes")
    await rig.wait(minutes=3)
    pickup = rows(await ana.say("home", ride(dropoff="home")))["pickup"]
    assert (pickup.text, pickup.source) == ("350 Fifth Avenue, New York", "assumed")


async def test_a_request_never_confirmed_ends_cancelled_after_a_day(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await rig.wait(hours=23)
    assert ana.plans[0].state == "proposed"
    await rig.wait(hours=2)
    assert (ana.plans[0].state, ana.step.reason) == ("cancelled", "it was never confirmed")


async def test_a_request_taken_up_again_just_as_it_would_lapse_goes_on(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    rig.now += timedelta(hours=25)
    store = UserStore(rig.app.store, "ana")

    async def overtaken_by_a_turn(about):
        state = await UserStore.state(store, about)
        await ana.say("again", call("propose", step=ana.step.id, operation="book"))
        return state

    store.state = overtaken_by_a_turn
    await checks.check_step(rig.app.deps, store, ana.step.id)
    assert ((await ana.say("yes")).kind, len(await rig.bookings())) == ("receipt", 1)


async def test_book_it_after_a_price_means_that_price_and_not_an_older_card(rig):
    ana = await rig.user()
    await ana.say("Get me home", ride(dropoff="home"))
    await ana.say("how much to JFK?", ride("quote", dropoff="JFK"))
    assert "JFK" in rows(await ana.say("book it", ride(from_quote=True)))["dropoff"].text


async def test_an_answer_to_several_questions_is_not_taken_for_one_address(rig):
    ana = await rig.user(sample=False)
    step = (await ana.say("to JFK", ride(dropoff="JFK"))).step
    answer = ride(step=step, pickup="5 Broadway", rider="Ana Silva, 212 555 0123")
    assert (await ana.say("5 Broadway, Ana Silva, 212 555 0123", answer)).kind == "proposal"


async def test_someone_elses_ride_does_not_move_the_user(rig):
    ana = await rig.user()
    await ana.say("a car for my mum", ride(dropoff="work", rider="Eva Silva +12125550177"))
    await ana.say("yes")
    await rig.wait(minutes=3)
    assert rows(await ana.say("home", ride(dropoff="home")))["pickup"].text.startswith("200 West 45th")


async def test_a_number_given_for_one_ride_does_not_replace_the_users_own(rig):
    ana = await rig.user()
    await ana.say("to work, but ring my wife", ride(dropoff="work", rider="212 555 0111"))
    assert rows(await ana.say("home", ride(dropoff="home")))["rider"].text.endswith("+12125550123")


async def test_help_credits_the_source_of_real_addresses(tmp_path):
    async with Rig(tmp_path, geocoder_url="http://sandbox.invalid/photon") as rig:
        assert "© OpenStreetMap contributors" in (await (await rig.user(sample=False)).say("/help")).text
