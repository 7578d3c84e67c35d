"""When a provider refuses, an answer is lost, or the process dies: never two bookings, and always a way forward."""

import httpx2
import pytest

from sayso.store import StoreError
from tests.rig import call, ride, rows


class Crash(BaseException):
    """Like the process dying, it is caught by nothing."""


@pytest.fixture
async def ana(rig):
    return await rig.user()


@pytest.fixture
async def card(ana):
    return await ana.say("Get me home", ride(dropoff="home"))


def is_create(request):
    return request.method == "POST" and request.url.path.endswith("/trips")


async def deny_that_it_was_booked(user):
    [asked] = await user.listen()
    await user.press(asked.actions[1])


def on_create(rig, instead):
    async def meddle(request, forward):
        return await (instead(request, forward) if is_create(request) else forward(request))

    rig.network.meddle = meddle


async def test_a_declined_payment_offers_the_other_on_a_new_card(rig, ana, card):
    await rig.arm("declined-payment")
    other = await ana.say("yes")
    assert "payment method was declined" in other.text
    assert (rows(other)["payment"].text, rows(other)["payment"].source) == ("Work account", "assumed")
    assert (len(await rig.writes()), await rig.bookings()) == (1, [])

    await ana.press(other.actions[0])
    assert [booking["organisation"][:4] for booking in await rig.bookings()] == ["2222"]


async def test_with_every_payment_declined_giving_up_fails_the_plan(rig, ana, card):
    await rig.arm("declined-payment", times=2)
    await rig.arm("outage", provider="lyft")
    setback = await ana.press((await ana.say("yes")).actions[0])
    assert (setback.kind, ana.plans[0].state) == ("error", "draft")
    await ana.say("forget it")
    assert (ana.plans[0].state, await rig.bookings()) == ("failed", [])


async def test_with_no_cars_trying_again_takes_a_new_confirmation(rig, ana, card):
    await rig.arm("no-cars")
    await rig.arm("outage", provider="lyft")
    setback = await ana.say("yes")
    assert "Nothing is booked" in setback.text
    assert (await ana.say("try again")).kind == "proposal"
    assert await rig.bookings() == []
    await ana.say("yes")
    assert len(await rig.bookings()) == 1


async def test_a_refusal_that_the_user_never_answers_ends_failed(rig, ana, card):
    await rig.arm("no-cars")
    await ana.say("yes")
    await rig.wait(hours=2)
    assert (ana.plans[0].state, ana.step.reason) == ("failed", "the provider refused it: No drivers are available.")


async def test_a_fare_that_dies_in_flight_is_proposed_anew(rig, ana, card):
    await rig.arm("fare-expired")
    assert (await ana.say("yes")).kind == "proposal"
    assert (len(await rig.writes()), await rig.bookings()) == (1, [])


async def test_a_lost_answer_is_called_unknown_then_looked_up(rig, ana, card):
    await rig.arm("lost-answer")
    await ana.say("yes")
    assert [message.kind for message in ana.heard] == ["notice", "receipt"]
    assert "outcome is unknown" in ana.heard[0].text
    assert len(await rig.writes()) == 1
    assert ana.step.booking.reference == (await rig.bookings())[0]["id"]


async def test_nothing_is_retried_while_the_outcome_is_unknown(rig, ana, card):
    await rig.arm("lost-answer")
    await rig.arm("list-lag")
    await ana.say("yes")
    assert ana.plans[0].state == "recovery"
    for attempt in (ride(step=card.step), call("propose", step=card.step, operation="book")):
        assert "outcome is unknown" in (await ana.say("just try again", attempt)).text
    await ana.press(card.actions[0])
    await ana.say("forget it then", call("plan", drop=card.step), "I can't.")
    await ana.say("/new")
    assert ana.plans[0].state == "recovery"

    await rig.wait(minutes=3)
    assert [message.kind for message in await ana.listen()].count("receipt") == 1
    assert (len(await rig.writes()), ana.plans[0].state) == (1, "completed")


async def test_another_card_names_the_unknown_outcome_and_needs_a_press(rig, ana, card):
    await rig.arm("lost-request")
    await ana.say("yes")
    second = await ana.say("Get me home", ride(dropoff="home"))
    assert "could be a second one" in second.text
    await rig.wait(5)
    assert "typed yes doesn't count" in (await ana.say("yes")).text
    assert await rig.bookings() == []
    assert (await ana.press(second.actions[0])).kind == "receipt"


