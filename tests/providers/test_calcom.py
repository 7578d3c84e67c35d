"""The Cal.com adapter against the sandbox, whose ledger says what was really booked."""

import json
from datetime import timedelta

import httpx2
import pytest

from sayso.providers.calcom import links
from sayso.providers.calcom.account import CalcomAccount
from sayso.reports import agenda
from sayso.scaffold.execution import settlement
from sayso.service.settings.loading import SettingsError, validated
from tests import calcom_spec
from tests.providers.doing import book, cancelling, editing, later, recording
from tests.rig import NEW_YORK, Rig, User, call, rows

KEY = "/key calcom cal_sandbox_key"
ANSWERS = ("Pricing for <teams> & more", "2 to 10", "Design, Hiring", "3", "no")


def meeting(page="sample/intro", when="Friday at 9am", **fields):
    link = page if "//" in page else f"https://cal.com/{page}"
    return call("find_meeting", then="propose", link=link, when=when, **fields)


async def pick(user, page, **fields):
    """Take the first time that is free on Friday."""
    return await user.press((await user.say("find one", meeting(page, "Friday", **fields))).actions[0])


async def booked(user, page):
    await pick(user, page)
    return await user.say("yes")


async def moving(user, when="Monday at 9:30am"):
    return await user.say("move it", call("find_meeting", step=user.step.id, when=when))


async def answer(user, page, *answers, **fields):
    """Pick a time, and answer the host's questions, which come one at a time."""
    message = await pick(user, page, **fields)
    for words in answers:
        await user.connection.send(words)
        message = await user.handled(
            call("answer", step=user.step.id, field=message.fields[0].name, value=words), asked=False
        )
        user.rig.model.answers.clear()
    return message


async def done(rig):
    return [write["operation"] for write in await rig.writes() if write["took_effect"]]


def exchanges(rig):
    """The answers given from now on, each with its request."""
    answers = []

    async def meddle(request, forward):
        response = await forward(request)
        answers.append(httpx2.Response(response.status_code, content=await response.aread(), request=request))
        return httpx2.Response(response.status_code, content=answers[-1].content)

    rig.network.meddle = meddle
    return answers


def uids(answers):
    return [it.json()["data"]["uid"] for it in answers if it.status_code == 201]


def with_page(rig, **settings):
    editing(rig, "GET", "event-types", lambda answer: answer["data"][0].update(settings))


async def as_the_host(rig, uid, action, **body):
    url, version = f"http://sandbox/calcom/v2/bookings/{uid}/{action}", {"cal-api-version": "2024-08-13"}
    return (await rig.control.post(url, json=body, headers=version)).raise_for_status().json()["data"]


async def test_every_request_and_answer_fits_cal_coms_own_specification(rig, ana):
    calcom_spec.load()
    answers = exchanges(rig)
    await ana.say(KEY)
    await answer(ana, "sample/consultation", *ANSWERS, note="Hello")
    await ana.say("yes")
    await answer(ana, "sample/chat", "By phone: they ring you")
    await ana.say("yes")
    await answer(ana, "https://sample-org.cal.com/dana/visit", "1 Elm Street")
    await ana.say("yes")
    await ana.say("find one", meeting("team/sample/demo"))
    await booked(ana, "sample/intro")
    await moving(ana)
    await ana.say("yes")
    await cancelling(ana)
    await ana.say("yes")
    await rig.arm("lost-answer")
    await booked(ana, "sample/review")
    await rig.wait(10)
    for it in answers:
        if it.status_code != 504:
            calcom_spec.check(it)
    assert await done(rig) == [*["create"] * 4, "change", "cancel", "create"]
    assert ana.step.requested


