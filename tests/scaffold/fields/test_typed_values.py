"""A model gives typed values. The scaffold checks them, and marks what the user did not give."""

import json

import pytest

from tests.rig import call, ride, rows


def at(value, words):
    return {"value": value, "words": words}


def table(time, **fields):
    return call("find_table", then="propose", restaurant="Trattoria Finta", party=2, time=time, **fields)


def fares(depart):
    return call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart=depart)


def leaving(time):
    return ride(dropoff="work", time=time, time_means="departure")


@pytest.mark.parametrize(
    ("text", "typed", "shown", "mark"),
    [
        ("a car on Friday at noon", at("2026-06-12T12:00", "Friday at noon"), "Fri 12 Jun, 12:00 pm", ""),
        (
            "un coche el viernes a las doce",
            at("2026-06-12T12:00", "el viernes a las doce"),
            "Fri 12 Jun, 12:00 pm",
            '(assumed from "el viernes a las doce")',
        ),
        (
            "a car on Friday morning",
            at("2026-06-12T09:00", "Friday morning"),
            "Fri 12 Jun, 9:00 am",
            '(assumed from "Friday morning")',
        ),
        ("the day I fly, at 8pm", at("2026-06-12T20:00", "at 8pm"), "Fri 12 Jun, 8:00 pm", '(assumed from "at 8pm")'),
        ("a car at some point", at("2026-06-12T12:00", "Friday at noon"), "Fri 12 Jun, 12:00 pm", "(assumed)"),
        ("a car in 40 minutes", at("2026-06-10T15:41", "in 40 minutes"), "Wed 10 Jun, 3:40 pm", ""),
        ("a car on Friday", "2026-06-12T12:00", "Fri 12 Jun, 12:00 pm", "(assumed)"),
        ("a car tomorrow at 7pm for 8", "tomorrow at 8pm", "Thu 11 Jun, 8:00 pm", "(assumed)"),
    ],
)
async def test_a_time_is_the_users_own_only_if_we_read_their_words_the_same_way(ana, text, typed, shown, mark):
    row = rows(await ana.say(text, leaving(typed)))["time"]
    assert (row.text[: len(shown)], row.mark) == (shown, mark)


@pytest.mark.parametrize(
    ("typed", "choices"),
    [
        (at("2026-06-13T12:00", "Friday at noon"), ["Sat 13 Jun, 12:00 pm EDT", "Fri 12 Jun, 12:00 pm EDT"]),
        (at("2026-06-12T19:00", "Friday at 7"), ["Fri 12 Jun, 7:00 pm EDT", "Fri 12 Jun, 7:00 am EDT"]),
    ],
)
async def test_a_time_that_we_read_otherwise_or_in_two_ways_is_asked_about(ana, typed, choices):
    asked = await ana.say(f"a car on {typed['words']}", leaving(typed))
    assert [choice.label for choice in asked.choices] == choices
    row = rows(await ana.say("2"))["time"]
    assert (row.text, row.source) == (choices[1], "said")


async def test_a_day_that_we_read_otherwise_is_asked_about(ana):
    asked = await ana.say("fly on June 19", fares(at("2026-06-20", "June 19")))
    assert [choice.label for choice in asked.choices] == ["Sat 20 Jun 2026", "Fri 19 Jun 2026"]


async def test_the_users_narrower_words_come_before_a_models_whole_day(ana):
    card = await ana.say("fly on June 19 in the evening", fares(at("2026-06-19", "June 19 in the evening")))
    assert "Fri 19 Jun, 5:00 pm" in rows(card)["depart"].text


@pytest.mark.parametrize(("value", "cause"), [("2026-06-09T12:00", "in the past"), ("2027-03-14T02:30", "clocks")])
async def test_a_typed_time_that_cannot_be_is_asked_about(ana, value, cause):
    asked = await ana.say("ese día", leaving(at(value, "ese día")))
    assert (asked.kind, cause in asked.text) == ("question", True)


async def test_whatever_the_user_did_not_write_is_marked_as_assumed(ana):
    card = await ana.say("Get me a ride", ride(dropoff="77 Mercer Street", passengers=3, product="xl"))
    assert {name: row.source for name, row in rows(card).items() if name in ("dropoff", "passengers", "product")} == {
        "dropoff": "assumed",
        "passengers": "assumed",
        "product": "assumed",
    }
    card = await ana.say(
        "A van for three to 77 mercer street", ride(dropoff="77 Mercer Street", passengers=3, product="xl")
    )
    assert {rows(card)[name].source for name in ("dropoff", "passengers", "product")} == {"said"}


