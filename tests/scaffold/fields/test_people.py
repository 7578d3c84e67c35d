"""People in a request, from a model's typed parts or from words. Names and numbers are invented."""

import pytest

from tests.rig import call, ride, rows

INES = {"given_name": "Inés María", "family_name": "Soto Vega", "title": "Ms", "gender": "female", "born": "1984-02-09"}
INES |= {"phone": "212 555 0161", "email": "ines.d'soto@example.com"}
TOLD = "Ms Inés María Soto Vega, female, 9 February 1984, 212 555 0161, ines.d'soto@example.com"
REST = "female, born 9 February 1984, +1 212 555 0161, ines@example.com"


def flight(**fields):
    return call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart="June 19", **fields)


async def ticketed(rig, user):
    await user.say("yes")
    passenger = (await rig.bookings())[-1]["body"]["data"]["passengers"][0]
    return passenger["given_name"], passenger["family_name"]


async def test_typed_parts_reach_the_ticket_as_given_and_the_card_shows_the_name_apart(rig, ana):
    card = await ana.say(f"JFK to ORD on June 19 for {TOLD}", flight(traveller=[INES]))
    assert rows(card)["traveller"].source == "said"
    assert "family name: Soto Vega · given names: Inés María" in card.text and INES["email"] in card.text
    assert await ticketed(rig, ana) == ("Inés María", "Soto Vega")


async def test_the_parts_that_a_model_filled_in_are_named(ana):
    card = await ana.say("Inés María Soto Vega, 9/2/1984 or so, 2125550161", flight(traveller=INES))
    assert rows(card)["traveller"].mark == "(assumed: title, gender, date of birth and email address)"


@pytest.mark.parametrize(
    ("answer", "name"),
    [("1", ("Tess Ann", "Rowe")), ("Ann Rowe", ("Tess", "Ann Rowe")), ("Tess", ("Ann Rowe", "Tess"))],
)
async def test_a_name_in_doubt_is_asked_about_and_the_rest_is_kept(rig, ana, answer, name):
    asked = await ana.say("a flight", flight(traveller=f"Ms Tess Ann Rowe, {REST}"))
    assert "Which is the family name of Tess Ann Rowe?" in asked.text
    await ana.say(answer)
    assert await ticketed(rig, ana) == name


async def test_someone_with_one_name_can_say_so(rig, ana):
    asked = await ana.say("a flight", flight(traveller=f"Ms Sukarni, {REST}"))
    card = await ana.press(asked.choices[0])
    assert rows(card)["traveller"].text.startswith("Ms Sukarni, female")
    assert await ticketed(rig, ana) == ("Sukarni", "Sukarni")


async def test_a_ticket_asks_for_a_latin_spelling_and_a_ride_does_not(rig, ana):
    meera = INES | {"given_name": "मीरा", "family_name": "जोशी"}
    assert "मीरा जोशी" in (await ana.say("a ride", ride(dropoff="home", rider=meera))).text
    assert "How is मीरा जोशी spelt" in (await ana.say("a flight", flight(traveller=meera))).text
    await ana.say("Meera Joshi", call("find_flight", step=ana.step.id, traveller="Meera Joshi"))
    assert await ticketed(rig, ana) == ("Meera", "Joshi")


async def test_accents_that_a_ticket_cannot_carry_are_dropped_only_if_the_user_says_so(rig, ana):
    asked = await ana.say("a flight", flight(traveller=INES | {"given_name": "Thị Hằng", "family_name": "Phạm"}))
    await ana.press(asked.choices[0])
    assert await ticketed(rig, ana) == ("Thi Hang", "Pham")


async def test_a_wrong_part_is_asked_about_alone(ana):
    asked = await ana.say(TOLD, flight(traveller=INES | {"phone": "555 01"}))
    assert "555 01 isn't a whole phone number" in asked.text and "What's the phone number for Inés" in asked.text
    assert "born 9 Feb 1984, +12125550161" in (await ana.say("212-555-0161")).text


async def test_a_corrected_family_name_keeps_the_rest_and_another_person_keeps_none(ana):
    await ana.say(TOLD, flight(traveller=INES))
    card = await ana.say("it's Sotto", call("find_flight", step=ana.step.id, traveller={"family_name": "Sotto"}))
    assert "Ms Inés María Sotto, female, born 9 Feb 1984" in card.text
    other = {"given_name": "Raúl", "family_name": "Sotto"}
    assert "date of birth" in (await ana.say("no, Raúl", call("find_flight", step=ana.step.id, traveller=other))).text