async def test_nothing_is_written_before_a_yes_and_then_once_with_no_key(rig, ana):
    await ana.say(KEY)
    sent = recording(rig)
    card = await ana.say("find one", meeting(note="About the roof"))
    assert (rows(card)["when"].text, await rig.writes()) == ("Fri 12 Jun, 9:00 am EDT", [])
    assert "whether the host charges" in card.text
    assert (await ana.say("yes")).title.startswith("Booked")
    await ana.press(card.actions[0])
    [made] = await rig.bookings()
    assert made["body"]["start"] == "2026-06-12T13:00:00Z"
    assert made["body"]["attendee"] == {
        "name": "Alex Sample",
        "email": "alex.sample@example.com",
        "timeZone": "America/New_York",
    }
    assert made["body"]["bookingFieldsResponses"] == {"notes": "About the roof"}
    assert not any("authorization" in it.headers for it in sent)


async def test_a_list_keeps_to_the_window_and_is_spread_over_its_days_and_hours(ana):
    await ana.say("find", meeting(when="next week"))
    starts = [it.itinerary[0].local_start for it in ana.step.search.offers]
    assert all(map(ana.step.request.values["when"].value.holds, starts))
    assert (len(starts), len({it.date() for it in starts[:8]})) == (20, 5)
    assert {it.hour < 12 for it in starts[:8]} == {True, False}


async def test_times_are_in_the_users_zone_and_not_the_hosts(rig):
    kenji = User(rig, "kenji", await rig.app.hold("kenji", "Asia/Tokyo", "test"))
    listed = await kenji.say("find", meeting(when="Saturday"))
    assert listed.actions[0].label.startswith("Sat 13 Jun, 12:")
    assert {it.itinerary[0].starts_at.astimezone(NEW_YORK).day for it in kenji.step.search.offers} == {12}


async def test_a_window_with_nothing_free_is_told_and_the_request_kept(ana):
    reply = await ana.say("find", meeting(when="Sunday"))
    assert "Cal.com has nothing free then." in reply.text
    assert (await ana.say("Friday", call("find_meeting", step=ana.step.id, when="Friday"))).kind == "options"


@pytest.mark.parametrize(
    ("url", "page"),
    [
        ("https://www.cal.com/Sample/Intro/?month=2026-07&email=a@b.example#top", "cal.com/sample/intro"),
        ("http://app.cal.com/sample/intro/embed", "cal.com/sample/intro"),
        ("https://CAL.com./sample", "cal.com/sample"),
        ("https://acme.cal.com/jos%C3%A9/30min", "acme.cal.com/josé/30min"),
        ("https://cal.com/team/sales/demo", "cal.com/team/sales/demo"),
    ],
)
def test_only_the_owner_and_the_slug_are_taken_from_a_link(url, page):
    assert str(links.read(url)) == page


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://calendly.com/sample/intro", "leads to calendly.com."),
        ("https://cal.com.example.org/sample/intro", "leads to cal.com.example.org."),
        ("https://notcal.com/sample/intro", "leads to notcal.com."),
        ("https://example.org/cal.com/sample/intro", "leads to example.org."),
        ("https://cal.com/", "not to a booking page"),
        ("https://cal.com/sample/..%2Fbookings", "not to a booking page"),
        ("https://cal.com/booking/abc123", "already been made"),
        ("https://cal.com/d/abc123/intro", "private links"),
    ],
)
async def test_a_link_that_is_no_cal_com_page_gets_one_sentence_and_no_request(rig, ana, link, cause):
    sent = recording(rig)
    reply = await ana.say("find one", meeting(link))
    assert (reply.kind, cause in reply.text.splitlines()[0], sent) == ("error", True, [])


async def test_a_page_that_does_not_exist_is_named_and_the_rest_of_the_request_is_kept(rig, ana):
    sent = recording(rig)
    reply = await ana.say("find one", meeting("sample/intor"))
    assert reply.text.splitlines()[0] == "Cal.com has no booking page at https://cal.com/sample/intor."
    card = await ana.say("sorry", call("find_meeting", step=ana.step.id, link="https://cal.com/sample/intro"))
    assert rows(card)["when"].text == "Fri 12 Jun, 9:00 am EDT"
    assert all(it.url.path.startswith("/calcom/v2/") for it in sent)