async def test_an_address_that_a_model_made_up_stays_marked_when_it_is_used_by_name(ana):
    await ana.say("I have a studio", call("note", places=[{"name": "studio", "address": "77 Mercer Street"}]), "")
    assert rows(await ana.say("take me to the studio", ride(dropoff="studio")))["dropoff"].source == "assumed"


async def test_arguments_as_careless_servers_send_them_are_understood(ana):
    time = json.dumps(at("2026-06-12T19:30", "Friday at 7:30pm"))
    card = await ana.say("Friday at 7:30pm", table(time, guest="null", cuisine="None", step="undefined"))
    assert "Fri 12 Jun, 7:30 pm" in card.text and rows(card)["guest"].source == "default"


async def test_a_field_can_be_cleared_by_name(ana):
    await ana.say("a van home", ride(dropoff="home", product="xl", passengers=5))
    card = await ana.say("just me after all", call("find_ride", step=ana.step.id, clear=["product", "passengers"]))
    assert (rows(card)["product"].text, rows(card)["passengers"].text) == ("UberX", "1")


@pytest.mark.parametrize(
    ("amount", "currency", "shown"), [(7.5, "kwd", "7.500 KWD"), (1200, "EUR", "€1,200.00"), (1.2, "USD", "$1.20")]
)
async def test_a_typed_sum_is_the_cap(ana, amount, currency, shown):
    rule = call("rule", kind="cap", per="day", value={"amount": amount, "currency": currency})
    assert f"Spend at most {shown} a day" in (await ana.say("a cap", rule)).text


async def test_no_schema_has_what_a_model_server_refuses_or_ignores(rig):
    text = json.dumps([tool.parameters for tool in rig.app.agent.toolbox.tools])
    assert '""' not in text and "$ref" not in text and '"family_name"' in text


def flight_to(destination):
    return call("find_flight", then="quote", origin="JFK", destination=destination, depart="June 19")


@pytest.mark.parametrize(
    ("words", "code", "shown", "mark"),
    [
        ("Lisbon", "LIS", "Portugal", ""),
        ("la isla de los dioses", "DPS", "Indonesia", '(assumed from "la isla de los dioses")'),
    ],
)
async def test_a_models_airport_is_shown_with_its_country(ana, words, code, shown, mark):
    row = rows(await ana.say(f"fly to {words}", flight_to({"code": code, "words": words})))["destination"]
    assert (shown in row.text, row.mark) == (True, mark)


@pytest.mark.parametrize(
    ("words", "code", "right"),
    [("Naples, Italy", "APF", "NAP"), ("Sydney", "YQY", "SYD"), ("the Hamptons", "HTO", "WST")],
)
async def test_a_models_airport_that_is_elsewhere_or_has_no_flights_is_asked_about(ana, words, code, right):
    asked = await ana.say(f"fly to {words}", flight_to({"code": code, "words": words}))
    assert asked.kind == "question" and f"({right})" in asked.text


UNSAID = {
    "ride": {
        "pickup": "work",
        "dropoff": "JFK",
        "time": "2026-06-12T12:00",
        "time_means": "departure",
        "passengers": 2,
    },
    "flight": {"origin": "JFK", "destination": "ORD", "depart": "2026-06-19", "cabin": "business", "adults": 1},
    "stay": {"near": "Boston", "check_in": "2026-06-19", "check_out": "2026-06-21", "guests": 2, "meals": "breakfast"},
    "table": {
        "time": "2026-06-12T19:30",
        "party": 2,
        "guest": {"given_name": "Jo", "family_name": "Doe", "phone": "+12125550100"},
    },
    "appointment": {"specialty": "dentist", "when": "2026-06-15", "reason": "a check-up"},
    "service": {"service": "haircut", "when": "2026-06-13"},
}


@pytest.mark.parametrize("domain", UNSAID)
async def test_in_no_domain_is_a_models_value_or_pick_shown_as_the_users_own(ana, domain):
    card = await ana.say("Surprise me", call(f"find_{domain}", then="cheapest", **UNSAID[domain]))
    assert card.kind == "proposal" and [row.label for row in card.rows if row.source == "said"] == []


