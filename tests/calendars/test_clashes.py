"""Lists and cards go by the user's own calendar, which is on a real CalDAV server."""

from datetime import timedelta

import pytest

from sayso.kit import Occasion
from sayso.reports.calendar import as_feed
from sayso.scaffold.planning import clashes
from tests.calendars.files import TITLE, event, local
from tests.rig import call, ride, rows

DENTIST = call("find_appointment", then="list", specialty="dentist", when="next week")
HAIRCUT = call("find_service", then="propose", service="haircut", when="Saturday at 10am")
SATURDAY_MORNING = local("20260613T0930", "20260613T1015")
WARNING = "This clashes with your calendar: you are busy Sat 13 Jun, 9:30 am to 10:15 am EDT."


@pytest.fixture
async def ana(rig):
    return await rig.user()


async def give(ana, diary, *events):
    diary.add(*events)
    assert "saved" in (await ana.say(f"/calendar {diary.address}")).text


def every_day(start, end):
    return local(f"20260101T{start}", f"20260101T{end}", "RRULE:FREQ=DAILY")


def marks(listed):
    return [next((it.text for it in option.facts if it.label == "Your calendar"), None) for option in listed.options]


def browse(listed, label):
    return next(action for action in listed.actions if label in action.label)


async def test_a_card_warns_of_a_clash_with_its_times_and_can_still_be_confirmed(rig, ana, diary):
    await give(ana, diary, SATURDAY_MORNING, local("20260620T0930", "20260620T1015"))
    card = await ana.say("a haircut", HAIRCUT)
    assert card.warnings == (WARNING,)
    await ana.say("what else is on?", "Nothing.")
    assert "Clash: busy 9:30 am to 10:15 am" in repr(rig.model.prompts[-1])
    assert TITLE not in ana.log_text + repr(rig.model.prompts)
    assert [len(it.check.busy) for it in ana.facts("step.calendar_checked")] == [1]
    await ana.press(card.actions[0])
    assert len(await rig.bookings()) == 1


async def test_an_event_that_ends_as_the_booking_starts_is_no_clash(ana, diary):
    await give(
        ana, diary, local("20260613T0900", "20260613T1000"), event("DTSTART;VALUE=DATE:20260613", "TRANSP:TRANSPARENT")
    )
    card = await ana.say("a haircut", HAIRCUT)
    assert (card.warnings, rows(card)["Your calendar"].text) == ((), "No clash")


async def test_a_whole_day_clashes_with_a_ride_but_not_with_a_hotel_or_a_cancellation(ana, diary):
    await give(ana, diary, event("DTSTART;VALUE=DATE:20260610", "DTEND;VALUE=DATE:20260613"))
    card = await ana.say("home", ride(dropoff="home"))
    assert card.warnings == ("This clashes with your calendar: you are busy all day Wed 10 Jun to Fri 12 Jun.",)
    await ana.say("yes")
    cancelling = await ana.say("cancel it", call("propose", step=card.step, operation="cancel"))
    hotels = await ana.say(
        "a hotel", call("find_stay", then="list", near="Boston", check_in="tomorrow", check_out="1 night")
    )
    assert hotels.options and "calendar" not in cancelling.text + hotels.text


@pytest.mark.parametrize(
    "search",
    [
        DENTIST,
        call("find_service", then="list", service="haircut", when="next week"),
        call("find_meeting", then="list", link="https://cal.com/sample/intro", when="next week"),
    ],
    ids=["fhir", "square", "calcom"],
)
async def test_a_list_starts_with_free_times_even_those_that_its_adapter_left_off(ana, diary, search):
    usual = await ana.say("next week", search)
    await ana.say("/new")
    await ana.say("/sample")
    await give(ana, diary, every_day("0000", "1400"), every_day("1530", "2359"))
    listed = await ana.say("next week", search)
    starts = [option.legs[0].local_start for option in listed.options]
    assert marks(listed) == [None] * 8
    assert starts == sorted(starts) and {start.hour for start in starts} <= {14, 15}
    assert {option.legs[0].local_start.hour for option in usual.options} - {14, 15}
    whole = await ana.press(browse(listed, "more"))
    clashing = [bool(mark) for mark in marks(whole)]
    assert clashing == sorted(clashing) and any(clashing)