async def test_a_link_to_a_user_names_their_pages_or_stands_for_the_only_one(ana):
    reply = await ana.say("find one", meeting("sample"))
    assert ("https://cal.com/sample/intro (Intro call)" in reply.text, "hidden" in reply.text) == (True, False)
    assert rows(await pick(ana, "sample-physio"))["link"].text == "cal.com/sample-physio/session"
    assert "lists no meetings" in (await ana.say("find one", meeting("nobody"))).text


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ("sample/paid", "costs $50.00"),
        ("sample/weekly", "series"),
        ("sample/workshop", "seats"),
        ("sample/verified", "code"),
        ("sample/members", "booked from elsewhere"),
        ("sample/hidden", "hidden page"),
        ("team/sample/demo", "team's page"),
    ],
)
async def test_a_page_that_needs_more_than_a_request_is_handed_off(rig, ana, page, why):
    reply = await ana.say("find one", meeting(f"{page}?ref=1"))
    assert (why in reply.text, reply.links, await rig.writes()) == (True, (f"https://cal.com/{page}",), [])


async def test_settings_that_are_marked_as_disabled_are_no_obstacle(rig, ana):
    off = {"disabled": True}
    with_page(rig, seats=off, recurrence=off, users=[{"name": "Sam Sample"}], currency="jpy")
    assert (await book(ana, meeting())).rows[1].text == "Intro call with Sam Sample"


async def test_a_page_that_gains_a_price_after_the_card_is_not_booked(rig, ana):
    await ana.say("find one", meeting())
    with_page(rig, price=900)
    await ana.say("yes")
    assert (await rig.writes(), ana.step.booking) == ([], None)


async def test_the_hosts_required_questions_are_asked_shown_and_sent_in_their_own_types(rig, ana):
    card = await answer(ana, "sample/consultation", *ANSWERS)
    assert (rows(card)["answer.102-size"].label, "Who sent you?" in card.text) == ("How big is your team?", False)
    assert ("Pricing for <teams> & more" in card.text, await rig.writes()) == (True, [])
    await ana.say("yes")
    [made] = await rig.bookings()
    assert json.dumps(made["body"]["bookingFieldsResponses"]) == json.dumps(
        {"topic": ANSWERS[0], "size": "2 to 10", "areas": ["Design", "Hiring"], "years": 3, "returning": False}
    )
    assert made["body"]["attendee"]["phoneNumber"].startswith("+1")


async def test_cal_coms_own_fields_are_asked_for_where_the_host_requires_them(rig, ana):
    required = [{"slug": "title", "type": "text"}, {"slug": "guests", "type": "multiemail"}]
    with_page(rig, bookingFields=[it | {"required": True} for it in required])
    await answer(ana, "sample/intro", "The roof", "jo@example.com")
    await ana.say("yes")
    [made] = await rig.bookings()
    assert (made["body"]["guests"], made["body"]["bookingFieldsResponses"]) == (
        ["jo@example.com"],
        {"title": "The roof"},
    )


async def test_required_notes_are_asked_for_as_the_note(rig, ana):
    with_page(rig, bookingFields=[{"slug": "notes", "type": "textarea", "required": True}])
    assert [it.name for it in (await pick(ana, "sample/intro")).fields] == ["note"]


async def test_a_question_of_an_unknown_kind_is_handed_off(rig, ana):
    with_page(rig, bookingFields=[{"slug": "cv", "type": "file", "required": True}])
    assert "a kind of question that I can't ask" in (await ana.say("find one", meeting())).text


async def test_a_question_added_after_the_card_is_asked_before_anything_is_sent(rig, ana):
    await ana.say("find one", meeting())
    with_page(rig, bookingFields=[{"slug": "title", "type": "text", "required": True}])
    assert "What is the meeting about?" in (await ana.say("yes")).text
    assert await rig.writes() == []