async def test_someone_named_on_several_steps_is_described_once(rig, ana):
    her = {"given_name": "Inés María", "family_name": "Soto Vega"}
    stay = call(
        "find_stay",
        then="cheapest",
        plan="same",
        near="Chicago",
        check_in="June 19",
        check_out="1 night",
        lead_guest=her,
    )
    car = ride(
        plan="same", pickup="home", dropoff="@flight.origin", time="@flight.start-3h", rider="Inés María Soto Vega"
    )
    await ana.say("a trip for Inés María Soto Vega", [flight(traveller=her), stay, car])
    await ana.say(f"Ms, {REST}")
    for _ in range(3):
        assert "Inés María Soto Vega" in ana.heard[-1].text and ana.heard[-1].kind == "proposal"
        await ana.press(ana.heard[-1].actions[0])
    assert len(await rig.bookings()) == 3


async def test_a_person_in_a_request_is_remembered_without_being_described_again(ana):
    await ana.say(TOLD, flight(traveller=INES))
    card = await ana.say("remember her as my boss", call("remember", what="person", name="my boss"))
    assert "Boss: Ms Inés María Soto Vega, female, born 9 Feb 1984" in card.text
    await ana.say("yes")
    await ana.say("/new")
    await ana.say("/sample")
    rider = rows(await ana.say("a car for my boss", ride(dropoff="work", rider={"who": "my boss"})))["rider"]
    assert (rider.text, rider.source) == ("Inés María Soto Vega, +12125550161", "saved")


async def test_a_phone_number_is_read_in_the_users_country_before_anything_else_is_known(rig):
    ben = await rig.user("ben", sample=False)
    both = ride(pickup="JFK", dropoff="LGA", rider={"given_name": "Ben", "family_name": "Ode", "phone": "212-555-0188"})
    assert "+12125550188" in (await ben.say("a ride", both)).text


async def test_a_note_keeps_what_is_right_and_asks_about_the_rest(rig):
    ben = await rig.user("ben", sample=False)
    note = call(
        "note", details={"given_name": "Ben", "family_name": "Ode", "phone": "0123"}, location="350 Fifth Avenue"
    )
    asked = await ben.say("I'm Ben Ode, 0123, at 350 Fifth Avenue", note, "")
    session = rig.store.state("ben").chat.session
    assert (str(session.person), str(session.location)[:7]) == ("Ben Ode", "350 5th")
    assert (asked.kind, "0123 isn't a whole phone number" in asked.text) == ("question", True)


async def test_each_of_several_birth_dates_in_a_message_is_the_users_own(ana):
    raul = {"given_name": "Raúl", "family_name": "Soto", "title": "mr", "gender": "male", "born": "1982-11-30"}
    told = f"{TOLD}, and Mr Raúl Soto, male, 30 November 1982"
    card = rows(await ana.say(told, flight(adults=2, traveller=[INES, raul])))
    assert (card["traveller"].source, card["traveller_2"].source) == ("said", "said")


async def test_a_request_that_goes_back_to_the_user_is_no_longer_for_somebody_else(ana):
    await ana.say("a car for my wife", ride(dropoff="home", rider={"who": "my wife"}))
    await ana.say("no, for me", call("find_ride", step=ana.step.id, rider="me"))
    card = await ana.say("on 646 555 0111", call("find_ride", step=ana.step.id, rider={"phone": "646 555 0111"}))
    assert rows(card)["rider"].text == "Alex Sample, +16465550111"


async def test_the_split_of_the_users_own_name_is_asked_for_once(rig):
    ben = await rig.user("ben", sample=False)
    await ben.say("I'm Ben Ali Ode, 212 555 0188", call("note", details="Ben Ali Ode, 212 555 0188"), "")
    await ben.say("a car", ride(pickup="JFK", dropoff="LGA"))
    await ben.say("Ode")
    for rider in (None, "Ben Ali Ode"):
        card = await ben.say("another", ride(pickup="JFK", dropoff="EWR", rider=rider))
        assert rows(card)["rider"].text == "Ben Ali Ode, +12125550188"


@pytest.mark.parametrize("is_known_by_name", [True, False])
async def test_ones_own_details_add_up_over_several_messages(rig, is_known_by_name):
    ines = await rig.user("ines", sample=False)
    first, second, last = (
        {"who": "me"} | {part: INES[part] for part in parts}
        for parts in (("given_name", "family_name", "phone"), ("title", "born", "email"), ("gender",))
    )
    if is_known_by_name:
        await ines.say(TOLD, ride(pickup="JFK", dropoff="LGA", rider=first))
        await ines.say("no")
    await ines.say(TOLD, flight(traveller=[{"who": "me"} if is_known_by_name else first]))
    for parts in (second, last):
        card = await ines.say(TOLD, call("find_flight", step=ines.step.id, traveller=[parts]))
    assert card.confirm and INES["email"] in card.text


