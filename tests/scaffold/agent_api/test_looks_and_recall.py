"""What a model sees is bounded, looking leaves nothing behind, and the rest can be fetched."""

from sayso.reports.plans import real_plans
from tests.rig import call, ride

FLIGHT = call("find_flight", then="cheapest", origin="JFK", destination="ORD", depart="June 19")


def fares(day, then="inspect", to="ORD"):
    return call("find_flight", then=then, origin="JFK", destination=to, depart=f"June {day}")


def waiting(user):
    return [plan.steps[f"{plan.id}.1"].label for plan in real_plans(user.plans)]


async def seen(user):
    await user.say("well?", "Well.")
    return user.rig.model.prompts[-1].snapshot


async def fetched(user, what, about=None):
    await user.say("tell me", call("recall", what=what, about=about), "There.")
    return user.rig.model.prompts[-1].rounds[0].results[0][what]


async def test_searches_that_only_the_model_read_leave_no_plan(ana):
    await ana.say("which day is cheapest?", [fares(day) for day in (16, 17, 18)], "Tuesday.")
    assert (waiting(ana), (await seen(ana)).plans) == ([], ())


async def test_the_one_look_that_is_proposed_becomes_a_plan(ana):
    def second(prompt):
        return call("propose", step=prompt.rounds[0].results[1]["id"], operation="book", option=1)

    assert (await ana.say("book the cheaper day", [fares(16), fares(17)], second)).kind == "proposal"
    assert [label[-10:] for label in waiting(ana)] == ["Wed 17 Jun"]


async def test_a_list_for_another_day_takes_the_place_of_the_last_and_one_for_elsewhere_does_not(ana):
    for day, to in ((16, "ORD"), (17, "DEN"), (18, "ORD")):
        await ana.say("and then?", fares(day, "list", to))
    assert [label[-10:] for label in waiting(ana)] == ["Thu 18 Jun", "Wed 17 Jun"]


async def test_the_snapshot_is_bounded_and_counts_what_it_leaves_out(rig, ana):
    for number in range(1, 41):
        rig.set_time(2026, 6, 10, 15, number)
        await ana.say(f"a ride {'and more ' * 40}", ride(dropoff=f"{number} Mercer Street"))
    await ana.say("and?", "Well.")
    snapshot = rig.model.prompts[-1].snapshot
    assert len(snapshot.model_dump_json(exclude_defaults=True)) < 7300
    assert len(snapshot.plans) + snapshot.left_out["plans"] == 40
    assert snapshot.plans[-1].steps[0].in_focus and snapshot.plans[-1].steps[0].card
    [first] = await fetched(ana, "plans", ana.plans[-1].id)
    assert first["steps"][0]["fields"]["dropoff"].startswith("1 Mercer")


async def test_a_model_sees_what_was_paid_after_a_change(ana):
    await ana.say("fly", FLIGHT)
    fare = ana.step.proposal.offer.price.high
    await ana.say("yes")
    await ana.say("a day later", call("find_flight", step=ana.step.id, depart="+1d"))
    fee = (await ana.say("1")).card.price
    await ana.say("yes")
    [plan] = (await seen(ana)).plans
    total = str(fare.but(amount=fare.amount + fee.amount))
    assert fee.amount and (plan.paid, plan.steps[0].booking.offer.price) == (total, total)
    assert plan.steps[0].paid == f"{total} (in turn: {fare}, {fee})"


async def test_a_past_booking_can_be_recalled_by_a_word(rig, ana):
    await ana.say("a trim", call("find_service", then="cheapest", service="haircut", when="tomorrow"))
    seller = ana.step.proposal.offer.seller
    await ana.say("yes")
    await ana.say("home", ride(dropoff="home"))
    await ana.say("yes")
    await rig.wait(hours=72)
    assert (await seen(ana)).plans == ()
    [plan] = await fetched(ana, "bookings", "Haircut")
    assert (plan["steps"][0]["state"], seller in plan["steps"][0]["label"], plan["paid"][0]) == ("completed", True, "$")
    assert len(await fetched(ana, "bookings")) == 2