@pytest.mark.parametrize(
    ("page", "said", "sent", "place"),
    [
        ("sample/chat", "In person, at 12 Sample Street, New York", {"type": "address"}, "12 Sample Street, New York"),
        ("sample/chat", "By video, on Cal Video", {"type": "integration", "integration": "cal-video"}, None),
        (
            "https://sample-org.cal.com/dana/visit",
            "1 Elm St",
            {"type": "attendeeAddress", "address": "1 Elm St"},
            "1 Elm St",
        ),
    ],
)
async def test_the_place_is_asked_where_the_host_leaves_it_open(rig, ana, page, said, sent, place):
    await answer(ana, page, said)
    await ana.say("yes")
    assert ((await rig.bookings())[0]["body"]["location"], ana.step.booking.itinerary[0].origin) == (sent, place)


async def test_an_address_that_the_host_keeps_private_is_shown_only_once_it_is_booked(rig, ana):
    with_page(rig, locations=[{"type": "address", "address": "12 Sample Street, New York", "public": False}])
    assert "Sample Street" not in (await pick(ana, "sample-physio/session")).text
    assert "Sample Street" in (await ana.say("yes")).text


async def test_a_request_is_not_called_booked_until_the_host_accepts(rig, ana):
    assert rows(await pick(ana, "sample/review"))["Acceptance"].text == "A request, until they accept it"
    assert (await ana.say("yes")).title.startswith("Requested")
    await later(rig, 5)
    assert ("It is in Sam Sample's calendar." in (await ana.listen())[-1].text, ana.step.requested) == (True, False)


@pytest.mark.parametrize(("hours", "by_hand"), [(48, True), (24, False)])
async def test_a_host_who_accepts_only_at_short_notice_is_shown_so(rig, ana, hours, by_hand):
    with_page(rig, confirmationPolicy={"type": "time", "noticeThreshold": {"unit": "hours", "count": hours}})
    assert ("Acceptance" in rows(await ana.say("find one", meeting()))) is by_hand


@pytest.mark.parametrize(
    ("fault", "told"), [("declined", "Sam Sample declined it."), ("business-cancels", "short of staff")]
)
async def test_a_meeting_that_the_host_calls_off_is_told_with_other_times(rig, ana, fault, told):
    await rig.arm(fault)
    await booked(ana, "sample/review")
    await later(rig, 5)
    heard = await ana.listen()
    assert (told in " ".join(it.text for it in heard), heard[-1].kind, ana.step.booking) == (True, "options", None)


async def test_a_slot_that_is_taken_meanwhile_books_nothing(rig, ana):
    await rig.arm("slot-taken")
    reply = await book(ana, meeting())
    assert ("no longer has that time free" in reply.text, await done(rig), ana.step.attempt) == (True, [], None)


async def test_a_move_keeps_the_reference_and_later_calls_use_the_new_uid(rig, ana):
    await book(ana, meeting())
    reference = ana.step.booking.reference
    assert (rows(await moving(ana))["when"].text, await done(rig)) == ("Mon 15 Jun, 9:30 am EDT", ["create"])
    assert (await ana.say("yes")).title.startswith("Changed")
    await rig.restart()
    await later(rig, 120)
    assert (ana.step.booking.reference, await ana.listen()) == (reference, [])
    await cancelling(ana)
    assert (await ana.say("yes")).title.startswith("Cancelled")
    _, change, cancel = await rig.writes()
    assert (cancel["id"], cancel["took_effect"]) == (change["id"], True)


async def test_an_hour_alone_moves_a_meeting_within_its_own_day(ana):
    await book(ana, meeting())
    await moving(ana, "3pm")
    assert {it.itinerary[0].local_start.day for it in ana.step.search.offers} == {12}
    await moving(ana, "Tuesday")
    assert rows(await moving(ana, "4pm"))["when"].text == "Tue 16 Jun, 4:00 pm EDT"