async def test_a_time_that_was_picked_survives_a_second_search(rig, ana, diary):
    await give(ana, diary, every_day("0000", "1400"), every_day("1530", "2359"))
    listed = await ana.say("a haircut", call("find_service", then="list", service="haircut", when="next week"))
    diary.add(every_day("1400", "1530"))
    rig.now += timedelta(minutes=15)
    card = await ana.press(listed.actions[0])
    assert ana.step.proposal.offer.itinerary == listed.options[0].legs
    assert "2:00 pm to 3:30 pm" in card.warnings[0]


async def test_a_calendar_given_after_the_list_is_checked_for_the_card_until_it_is_dropped(ana, diary):
    listed = await ana.say("a haircut", call("find_service", then="list", service="haircut", when="next week"))
    await give(ana, diary, every_day("0000", "2359"))
    assert "clashes with your calendar" in (await ana.press(listed.actions[0])).text
    await ana.say("/calendar off")
    card = await ana.press(listed.actions[1])
    assert card.card and "calendar" not in card.text


async def test_a_calendar_is_remembered_briefly_and_one_that_breaks_stops_no_booking(rig, ana, diary):
    await give(ana, diary, SATURDAY_MORNING)
    diary.delete()
    assert (await ana.say("a haircut", HAIRCUT)).warnings == (WARNING,)
    await ana.say("no")
    rig.now += timedelta(minutes=4)
    unchecked = "Your calendar could not be checked: its server has no calendar at that address (404)."
    assert unchecked in (await ana.say("a dentist", DENTIST)).text
    assert (await ana.say("a haircut", HAIRCUT)).warnings == (unchecked,)
    await ana.say("yes")
    assert len(await rig.bookings()) == 1


@pytest.mark.parametrize("copied_from", ["our feed", "an invitation"])
async def test_a_booking_in_the_calendar_is_no_clash_with_its_own_change(ana, diary, copied_from):
    meeting = call("find_meeting", then="propose", link="https://cal.com/sample/intro", when="Tuesday at 10am")
    card = await ana.say("a call", meeting)
    await ana.say("yes")
    feed = as_feed(ana.plans)
    diary.put(feed if copied_from == "our feed" else feed.replace("@sayso", "@example.com"))
    await give(ana, diary, local("20260616T1030", "20260616T1100"))
    listed = await ana.say("another time", call("find_meeting", then="list", step=card.step, when="Tuesday morning"))
    assert {mark for mark in marks(listed) if mark} == {"Clash: busy 10:30 am to 11:00 am"}
    assert [busy.starts_at.minute for busy in ana.step.search.calendar.busy] == [30]


async def test_a_booking_of_ours_in_the_calendar_is_warned_of_once_and_not_after_it_is_cancelled(ana, diary):
    booked = await ana.say("a haircut", HAIRCUT)
    await ana.say("yes")
    diary.put(as_feed(ana.plans))
    await give(ana, diary)
    lift = ride(dropoff="work", time="Saturday at 10am", time_means="departure")
    [warning] = (await ana.say("a ride", lift)).warnings
    assert "haircut" in warning
    await ana.say("no")
    await ana.say("cancel the haircut", call("propose", step=booked.step, operation="cancel"))
    await ana.say("yes")
    assert (await ana.say("a ride", lift)).warnings == ()


async def test_free_times_come_first_under_a_rule_for_the_cheapest(ana, diary):
    await ana.say("always the cheapest", call("rule", kind="rank", value="cheapest", domains=["appointment"]))
    await ana.say("yes")
    await give(ana, diary, event("DTSTART;VALUE=DATE:20260615"))
    listed = await ana.say("a dentist", DENTIST)
    assert "Your rule" in listed.footer
    assert (marks(listed), listed.options[0].legs[0].local_start.day) == ([None] * 8, 16)


async def test_a_time_beyond_what_was_read_is_not_called_free(rig, ana, diary):
    await give(ana, diary)
    later = rig.now + timedelta(days=401)
    await ana.say("home", ride(dropoff="home"))
    step = ana.step
    offer = step.proposal.offer.but(itinerary=(Occasion(starts_at=later, ends_at=later, zone="UTC"),))
    assert "400 days" in (await clashes.check(rig.work("ana"), step, "book", [offer])).problem
