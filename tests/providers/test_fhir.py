"""The FHIR adapter, against the sandbox's clinics and against Medplum's engine."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import httpx2
import pytest

from sayso.kit import Stage
from sayso.providers.fhir import FHIR, api
from sayso.providers.fhir.clinics import FhirAccount, sandbox_account
from sayso.service.settings.loading import SettingsError, validated
from tests.medplum import medplum  # noqa: F401
from tests.providers.doing import cancelling, recording, sent
from tests.rig import NEW_YORK, Rig, call, rows

BOTH_STYLES = pytest.mark.parametrize("specialty", ["dentist", "doctor"])
PATHS = {"dentist": "dental", "doctor": "doctor"}
HEADERS = {"Authorization": "Bearer sandbox-token", "Content-Type": "application/fhir+json"}
JO = {"patient": "Jo Park, born 2 March 1985", "contact": "Jo Park, +1 212 555 0177"}
MIA = {"patient": "my daughter, Mia Park, born 3 February 2020", "contact": JO["contact"]}
LISTING = {
    "name": "Elsewhere Dental",
    "kinds": ["dentist"],
    "address": "1 Other Street, New York",
    "latitude": 40.74,
    "longitude": -73.99,
    "timezone": "America/New_York",
    "token": "a-token",
    "style": "plain",
}


def find(specialty="dentist", when="Monday", **fields):
    return call("find_appointment", then="propose", specialty=specialty, when=when, **fields)


async def card_for(user, specialty="dentist", **fields):
    options = await user.say("an appointment", find(specialty, **fields))
    card = await user.press(options.actions[0])
    assert card.kind == "proposal", card.text
    return card


async def book(user, specialty="dentist", **fields):
    receipt = await user.press((await card_for(user, specialty, **fields)).actions[0])
    assert receipt.kind == "receipt", receipt.text
    return receipt


async def at_clinic(rig, path, resource=None, method="GET"):
    url = f"http://sandbox/fhir/{path}"
    return (await rig.control.request(method, url, json=resource, headers=HEADERS)).raise_for_status()


async def held(rig, path):
    return [entry["resource"] for entry in (await at_clinic(rig, path)).json().get("entry", [])]


async def clinic_edits(rig, path, **changes):
    await at_clinic(rig, path, (await at_clinic(rig, path)).json() | changes, "PUT")


async def clinic_moves(rig, user):
    times = {"start": "2026-06-16T14:00:00-04:00", "end": "2026-06-16T14:30:00-04:00"}
    await clinic_edits(rig, f"dental/Appointment/{user.step.booking.reference}", **times)


async def slot_status(rig, offer, specialty="dentist"):
    return (await at_clinic(rig, f"{PATHS[specialty]}/Slot/{offer.private['slot']}")).json()["status"]


async def later(rig, user, **span):
    """One look by the monitor, that much later."""
    rig.now += timedelta(**span)
    await rig.wait(1)
    return await user.listen()


def starts(user):
    return [offer.itinerary[0].starts_at.astimezone(NEW_YORK) for offer in user.step.search.offers]


def rewrite(rig, method, part, change):
    """Alter the JSON of the answers to some requests."""

    async def meddle(request, forward):
        response = await forward(request)
        if request.method != method or part not in str(request.url):
            return response
        return httpx2.Response(response.status_code, json=change(json.loads(await response.aread())))

    rig.network.meddle = meddle


def outcome(status, words):
    issue = {"severity": "error", "code": "processing", "details": {"text": words}}
    return httpx2.Response(status, json={"resourceType": "OperationOutcome", "issue": [issue]})


def creates(request, kind="Appointment"):
    return request.method == "POST" and request.url.path.endswith(kind)


async def test_a_window_lists_only_its_own_times_and_picking_one_asks_for_the_birth_date(rig):
    jo = await rig.user("jo", sample=False)
    options = await jo.say("a dentist", find(when="next week, mornings only"))
    times = starts(jo)[: len(options.options)]
    assert (times, {it.day for it in times}) == (sorted(times), {15, 16, 17, 18, 19})
    assert all(it.hour < 12 for it in times)
    assert "Mon 15 Jun" in options.text and "price unknown" in options.text

    await jo.say("I'm Jo Park, +1 212 555 0177", call("note", details=JO["contact"]), "")
    question = await jo.say("the second one", call("propose", step=jo.step.id, operation="book", option=2))
    assert (question.kind, "date of birth" in question.text) == ("question", True)
    card = await jo.say("2 March 1985")
    shown = rows(card)
    assert (datetime.fromisoformat(shown["when"].value), await rig.writes()) == (times[1], [])
    assert (shown["Price"].text, shown["Cancellation"].text) == ("unknown", "unknown")

    await jo.say("yes")
    (made,) = await held(rig, "dental/Appointment")
    assert (datetime.fromisoformat(made["start"]), await sent(rig)) == (times[1], ["customer", "slot", "create"])


async def test_a_child_is_the_patient_and_the_user_is_her_guardian(rig, ana):
    options = await ana.say("my daughter, on Monday", find("doctor", patient="my daughter"))
    question = await ana.press(options.actions[0])
    assert (question.kind, "date of birth" in question.text) == ("question", True)
    card = await ana.say("Mia", call("find_appointment", step=ana.step.id, patient="Mia Park, born 3 February 2020"))
    assert rows(card)["patient"].text == "Mia Park, born 3 Feb 2020"
    await ana.say("yes")
    (patient,), (made,) = await held(rig, "doctor/Patient"), await held(rig, "doctor/Appointment")
    assert (patient["name"][0]["given"], patient["birthDate"]) == (["Mia"], "2020-02-03")
    assert f"Guardian: {rows(card)['contact'].text}" in made["comment"]
    assert "Mia" not in repr(rig.store.state("ana").chat.profile)


@BOTH_STYLES
async def test_the_reason_for_a_visit_is_on_the_card_and_reaches_the_clinic_only_with_the_booking(rig, ana, specialty):
    requests = recording(rig)
    card = await card_for(ana, specialty, reason="Jaw pain")
    assert rows(card)["reason"].text == "Jaw pain"
    assert requests
    assert not any("Jaw" in f"{it.url} {it.content}" for it in requests)
    await ana.say("yes")
    (made,) = await held(rig, f"{PATHS[specialty]}/Appointment")
    assert made["reasonCode"] == [{"text": "Jaw pain"}]


async def test_the_nearest_to_a_named_time_comes_first(ana):
    await ana.say("a dentist", find(when="Monday at 2:10 pm"))
    gaps = [abs(it - datetime(2026, 6, 15, 14, 10, tzinfo=NEW_YORK)) for it in starts(ana)]
    assert len(gaps) > 1 and gaps == sorted(gaps)


async def test_filters_that_a_server_ignores_are_applied_again(rig, ana):
    def loosely(bundle):
        first, second, third, *_ = (entry["resource"] for entry in bundle["entry"])
        first["status"] = "busy"
        second |= {"start": "2026-06-23T09:00:00-04:00", "end": "2026-06-23T09:30:00-04:00"}
        wanted.append(third["id"])
        return bundle | {"entry": bundle["entry"][:3]}

    wanted = []
    rewrite(rig, "GET", "Slot?", loosely)
    await ana.say("a dentist", find())
    assert [offer.private["slot"] for offer in ana.step.search.offers] == wanted


@pytest.mark.parametrize(("change", "pages"), [({}, api.MOST_PAGES), ({"scheme": "https"}, 1)])
async def test_paging_is_capped_and_never_leaves_the_origin(rig, ana, change, pages):
    def endless(bundle):
        asked.append(bundle)
        following = httpx2.URL(bundle["link"][0]["url"]).copy_with(**change)
        return bundle | {"link": [{"relation": "next", "url": str(following)}]}

    asked = []
    rewrite(rig, "GET", "Slot?", endless)
    reply = await ana.say("a dentist", find())
    assert (len(asked), "another server" in reply.text) == (pages, bool(change))


async def test_a_clinic_that_fails_loses_only_its_own_slots(tmp_path):
    def with_a_broken_one(url):
        account = sandbox_account(url)
        dental = account.clinics[0]
        broken = dental.but(name="Broken Dental", url=f"{url}/fhir/nowhere")
        return account.but(clinics=(broken, dental.but(schedules=("cleaning",))))

    async with Rig(tmp_path / "home", adapters=[replace(FHIR, sandbox=with_a_broken_one)]) as rig:
        ana = await rig.user()
        await ana.say("a dentist", find())
        assert {(it.seller, it.title) for it in ana.step.search.offers} == {("Make-Believe Dental", "Cleaning")}


async def test_a_slot_that_is_moved_after_the_card_is_not_booked(rig, ana):
    await card_for(ana)
    rewrite(rig, "GET", "Slot/", lambda slot: slot | {"start": "2026-06-15T08:00:00-04:00"})
    await ana.say("yes")
    assert await rig.writes() == []


@BOTH_STYLES
async def test_a_lost_race_books_nothing_and_brings_a_fresh_list(rig, ana, specialty):
    await card_for(ana, specialty)
    lost = ana.step.proposal.offer
    await rig.arm("slot-taken")
    reply = await ana.say("yes")
    assert (reply.kind, await rig.bookings(), await slot_status(rig, lost, specialty)) == ("options", [], "busy")
    assert lost.key not in [offer.key for offer in ana.step.search.offers]


@BOTH_STYLES
async def test_of_two_users_racing_for_a_slot_one_gets_it(rig, ana, specialty):
    async def ben_gets_in_first(request, forward):
        if request.method == "PUT" or creates(request):
            rig.network.meddle = None
            await ben.say("yes")
        return await forward(request)

    ben = await rig.user("ben")
    await card_for(ana, specialty)
    await card_for(ben, specialty, **JO)
    rig.network.meddle = ben_gets_in_first
    assert (await ana.say("yes")).kind == "options"
    assert [write["id"] for write in await rig.bookings()] == [ben.step.booking.reference]


async def test_a_refused_appointment_frees_the_slot(rig, ana):
    async def refuse(request, forward):
        return outcome(422, "New patients must ring first.") if creates(request) else await forward(request)

    await card_for(ana)
    offer, rig.network.meddle = ana.step.proposal.offer, refuse
    assert "New patients must ring first" in (await ana.say("yes")).text
    assert (await sent(rig), await slot_status(rig, offer)) == (["customer", "slot", "slot"], "free")


@pytest.mark.parametrize(
    ("specialty", "fault", "operation", "writes", "booked"),
    [
        ("dentist", "lost-answer", "customer", "customer slot create", True),
        ("dentist", "lost-request", "customer", "customer", False),
        ("dentist", "lost-answer", "slot", "customer slot", False),
        ("dentist", "lost-request", "slot", "customer slot", False),
        ("dentist", "lost-answer", "create", "customer slot create", True),
        ("dentist", "lost-request", "create", "customer slot create", False),
        ("doctor", "lost-answer", "create", "customer create", True),
        ("doctor", "lost-request", "create", "customer create", False),
    ],
)
async def test_a_lost_write_is_never_resent_and_ends_known(rig, ana, specialty, fault, operation, writes, booked):
    await card_for(ana, specialty)
    await rig.arm(fault, operation=operation)
    await ana.say("yes")
    await later(rig, ana, minutes=6)
    assert (await sent(rig), len(await rig.bookings())) == (writes.split(), int(booked))
    assert (ana.step.attempt, ana.step.booking is not None) == (None, booked)


async def test_an_appointment_that_is_slow_to_be_listed_is_waited_for(rig, ana):
    await card_for(ana, "doctor")
    await rig.arm("list-lag")
    await rig.arm("lost-answer")
    assert "unknown" in (await ana.say("yes")).text
    assert [message.kind for message in await later(rig, ana, minutes=1)] == ["receipt"]
    assert len(await rig.bookings()) == 1


async def test_a_server_that_keeps_no_key_of_ours_is_matched_by_patient_and_slot(rig, ana):
    def bare(bundle):
        for entry in bundle["entry"]:
            del entry["resource"]["comment"]
        return bundle

    await card_for(ana, "doctor")
    rewrite(rig, "GET", "Appointment?", bare)
    await rig.arm("lost-answer")
    assert "I take it to be this one" in (await ana.say("yes")).text


async def test_a_create_that_cannot_be_read_back_is_not_taken_for_a_refusal(rig, ana):
    async def tersely(request, forward):
        request.headers.pop("prefer", None)
        return outcome(404, "Not yet.") if "Appointment/" in request.url.path else await forward(request)

    await card_for(ana)
    offer, rig.network.meddle = ana.step.proposal.offer, tersely
    assert (await ana.say("yes")).kind == "receipt"
    assert (len(await rig.bookings()), await slot_status(rig, offer)) == (1, "busy")


@BOTH_STYLES
@pytest.mark.parametrize("fault", [None, "lost-answer", "lost-request"])
async def test_cancelling_is_sent_once_and_frees_the_slot_if_it_worked(rig, ana, specialty, fault):
    await book(ana, specialty)
    card = await cancelling(ana)
    assert rows(card)["Fee"].text == "unknown"
    if fault:
        await rig.arm(fault)
    await ana.say("yes")
    await later(rig, ana, minutes=2)
    (made,) = await held(rig, f"{PATHS[specialty]}/Appointment")
    expected = ("booked", "busy", "booked") if fault == "lost-request" else ("cancelled", "free", "cancelled")
    assert (
        made["status"],
        await slot_status(rig, ana.step.purchase.offer, specialty),
        ana.step.booking.stage,
    ) == expected
    assert (ana.step.attempt, len(await rig.writes())) == (
        None,
        {"dentist": 4 + (made["status"] == "cancelled"), "doctor": 3}[specialty],
    )


@pytest.mark.parametrize("fault", ["lost-answer", "lost-request"])
async def test_a_cancellation_stands_though_freeing_the_slot_is_lost(rig, ana, fault):
    await book(ana)
    await cancelling(ana)
    await rig.arm(fault, operation="slot")
    assert (await ana.say("yes")).kind == "receipt"
    assert (ana.plans[0].state, (await sent(rig))[3:]) == ("cancelled", ["cancel", "slot"])


async def test_a_slot_that_the_clinic_has_since_blocked_is_not_freed(rig, ana):
    await book(ana)
    await clinic_edits(rig, f"dental/Slot/{ana.step.purchase.offer.private['slot']}", status="busy-unavailable")
    await cancelling(ana)
    await ana.say("yes")
    assert (ana.plans[0].state, await slot_status(rig, ana.step.purchase.offer)) == ("cancelled", "busy-unavailable")


async def test_when_the_clinic_cancels_its_words_come_with_a_way_forward(rig, ana):
    await book(ana)
    await rig.arm("business-cancels")
    (news,) = await later(rig, ana, hours=4)
    assert ("The practitioner is away." in news.text, news.kind) == (True, "options")
    assert len(await rig.bookings()) == 1


async def test_the_time_that_a_clinic_cancelled_is_not_proposed_again(rig, ana):
    await book(ana, "doctor")
    await rig.arm("business-cancels")
    assert [message.kind for message in await later(rig, ana, hours=4)] == ["options"]


async def test_a_move_is_told_and_voids_a_card_to_cancel_the_old_time(rig, ana):
    await book(ana)
    await cancelling(ana)
    await clinic_moves(rig, ana)
    card = await ana.say("yes")
    assert (rows(card)["Moved to"].text, "cancel" in await sent(rig)) == ("Tue 16 Jun, 2:00 pm EDT", False)
    await ana.say("no")
    (news,) = await later(rig, ana, hours=4)
    assert "moved it to Tue 16 Jun, 2:00 pm" in news.text


async def test_a_moved_appointment_is_shown_at_its_new_time(rig, ana):
    await book(ana)
    await clinic_moves(rig, ana)
    await later(rig, ana, hours=4)
    card = await ana.say("Cancel it")  # the notice's own choice
    assert ("Tue 16 Jun" in rows(card)["when"].text, "Tue 16 Jun" in ana.step.label) == (True, True)


async def test_a_request_is_not_called_booked_until_the_clinic_accepts(rig, ana):
    rewrite(rig, "POST", "Appointment", lambda made: made | {"status": "pending"})
    assert (await book(ana)).title.startswith("Requested")
    (news,) = await later(rig, ana, hours=1)
    assert ("has it booked" in news.text, ana.step.booking.stage) == (True, Stage.BOOKED)


@pytest.mark.parametrize(
    ("status", "days", "stage", "ending"),
    [
        ("booked", 6, Stage.BOOKED, "completed"),
        ("fulfilled", 1, Stage.COMPLETED, "completed"),
        ("under-review", 1, Stage.BOOKED, None),
    ],
)
async def test_it_ends_on_the_clinics_word_or_by_the_clock(rig, ana, status, days, stage, ending):
    await book(ana)
    rewrite(rig, "GET", "Appointment/", lambda made: made | {"status": status})
    await later(rig, ana, days=days)
    assert (ana.step.booking.status, ana.step.booking.stage, ana.step.ending) == (status, stage, ending)


async def test_a_request_that_is_never_accepted_is_not_closed_as_kept(rig, ana):
    await book(ana)
    rewrite(rig, "GET", "Appointment/", lambda made: made | {"status": "pending"})
    (news,) = await later(rig, ana, days=6)
    assert ("did not accept it in time" in news.text, ana.step.ending) == (True, None)


async def test_an_appointment_given_to_another_patient_is_not_cancelled(rig, ana):
    await book(ana)
    other = [{"actor": {"reference": "Patient/other"}, "status": "accepted"}]
    await clinic_edits(rig, f"dental/Appointment/{ana.step.booking.reference}", participant=other)
    assert "another record" in (await cancelling(ana)).text


async def test_two_users_with_one_name_and_birth_date_keep_their_own_records(rig, ana):
    ben = await rig.user("ben")
    await book(ana, **JO)
    await book(ben, **JO | {"contact": "Jo Park, +1 212 555 0188"})
    await book(ana, when="Tuesday", **JO)
    hers, his = (user.step.booking.private["patient"] for user in (ana, ben))
    assert ({it["id"] for it in await held(rig, "dental/Patient")}, hers != his) == ({hers, his}, True)
    assert his in ben.log_text
    assert not any(secret in ben.log_text for secret in (hers, "5550177", "sandbox-token"))


@pytest.mark.parametrize(
    ("records", "added"),
    [
        ([("Jo", "(212) 555-0177")], 0),
        ([("Joanna", "+12125550177"), ("Jo", "555-0177")], 1),
        ([("Jo", "+12125550177")] * 2, 1),
    ],
)
async def test_a_clinics_record_is_used_only_if_it_is_the_one_clear_match(rig, ana, records, added):
    for given, phone in records:
        details = {"name": [{"given": [given], "family": "Park"}], "telecom": [{"system": "phone", "value": phone}]}
        await at_clinic(
            rig, "dental/Patient", {"resourceType": "Patient", "birthDate": "1985-03-02", **details}, "POST"
        )
    for day in ("Monday", "Tuesday")[: 1 + added]:  # doubt adds one record, not one each time
        await book(ana, when=day, **JO)
    assert len(await held(rig, "dental/Patient")) == len(records) + added


async def test_medplum_is_booked_and_cancelled_though_the_claims_answer_is_lost(tmp_path, medplum):  # noqa: F811
    async def lose_the_claims_answer(response):
        if response.request.method == "PUT":
            rig.app.deps.client.event_hooks["response"].clear()
            raise httpx2.ReadError("lost")

    settings = {"fhir": {"mode": "test", "clinics": [LISTING | {"url": medplum}]}}
    async with (
        httpx2.AsyncClient(base_url=medplum, trust_env=False) as clinic,
        Rig(tmp_path / "home", providers=settings) as rig,
    ):

        async def add(kind, **fields):
            return (await clinic.post(kind, json={"resourceType": kind, **fields})).raise_for_status().json()["id"]

        async def only(kind):
            (entry,) = (await clinic.get(kind)).json()["entry"]
            return entry["resource"]

        schedule = await add("Schedule", actor=[{"reference": "Practitioner/1", "display": "Dr. Else"}])
        times = {"start": "2026-06-15T14:00:00Z", "end": "2026-06-15T14:20:00Z"}
        await add("Slot", schedule={"reference": f"Schedule/{schedule}"}, status="free", **times)

        jo = await rig.user("jo", sample=False)
        rig.app.deps.client.event_hooks["response"].append(lose_the_claims_answer)
        await book(jo, **MIA)
        assert ((await only("Appointment"))["status"], (await only("Slot"))["status"]) == ("booked", "busy")
        assert (await only("Patient"))["contact"][0]["name"] == {"given": ["Jo"], "family": "Park"}

        await cancelling(jo)
        await jo.say("yes")
        slot = await only("Slot")
        assert ((await only("Appointment"))["status"], slot["status"]) == ("cancelled", "free")
        assert "identifier" not in slot


@pytest.mark.parametrize(
    ("urls", "complaint"), [(["http://clinic.example"], "https"), (["https://a.example", "https://b.example"], "name")]
)
def test_an_unsafe_list_of_clinics_is_refused(urls, complaint):
    table = {"mode": "live", "clinics": [LISTING | {"url": url} for url in urls]}
    with pytest.raises(SettingsError, match=complaint):
        validated(FhirAccount, table, within="providers.fhir")


async def check_up_to_move(user):
    """Book a check-up, and return its step with the next day's free times, by kind."""
    await user.say("a dentist", find(when="Tuesday"))
    kinds = {it.title: [] for it in user.step.search.offers}
    for offer in user.step.search.offers:
        kinds[offer.title].append(offer)
    await user.say("no")
    options = await user.say("a dentist", find())
    assert "Dental check-up" in options.text and "Cleaning" in options.text
    await user.press(next(it for it in options.choices if picks(user, it).title == "Dental check-up"))
    await user.say("yes")
    return user.step, kinds


