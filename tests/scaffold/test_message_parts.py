"""Lists, cards, the tracker and the agenda, as the typed parts that every channel draws."""

from decimal import Decimal

from sayso.channels.pipe.json_lines import message_as_json
from sayso.core.message_parts import Section
from tests.rig import call, ride, rows
from tests.scaffold.planning.trips import CAR, FLIGHT, HOTEL, confirm, steps

ROUND_TRIP = call("find_flight", then="list", destination="Chicago", depart="the 18th", return_on="the 21st")
HOTELS = call("find_stay", then="list", near="Chicago", check_in="the 18th", check_out="3 nights")


def button(message, label):
    return next(action for action in message.actions if action.label.startswith(label))


def amount(text):
    return Decimal(text.split()[0].strip("$,").replace(",", ""))


async def test_each_option_has_its_legs_in_local_time_and_the_action_that_picks_it(ana):
    listed = message_as_json(await ana.say("Chicago, 18th to 21st", ROUND_TRIP))
    option = listed["options"][1]
    out, back = option["legs"]
    assert (out["from"], out["to"], back["from"], back["to"]) == ("JFK", "ORD", "ORD", "JFK")
    assert (out["starts_at"][:10], out["starts_at"][-6:], out["ends_at"][-6:]) == ("2026-06-18", "-04:00", "-05:00")
    assert all(part in listed["text"] for part in (option["title"], *(fact["text"] for fact in option["facts"])))
    card = message_as_json(await ana.press(option["action"]))["proposal"]
    assert card["price"] == card["total"] == option["price"]


async def test_a_list_can_be_lengthened_and_sorted_without_asking_anyone_and_its_numbers_follow(rig, ana):
    listed = await ana.say("hotels", HOTELS)
    asked = len(ana.facts("adapter.called"))
    longer = await ana.say("more")
    assert (len(listed.options), len(longer.options)) == (8, 20)
    by_price = await ana.press(button(longer, "Cheapest first"))
    assert [amount(it.cost) for it in by_price.options] == sorted(amount(it.cost) for it in longer.options)
    by_distance = await ana.say("sort by distance")
    distances = [amount(it.facts[0].text) for it in by_distance.options]
    assert (distances, len(distances), len(ana.facts("adapter.called"))) == (sorted(distances), 20, asked)
    card = await ana.say("the third looks nice", call("propose", step=ana.step.id, operation="book", option=3))
    assert (card.rows[0].text, card.card.price) == (by_distance.options[2].title, by_distance.options[2].price)
    assert "no longer open" in (await ana.press(button(listed, "Nearest"))).text
    assert await rig.writes() == []


async def test_a_list_and_its_card_give_the_total_with_what_is_due_later(ana):
    listed = await ana.say("hotels", HOTELS)
    option = next(it for it in listed.options if it.total and it.total != it.price)
    unknown = next(it for it in listed.options if it.total is None)
    assert (option.cost, "unknown" in unknown.cost_note) == (str(option.total), True)
    card = await ana.press(listed.action_for(option))
    total, now, later = message_as_json(card)["proposal"]["price_lines"]
    assert Decimal(now["amount"]["amount"]) + Decimal(later["amount"]["amount"]) == Decimal(total["amount"]["amount"])
    assert (card.card.total, card.actions[0].label) == (option.total, f"Book for {option.total} in all")
    assert (await ana.press(listed.action_for(unknown))).card.total is None


async def test_slots_come_under_their_days_with_what_they_share_said_once(ana):
    listed = await ana.say("a dentist", call("find_appointment", specialty="dentist", when="next week"))
    days = [line.text for line in listed.lines() if line.is_strong][1:]
    assert days == [f"{day} Jun (EDT)" for day in ("Mon 15", "Tue 16", "Wed 17", "Thu 18", "Fri 19")]
    assert listed.text.count("Make-Believe Dental") == 1
    longer = await ana.say("any more?")
    assert (len(longer.options), [line.text for line in longer.lines() if line.is_strong][1:]) == (20, days)


async def test_a_card_leads_with_what_when_and_the_total_and_sets_off_what_is_final(ana):
    await ana.say("Chicago", ROUND_TRIP)
    card = await ana.say("1")
    fare, out, back, who, total, final, *rest = card.rows
    assert (who.name, who.section) == ("traveller", Section.LEAD)
    assert (fare.name, out.leg.origin, back.leg.origin, total.section) == ("fare", "JFK", "ORD", Section.TOTAL)
    assert (final.text, final.section) == ("Non-refundable", Section.CAUTION)
    assert {term.text for term in ana.step.proposal.offer.terms} <= {row.text for row in rest}