async def test_what_the_user_picks_from_a_list_is_their_own(ana):
    await ana.say("Surprise me", call("find_service", **UNSAID["service"]))
    card = rows(await ana.say("2"))
    assert [card[name].source for name in ("business", "when", "job", "service")] == ["said", "said", "said", "assumed"]


async def test_a_flat_is_the_users_own_only_if_they_gave_it(ana):
    flat = ride(dropoff={"address": "77 Mercer Street", "unit": "Apt 9C"})
    assert rows(await ana.say("to 77 Mercer Street", flat))["dropoff"].source == "assumed"
    row = rows(await ana.say("to apt 9c at 77 Mercer Street", flat))["dropoff"]
    assert (row.text.startswith("77 Mercer Street, Apt 9C"), row.source) == (True, "said")


def hotel(check_in, check_out="2 nights", **fields):
    return call("find_stay", then="cheapest", near="Chicago", check_in=check_in, check_out=check_out, **fields)


@pytest.mark.parametrize("words", ["the 20th", "on the 20th", "Thursday the 20th"])
async def test_a_bare_day_of_the_month_may_be_in_a_later_month_and_is_marked(ana, words):
    row = rows(await ana.say(f"a hotel {words}", hotel(at("2026-08-20", words))))["check_in"]
    assert (row.text, row.mark) == ("Thu 20 Aug 2026", f'(assumed from "{words}")')


@pytest.mark.parametrize(
    ("value", "words"),
    [("2026-08-21", "the 20th"), ("2026-08-20", "June 20th"), ("2026-08-20", "Thursday"), ("2026-08-20", "tomorrow")],
)
async def test_a_later_day_that_the_words_do_not_allow_is_asked_about(ana, value, words):
    assert "not sure what you meant" in (await ana.say(f"a hotel {words}", hotel(at(value, words)))).text


@pytest.mark.parametrize(
    ("value", "words", "kind"),
    [
        ("2026-06-26T12:00", "Friday at noon", "proposal"),
        ("2026-06-26T13:00", "Friday at noon", "question"),
        ("2026-06-26T12:00", "this Friday at noon", "question"),
        ("2026-06-27T12:00", "Friday at noon", "question"),
    ],
)
async def test_a_bare_weekday_may_be_one_around_the_users_other_plans(ana, value, words, kind):
    await ana.say("fly on June 24", fares("June 24"))
    await ana.say("yes")
    assert (await ana.say(f"a car {words}", leaving(at(value, words)))).kind == kind


@pytest.mark.parametrize(
    ("text", "count", "source"), [("somos dos", 2, "said"), ("somos dos", 3, "assumed"), ("un taxi", 1, "default")]
)
async def test_a_count_is_marked_as_assumed_only_if_the_model_chose_it(ana, text, count, source):
    assert rows(await ana.say(text, ride(dropoff="home", passengers=count)))["passengers"].source == source


async def test_a_business_that_the_user_picks_from_a_list_is_their_own(ana):
    await ana.say("that Italian place", table(at("2026-06-12T19:10", "Friday")))
    assert rows(await ana.say("1"))["restaurant"].source == "said"


async def test_an_airports_code_among_words_that_name_no_place_is_offered(ana):
    asked = await ana.say("al aeropuerto JFK", ride(dropoff="aeropuerto JFK"))
    assert "(JFK)" in rows(await ana.press(asked.choices[0]))["dropoff"].text
    assert not (await ana.say("a car", ride(dropoff="9 Nowhere Street, USA"))).choices


async def test_a_way_to_pay_that_the_provider_lacks_is_asked_about_once_in_a_plan(rig, ana):
    flight = call("find_flight", **fares("June 19").arguments, payment="Work account")
    asked = await ana.say("a trip on the work account", [flight, hotel("June 19", plan="same", payment="work")])
    await ana.press(asked.choices[0])
    row = rows(await ana.say("yes"))["payment"]
    assert (row.text, row.mark) == ("Duffel balance", '(assumed from "work")')
    asked = await ana.say("another, on the work account", hotel("July 3", payment="work"))
    assert "as a way to pay" in asked.text