def picks(user, action):
    step = next(step for plan in user.plans for step in plan.steps.values() if step.id == action.command.step)
    return next(it for it in step.search.offers if it.key == action.command.key)


async def test_a_moved_visit_never_becomes_another_kind_unless_the_user_picks_it(rig, ana):
    old, free = await check_up_to_move(ana)
    taken = free["Dental check-up"][0]
    await clinic_edits(rig, f"dental/Slot/{taken.private['slot']}", status="busy")
    wanted = taken.itinerary[0].local_start
    options = await ana.say("move it", call("find_appointment", step=old.id, when=f"Tuesday at {wanted:%I:%M%p}"))
    assert options.kind == "options" and 'no "Dental check-up" free then' in options.text
    assert picks(ana, options.choices[0]).title == "Dental check-up"
    assert "ask me to" not in options.text
    card = rows(await ana.press(next(it for it in options.choices if picks(ana, it).title == "Cleaning")))
    assert (card["visit"].was, card["With"].was, card["Length"].was) == ("Dental check-up", "Dr. Mona Mockley", "")


async def test_a_visit_is_moved_at_once_to_the_same_kind_at_the_time_named(ana):
    old, free = await check_up_to_move(ana)
    when = f"Tuesday at {free['Dental check-up'][0].itinerary[0].local_start:%I:%M%p}"
    card = await ana.say("move it", call("find_appointment", step=old.id, when=when))
    assert rows(card)["visit"].text == "Dental check-up"
    assert [row.label for row in card.rows if row.was] == ["When"]


async def test_the_next_free_times_keep_to_the_part_of_the_day_asked_for(ana):
    setback = await ana.say("a dentist", find(when="Sunday afternoon"))
    await ana.press(next(it for it in setback.actions if it.label == "Show the next free times"))
    assert min(it.itinerary[0].local_start.hour for it in ana.step.search.offers) >= 12


async def test_cancelling_speaks_of_no_loss_where_no_charge_is_known(ana):
    await book(ana)
    card = await cancelling(ana)
    receipt = await ana.press(card.actions[0])
    assert card.actions[0].label == "Cancel the appointment (fee unknown)"
    assert rows(receipt)["Fee"].text == "unknown" and "You los" not in card.text + receipt.text