async def test_a_card_drawn_before_an_outcome_became_unknown_is_shown_again(rig, ana, card):
    await ana.say("and to work", ride(dropoff="work"))
    await rig.arm("lost-request")
    await ana.say("yes")
    assert "could be a second one" in (await ana.press(card.actions[0])).text
    assert await rig.bookings() == []


async def test_absent_counts_only_after_the_deadline_and_the_lag(rig, ana, card):
    await rig.arm("lost-request")
    await ana.say("yes")
    await rig.wait(minutes=3)
    assert (ana.plans[0].state, await ana.listen()) == ("recovery", [])
    await rig.wait(minutes=2)
    [setback] = await ana.listen()
    assert "has no record" in setback.text
    await ana.press(setback.actions[0])
    await ana.say("yes")
    assert len(await rig.bookings()) == 1


async def test_time_alone_never_ends_recovery(rig, ana, card):
    async def lose_it_and_go_down(request, forward):
        await forward(request)
        await rig.arm("outage", seconds=86_000)
        raise httpx2.ReadError("reset")

    on_create(rig, lose_it_and_go_down)
    await ana.say("yes")
    await rig.wait(hours=23)
    assert ana.plans[0].state == "recovery"
    await rig.wait(hours=2)
    assert (len(await rig.writes()), ana.plans[0].state) == (1, "completed")


async def test_a_booking_that_turns_up_late_is_told_and_offered_for_cancellation(rig, ana):
    await ana.say("JFK at 8am", ride(dropoff="JFK", time="8am", time_means="departure"))
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=1200)
    await ana.say("yes")
    await rig.wait(minutes=5)
    await deny_that_it_was_booked(ana)
    await ana.say("forget it")
    assert ana.plans[0].state == "failed"

    await rig.wait(minutes=22)
    notice, offer = await ana.listen()
    assert "has now turned up" in notice.text
    assert offer.card.operation == "cancel"
    await ana.press(offer.actions[0])
    assert [write["operation"] for write in await rig.writes()] == ["create", "cancel"]
    assert rig.store.state("ana").plans == {}


async def test_a_request_that_became_two_bookings_has_both_watched(rig, ana, card):
    async def doubled_by_a_proxy(request, forward):
        await forward(request)
        await forward(request)
        return httpx2.Response(502)

    on_create(rig, doubled_by_a_proxy)
    assert (await ana.say("yes")).card.operation == "cancel"
    watched = {step.booking.reference for step in rig.store.state("ana").open_steps()}
    assert watched == {booking["id"] for booking in await rig.bookings()}
    assert len(watched) == 2


@pytest.mark.parametrize(
    "answer",
    [
        httpx2.Response(200, text="<html>"),
        httpx2.Response(200, json={"request_id": None, "status": "processing"}),
        httpx2.Response(500, json={"code": "internal_server_error", "message": "Oops"}),
        httpx2.Response(404, text="a proxy's page"),
    ],
)
async def test_an_answer_that_does_not_plainly_say_no_is_unknown(rig, ana, card, answer):
    async def garbled(request, forward):
        await forward(request)
        return answer

    on_create(rig, garbled)
    await ana.say("yes")
    assert len(ana.facts("attempt.lost")) == len(await rig.writes()) == 1
    assert ana.step.state == "executed"


async def test_a_request_that_never_left_is_a_plain_failure(rig, ana, card):
    async def unreachable(request, forward):
        raise httpx2.ConnectError("refused")

    on_create(rig, unreachable)
    assert "could not be reached" in (await ana.say("yes")).text
    assert (ana.step.attempt, await rig.bookings()) == (None, [])


async def test_a_crash_after_the_provider_accepts_is_reconciled_and_told_once(rig, ana, card):
    async def die(request, forward):
        await forward(request)
        raise Crash

    on_create(rig, die)
    with pytest.raises(Crash):
        await ana.say("yes")
    await rig.restart()
    assert ana.plans[0].state == "recovery"
    await ana.handled()
    assert [message.kind for message in ana.heard] == ["receipt"]
    await rig.restart()
    assert await ana.handled() is None
    assert len(await rig.writes()) == 1