async def test_somebody_elses_details_do_not_become_ones_own(rig):
    ana = await rig.user(sample=False)
    await ana.say(TOLD, flight(traveller=[{part: INES[part] for part in INES.keys() - {"gender"}}]))
    asked = await ana.say(
        "for me, female", call("find_flight", step=ana.step.id, traveller=[{"who": "me", "gender": "female"}])
    )
    assert not asked.confirm and "Soto" not in asked.text


async def test_a_clause_before_a_name_is_no_part_of_it(rig, ana):
    await ana.say("a flight", flight(traveller=f"It is for my boss, Dr Tess Rowe, {REST}"))
    assert await ticketed(rig, ana) == ("Tess", "Rowe")


PIA = {"given_name": "Pia", "family_name": "Soto", "gender": "female", "born": "2019-03-04"}


def with_a_child(child):
    return flight(child_ages="7", traveller=[INES, child])


def dentist(patient, **fields):
    return call("find_appointment", specialty="dentist", when="next week", patient=patient, **fields)


async def test_a_childs_title_follows_their_gender_and_is_marked(ana):
    asked = await ana.say(f"{TOLD} and Pia", with_a_child({"given_name": "Pia"}))
    assert [it.name for it in asked.fields[0].inputs] == ["family_name", "gender", "born_on"]
    card = await ana.say("Soto, a girl, 4 March 2019", call("find_flight", step=ana.step.id, traveller=[{}, PIA]))
    row = rows(card)["traveller_2"]
    assert (row.text.startswith("Miss Pia Soto"), row.mark) == (True, "(assumed: title)")
    card = await ana.say("no, male", call("find_flight", step=ana.step.id, traveller=[{}, {"gender": "male"}]))
    assert rows(card)["traveller_2"].text.startswith("Mr Pia Soto")
    card = await ana.say("Ms", call("find_flight", step=ana.step.id, traveller=[{}, {"title": "ms"}]))
    assert (rows(card)["traveller_2"].text[:6], rows(card)["traveller_2"].mark) == ("Ms Pia", "")


async def test_an_adult_is_asked_for_their_title(ana):
    asked = await ana.say(TOLD, flight(traveller=[{part: INES[part] for part in INES.keys() - {"title"}}]))
    assert [it.name for it in asked.fields[0].inputs] == ["title"]


@pytest.mark.parametrize(
    ("patient", "mark"),
    [({"given_name": "Pia"}, ""), ("Pia", ""), (PIA, ""), (PIA | {"born": "2019-04-03"}, "(assumed: date of birth)")],
)
async def test_someone_described_earlier_is_known_by_first_name_and_stays_the_users_own(ana, patient, mark):
    await ana.say(f"{TOLD} and Pia Soto, female, 4 March 2019", with_a_child(PIA))
    await ana.say("yes")
    for _ in range(12):
        await ana.say("tell me more", "There is no more.")
    await ana.say("a dentist for Pia", dentist(patient))
    row = rows(await ana.say("1"))["patient"]
    assert (row.text.startswith("Pia Soto, born"), row.mark) == (True, mark)


async def test_a_first_name_that_two_people_have_is_asked_about(ana):
    other = PIA | {"family_name": "Vega"}
    await ana.say("a flight", flight(child_ages="7, 7", traveller=[INES, PIA, other]))
    await ana.say("a dentist for Pia", dentist({"given_name": "Pia"}))
    assert "last name" in (await ana.say("1")).text


async def test_a_visit_for_somebody_else_is_known_by_their_name(ana):
    listed = await ana.say("a dentist for Pia and Teo", [dentist(PIA), dentist({"given_name": "Teo"}, plan="same")])
    assert "Dentist appointment for Pia" in listed.title and "ppointment for Teo" in listed.text
    await ana.say("1")
    assert ana.step.label.startswith("dentist appointment for Pia at ")


async def test_the_agenda_says_whose_visit_each_is(ana):
    for patient in (PIA, "me"):
        await ana.say("a dentist", dentist(patient))
        await ana.say("1")
        assert (await ana.say("yes")).kind == "receipt"
    titles = [item.title for item in (await ana.say("/agenda")).agenda]
    assert [title.partition(", for ")[2] for title in titles] == ["Pia", ""]


@pytest.mark.parametrize("patient", [None, "me", "Alex Sample"])
async def test_ones_own_visit_names_nobody(ana, patient):
    assert " for " not in (await ana.say("a dentist", dentist(patient))).title
    await ana.say("1")
    assert " for " not in ana.step.label