async def test_what_is_paid_refunded_and_lost_adds_up_after_a_paid_change(ana):
    await ana.say("Chicago", call("find_flight", destination="Chicago", depart="the 18th", refunds="refundable"))
    first = await ana.say("1")
    await confirm(ana, first)
    await ana.say("the 19th", call("find_flight", step=ana.step.id, depart="the 19th"))
    change = await ana.say("1")
    await confirm(ana, change)
    card = await ana.say("cancel it", call("propose", step=ana.step.id, operation="cancel"))
    paid, back, lost = (rows(card)[label].text for label in ("You paid", "Refund", "You lose"))
    assert change.card.price.amount > 0
    assert amount(paid) == first.card.price.amount + change.card.price.amount == amount(back) + amount(lost)
    assert (card.card.is_destructive, card.actions[0].label) == (True, f"Cancel the flight and lose {lost}")
    receipt = await confirm(ana, card)
    assert [rows(receipt)[label].text for label in ("You paid", "Refund", "You lost")] == [paid, back, lost]


async def test_a_no_to_a_cancellation_says_that_the_booking_stands_and_how_to_cancel_it(rig, ana):
    await confirm(ana, await ana.say("home", ride(dropoff="home")))
    await ana.say("cancel it", call("propose", step=ana.step.id, operation="cancel"))
    kept = await ana.say("no")
    assert ("stands" in kept.text, 'say "cancel my ride"' in kept.text, len(await rig.writes())) == (True, True, 1)


async def test_the_agenda_has_a_row_for_each_leg_in_time_order_and_names_no_id(ana):
    await ana.say("a table", call("find_table", restaurant="Maison Imaginaire", time="June 19 at 7pm", party=2))
    await ana.say("yes")
    asked = await ana.say("Chicago", [ROUND_TRIP, HOTEL, CAR])
    while asked.asks:
        asked = await ana.press(asked.actions[0])
    await ana.say("a ride that I never confirm", ride(dropoff="home"))
    shown = await ana.say("/agenda")
    listed = message_as_json(shown)["agenda"]
    assert [(it["domain"], it["standing"]) for it in listed] == [
        *((domain, "booked") for domain in ("ride", "flight", "stay")),
        ("table", "requested"),
        ("flight", "booked"),
    ]
    assert [it["title"].rpartition(" to ")[2] for it in listed if it["domain"] == "flight"] == ["Chicago", "New York"]
    assert all(it["reference"] in shown.text for it in listed)
    assert "pl_" not in shown.text + (await ana.say("/plans")).text


async def test_a_trips_tracker_says_how_each_step_stands(ana):
    await ana.say("Chicago", [FLIGHT, HOTEL, CAR])
    for words in ("1", "yes"):
        await ana.say(words)
    card = await ana.say("1")
    assert [it["standing"] for it in message_as_json(card)["steps"]] == ["booked", "awaiting_your_yes", "not_booked"]
    paid = steps(ana)[0].purchase.charges[0].amount.amount
    assert [amount(total.text) for total in card.tracker.totals] == [paid, paid + card.card.total.amount]


async def test_a_card_over_the_budget_says_by_how_much_counting_what_is_due_later(ana):
    await ana.say("under $600", HOTELS.but(arguments=HOTELS.arguments | {"max_price": "$600"}))
    listed = await ana.say("more")
    marzipan = next(it for it in listed.options if it.price.amount < 600 and it.over_budget)
    over = rows(await ana.press(listed.action_for(marzipan)))["Over your budget"]
    assert (over.text, over.section) == (f"by ${marzipan.total.amount - 600}", Section.CAUTION)


async def test_a_card_that_replaces_a_booking_with_no_refund_says_what_that_loses(ana):
    await ana.say("hotels", HOTELS)
    first = await ana.say("1")
    await confirm(ana, first)
    card = await ana.say("one more night", call("find_stay", step=ana.step.id, check_out="4 nights"))
    assert (rows(card)["You also lose"].text, rows(card)["You also lose"].section) == (
        str(first.card.price),
        Section.CAUTION,
    )


async def test_a_look_at_the_agenda_leaves_a_question_open(ana):
    await ana.say("a massage", call("find_service", service="massage", when="Monday"))
    await ana.say("/agenda")
    assert (await ana.say("I booked it")).fields[0].name == "booked_for"


async def test_first_is_a_cabin_only_where_it_can_be_no_place_in_a_list(basic):
    ana = await basic.user()
    await ana.say("Fly me to Chicago on the 18th")
    for words in ("closest first", "cheapest first"):
        await ana.say(words)
    assert ana.step.request.values["cabin"].value == "economy"
    await ana.say("first class")
    assert ana.step.request.values["cabin"].value == "first"