@pytest.mark.parametrize("fault", [None, "lost-answer", "declined-payment"])
@pytest.mark.parametrize("commits", range(8))
async def test_a_crash_at_any_commit_never_books_twice_or_leaves_the_user_untold(rig, ana, card, commits, fault):
    if fault:
        await rig.arm(fault)
    await ana.connection.send("yes")
    left = iter(range(commits))

    def die_after_a_while(_user, _entries):
        if next(left, None) is None:
            raise Crash

    rig.store.listeners.append(die_after_a_while)
    with pytest.raises(Crash):
        await ana.handled()
        await rig.wait(60)
    await rig.restart()
    await ana.handled()
    await rig.wait(minutes=5)

    told = [fact.message for fact in ana.facts("message.sent")][2:]
    assert len(await rig.writes()) <= 1
    assert [message.kind for message in told].count("receipt") == len(await rig.bookings())
    assert ana.plans[0].state == "completed" if await rig.bookings() else told[-1].actions


@pytest.mark.parametrize("kind", ["gate.claimed", "provider.writing"])
async def test_if_the_log_cannot_be_written_the_provider_is_never_called(rig, ana, card, kind):
    with rig.store.database.engine.begin() as connection:
        refuse = "BEGIN SELECT RAISE(ABORT, 'disk full'); END"
        connection.exec_driver_sql(f"CREATE TRIGGER full BEFORE INSERT ON log WHEN NEW.kind = '{kind}' {refuse}")
    with pytest.raises(StoreError, match="disk full"):
        await ana.say("yes")
    assert await rig.writes() == []
    assert ana.busy  # the message is not lost


async def test_a_sender_that_wakes_after_its_deadline_sends_nothing(rig, ana, card):
    def pause_after_the_claim(_user, _entries):
        if rig.store.state("ana").step(card.step).attempt:
            rig.set_time(2026, 6, 10, 15, 1)

    rig.store.listeners.append(pause_after_the_claim)
    await ana.say("yes")
    assert await rig.writes() == []
    assert ana.facts("provider.called")[-1].gates["action_class"] is False


async def test_a_message_that_kills_the_process_is_given_up_on(rig, ana):
    async def die(prompt):
        raise Crash

    rig.model.think = die
    await ana.connection.send("poison")
    for _ in range(3):
        with pytest.raises(Crash):
            await ana.handled()
    assert "so I've left it" in (await ana.handled()).text


async def test_a_late_booking_fills_its_own_step_and_voids_the_card_for_its_replacement(rig, ana):
    await ana.say("JFK at 8am", ride(dropoff="JFK", time="8am", time_means="departure"))
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=300)
    await ana.say("yes")
    await rig.wait(280)
    await deny_that_it_was_booked(ana)
    replacement = await ana.say("1")
    await rig.wait(100)
    assert "no need to book it again" in (await ana.listen())[-1].text
    await ana.press(replacement.actions[0])
    assert (len(await rig.writes()), [plan.state for plan in ana.plans]) == (1, ["executed"])


async def test_only_the_users_own_choice_settles_what_the_provider_cannot(rig, ana, card):
    async def lose_it_and_go_down(request, forward):
        await rig.arm("outage", seconds=3000)
        raise httpx2.ReadError("reset")

    on_create(rig, lose_it_and_go_down)
    await ana.say("yes")
    await rig.wait(minutes=20)
    [asked] = await ana.listen()
    await ana.say("no, it never came", ride(step=card.step))
    await ana.press(asked.actions[0])
    assert ana.plans[0].state == "recovery"
    await ana.press(asked.actions[1])
    assert (ana.plans[0].state, ana.facts("attempt.absent")[0].users_word) == ("draft", True)


async def test_if_the_monitor_settles_a_slow_write_first_the_user_hears_of_it_once(rig, ana, card):
    async def hang(request, forward):
        await forward(request)
        await rig.wait(40)
        raise httpx2.ReadTimeout("slow")

    on_create(rig, hang)
    await ana.say("yes")
    assert [message.kind for message in ana.heard if message.kind != "notice"] == ["receipt"]