async def test_the_only_time_near_the_one_named_is_listed_and_not_taken_for_it(rig, ana):
    await book(ana, meeting())
    editing(rig, "GET", "slots", lambda answer: answer.update(data={"2026-06-15": [{"start": "2026-06-15T14:00:00Z"}]}))
    reply = await moving(ana, "Monday at 9:30am")
    assert (reply.kind, "Nothing is free at Mon 15 Jun, 9:30 am EDT." in reply.text) == ("options", True)


async def test_moving_an_accepted_request_warns_that_its_time_is_given_up(rig, ana):
    await booked(ana, "sample/review")
    await later(rig, 5)
    await ana.listen()
    assert "Given up at once" in (await moving(ana)).text
    assert (await ana.say("yes")).title.startswith("Requested")


async def test_what_the_host_forbids_is_on_the_card_and_is_never_sent(rig, ana):
    card = rows(await pick(ana, "sample/interview"))
    assert card["Moving"].text == card["Cancellation"].text == "Only by asking the host"
    await ana.say("yes")
    assert "does not let a meeting be moved" in (await moving(ana)).text
    assert "does not let a meeting be cancelled" in (await cancelling(ana)).text
    assert len(await rig.writes()) == 1


async def test_a_meeting_cannot_be_moved_after_the_hosts_deadline(rig, ana):
    assert rows(await pick(ana, "sample-physio/session"))["Moving"].text.startswith("Free until Thu 11 Jun")
    await ana.say("yes")
    rig.now = ana.step.booking.starts_at - timedelta(hours=23)
    assert "moved this late" in (await moving(ana)).text


async def test_a_meeting_that_the_host_moves_is_followed_to_its_new_uid(rig, ana):
    answers = exchanges(rig)
    await book(ana, meeting())
    await as_the_host(rig, uids(answers)[0], "reschedule", start="2026-06-15T13:30:00Z")
    await later(rig, 60)
    assert "moved to Mon 15 Jun, 9:30 am EDT" in (await ana.listen())[-1].text
    await ana.press(ana.heard[-1].actions[0])
    await ana.say("yes")
    assert await done(rig) == ["create", "change", "cancel"]


async def test_a_meeting_that_the_user_cancels_from_their_email_is_not_offered_again(rig, ana):
    await book(ana, meeting())
    by_them = {"status": "cancelled", "cancelledByEmail": "alex.sample@example.com"}
    editing(rig, "GET", "/bookings/", lambda answer: answer["data"].update(by_them))
    await later(rig, 60)
    assert ana.step.state == "cancelled"


async def test_no_uid_or_key_reaches_the_log_a_message_or_the_model(rig, ana):
    answers = exchanges(rig)
    await ana.say(KEY)
    await book(ana, meeting())
    await moving(ana)
    await ana.say("yes")
    await cancelling(ana)
    meddle = rig.network.meddle

    async def moved_meanwhile(request, forward):
        """Cal.com then refuses the cancellation, in words that name the new uid."""
        if request.url.path.endswith("/cancel"):
            newest.append(
                (await as_the_host(rig, uids(answers)[-1], "reschedule", start="2026-06-16T13:00:00Z"))["uid"]
            )
        return await meddle(request, forward)

    newest, rig.network.meddle = [], moved_meanwhile
    await ana.say("yes")
    await later(rig, 60)
    await ana.say("and now?", "Fine.")
    seen = ana.log_text + "".join(it.snapshot.model_dump_json() for it in rig.model.prompts)
    secrets = [*uids(answers), *newest, "cal_sandbox_key"]
    assert (len(secrets), [it for it in secrets if it in seen]) == (4, [])
    assert (400 in [it.status_code for it in answers], "/bookings/[uid]/cancel" in seen) == (True, True)


@pytest.mark.parametrize(("fault", "made"), [("lost-answer", 1), ("lost-request", 0)])
async def test_with_no_key_a_lost_answer_ends_in_an_honest_question(rig, ana, fault, made):
    await rig.arm(fault)
    await book(ana, meeting())
    await rig.wait(minutes=2)
    asked = (await ana.listen())[-1]
    assert (asked.kind, "can't tell me whether" in asked.text, "email" in asked.text) == ("question", True, True)
    assert (len(await rig.writes()), len(await rig.bookings()), ana.step.booking) == (1, made, None)


@pytest.mark.parametrize("choice", [0, 1])
async def test_with_no_key_no_news_of_a_lost_answer_is_promised(rig, ana, choice):
    await rig.arm("lost-answer")
    await book(ana, meeting())
    await rig.wait(minutes=2)
    told = (await ana.press((await ana.listen())[-1].actions[choice])).text
    assert ("may never find out" in told, "will tell you" in told) == (True, False)


async def test_a_meeting_booked_on_the_users_word_is_changed_only_through_their_email(rig, ana):
    await rig.arm("lost-answer")
    await book(ana, meeting())
    await rig.wait(minutes=2)
    await ana.press((await ana.listen())[-1].actions[-1])
    reply = await moving(ana)
    assert (reply.card, ana.step.purchase.users_word, len(await rig.writes())) == (None, True, 1)


@pytest.mark.parametrize("given", ["before", "after"])
async def test_with_the_users_key_a_lost_answer_is_found_and_can_then_be_cancelled(rig, ana, given):
    if given == "before":
        await ana.say(KEY)
    await rig.arm("lost-answer")
    await rig.arm("list-lag", seconds=20)
    await book(ana, meeting())
    if given == "after":
        await rig.wait(minutes=2)
        await ana.say(KEY)
    await rig.wait(minutes=1)
    assert "it did go through" in (await ana.listen())[-1].text
    await cancelling(ana)
    await ana.say("yes")
    assert [it["operation"] for it in await rig.writes()] == await done(rig) == ["create", "cancel"]


async def test_a_key_that_finds_nothing_proves_nothing(rig, ana):
    await ana.say(KEY)
    await rig.arm("lost-answer")
    await book(ana, meeting(attendee="Jo Other, jo@example.com"))
    await rig.wait(minutes=2)
    assert ((await ana.listen())[-1].kind, len(await rig.bookings())) == ("question", 1)


async def test_a_list_without_our_mark_gives_only_a_likeness(rig, ana):
    await ana.say(KEY)
    await rig.arm("lost-answer")
    editing(rig, "GET", "afterCreatedAt", lambda answer: [it.pop("metadata") for it in answer["data"]])
    await book(ana, meeting())
    await rig.wait(10)
    assert "has one just like it" in " ".join(it.text for it in (*ana.heard, *await ana.listen()))
    await cancelling(ana)
    await ana.say("yes")
    assert await done(rig) == ["create", "cancel"]


async def test_a_refused_key_is_told_at_once_and_the_old_one_is_kept(rig, ana):
    await ana.say(KEY)
    assert "Cal.com refused that key" in (await ana.say("/key calcom cal_wrong_key")).text
    await rig.arm("lost-answer")
    await book(ana, meeting())
    await rig.wait(10)
    assert (ana.step.booking is not None, "cal_wrong_key" in ana.log_text) == (True, False)


async def test_a_key_that_cannot_be_checked_is_saved_and_said_to_be_unchecked(rig, ana):
    await rig.arm("outage")
    assert "I couldn't check it with Cal.com" in (await ana.say(KEY)).text
    assert "I have your Cal.com key" in (await ana.say("/key")).text


async def test_a_crash_after_the_answer_is_recovered_from_the_vault_with_no_key(rig, ana, monkeypatch):
    class Crash(BaseException):
        pass

    def die(*_):
        raise Crash

    await ana.say("find one", meeting())
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(settlement, "succeeded", die)
        await ana.say("yes")
    await rig.restart()
    await rig.wait(minutes=1)
    assert (ana.step.booking.reference, ana.step.purchase.users_word) == ((await rig.writes())[0]["id"], False)
    assert len(await rig.writes()) == 1


@pytest.mark.parametrize("operation", ["change", "cancel"])
@pytest.mark.parametrize("fault", ["lost-answer", "lost-request"])
async def test_a_lost_move_or_cancellation_is_settled_with_no_key(rig, ana, operation, fault):
    await book(ana, meeting())
    await (moving(ana) if operation == "change" else cancelling(ana))
    await rig.arm(fault)
    await ana.say("yes")
    await rig.wait(minutes=3)
    is_changed = ana.step.state == "cancelled" or ana.step.booking.starts_at.day == 15
    assert (is_changed, ana.step.attempt, len(await rig.writes())) == (fault == "lost-answer", None, 2)


async def test_an_empty_table_is_a_live_account(tmp_path):
    async with Rig(tmp_path / "home", providers={"calcom": {}}) as rig:
        [account] = [it.account for it in rig.app.deps.providers]
    assert (account.mode, account.host) == ("live", "https://api.cal.com")
    with pytest.raises(SettingsError, match="no test environment"):
        validated(CalcomAccount, {"mode": "test"}, within="providers.calcom")


async def test_basic_mode_books_moves_and_cancels_from_a_pasted_link(basic):
    ana = await basic.user()
    for words in ("Book https://cal.com/sample/intro next week", "1", "yes", "move it to Tuesday at 4pm", "yes"):
        await ana.say(words)
    await ana.say("cancel my meeting")
    await ana.say("yes")
    assert (await done(basic), (await basic.writes())[1]["body"]["start"]) == (
        ["create", "change", "cancel"],
        "2026-06-16T20:00:00Z",
    )


async def test_in_basic_mode_a_new_link_is_a_new_request_while_a_hand_offs_cost_is_asked(basic):
    ana = await basic.user()
    for words in ("Book https://cal.com/sample/weekly on Friday", "I booked it", "Friday at 10am"):
        asked = await ana.say(words)
    assert "What will it cost?" in asked.text
    assert "sample/intro" in (await ana.say("Book https://cal.com/sample/intro next week")).text
    assert [step.state for step in ana.plans[1].steps.values()] == ["reported"]


async def test_a_number_is_not_taken_for_a_choices_place_where_the_choices_are_amounts(ana):
    asked = await answer(ana, "sample/consultation", ANSWERS[0])
    assert "How big is your team?" in asked.text
    again = await ana.say("3", "Three people, or the third choice?")
    assert "Three people" in again.text and "answer.102-size" not in ana.step.request.values


@pytest.mark.parametrize(
    ("when", "said", "hour"), [("Friday at 11am", "Fri 12 Jun, 11:00 am", 11), ("Friday afternoon", "12:00 pm", 0)]
)
async def test_a_hand_off_keeps_the_time_asked_for_and_is_listed_at_no_other(ana, when, said, hour):
    assert said in (await ana.say("a paid one", meeting("sample/paid", when))).text
    [item] = agenda.items_of(ana.step)
    assert (item.occasion.local_start.hour, item.occasion.is_whole_days) == (hour, not hour)


async def test_a_move_leads_with_its_new_time(ana):
    await booked(ana, "sample/intro")
    card = await moving(ana)
    receipt = await ana.say("yes")
    assert (card.rows[0].label, receipt.rows[1].label) == ("When", "When")


async def test_a_move_is_not_compared_with_another_that_was_declined(ana):
    await book(ana, meeting())
    await moving(ana)
    await ana.say("no")
    assert "on top of what you have paid" not in (await moving(ana, "Tuesday")).text
    card = await ana.say("1")
    assert (card.kind, "Mon 15 Jun" in card.text) == ("proposal", False)


async def test_meetings_with_no_price_have_no_total(ana):
    await ana.say("Two meetings", [meeting(), meeting(when="Monday at 9:30am", plan="same")])
    card = await ana.say("yes")
    assert (card.tracker.title, card.tracker.totals) == ("Your plan", ())
