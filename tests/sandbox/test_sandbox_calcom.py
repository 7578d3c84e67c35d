"""Cal.com's stand-in, driven by requests written from its specification."""

import pytest

from tests import calcom_spec

KEY = {"authorization": "Bearer cal_sandbox_key"}
INTRO, CONSULTATION, REVIEW, CHAT, INTERVIEW, PHYSIO = 101, 102, 103, 104, 105, 201
ATTENDEE = {"name": "Alex Sample", "email": "alex.sample@example.com", "timeZone": "Europe/London"}
ANSWERS = {"topic": "Growth", "size": "Just me", "areas": ["Design"], "years": 2, "returning": False}
VERSIONS = {"event-types": "2024-06-14", "slots": "2024-09-04", "bookings": "2024-08-13"}


class Attendee:
    def __init__(self, caller):
        self.http, self.answers = caller.http, []

    async def send(self, path, body=None, headers=None, **query):
        headers = {"cal-api-version": VERSIONS[path.split("/")[0]], **(headers or {})}
        method = "GET" if body is None else "POST"
        self.answers.append(
            await self.http.request(method, f"/calcom/v2/{path}", json=body, params=query, headers=headers)
        )
        return self.answers[-1]

    async def data(self, path, body=None, headers=None, **query):
        return (await self.send(path, body, headers, **query)).raise_for_status().json()["data"]

    async def slots(self, page=INTRO, start="2027-01-07", end="2027-01-12", **more):
        days = await self.data("slots", eventTypeId=page, start=start, end=end, **more)
        return [slot["start"].replace("+00:00", "Z") for day in days.values() for slot in day]

    async def order(self, page=INTRO, **changes):
        return {"eventTypeId": page, "start": (await self.slots(page))[0], "attendee": ATTENDEE} | changes

    async def book(self, page=INTRO, **changes):
        return await self.data("bookings", await self.order(page, **changes))


@pytest.fixture
async def sandbox(start):
    return await start(headers={"accept": "application/json"})


@pytest.fixture
def alex(sandbox):
    return Attendee(sandbox)


def error(answer):
    return answer.status_code, answer.json()["error"]["message"]


async def test_every_answer_fits_cal_coms_own_specification(alex, sandbox, clock):
    calcom_spec.load()
    for user in ("sample", "sample-physio", "nobody"):
        await alex.data("event-types", username=user)
    await alex.data("event-types", username="dana", orgSlug="sample-org")
    await alex.slots(format="range", timeZone="Asia/Tokyo")
    await alex.book(CONSULTATION, bookingFieldsResponses=ANSWERS, attendee=ATTENDEE | {"phoneNumber": "+12025550143"})
    await sandbox.arm("declined")
    await alex.book(REVIEW)
    first = await alex.book(metadata={"key": "value"})
    moved = await alex.data(f"bookings/{first['uid']}/reschedule", {"start": (await alex.slots())[3]})
    await alex.data(f"bookings/{moved['uid']}/cancel", {"cancellationReason": "Away"})
    clock.advance(minutes=1)
    listed = await alex.data("bookings", headers=KEY)
    await alex.send(f"bookings/{first['uid']}")
    await alex.send("bookings/unknown")
    for answer in alex.answers:
        calcom_spec.check(answer)
    assert sorted(it["status"] for it in listed) == ["accepted", "cancelled", "cancelled", "rejected"]


async def test_the_specification_refuses_a_field_that_it_does_not_list(alex):
    calcom_spec.load()
    with pytest.raises(AssertionError, match="refuses the body"):
        calcom_spec.check(await alex.send("bookings", await alex.order(idempotencyKey="1")))


@pytest.mark.parametrize("path", ["event-types", "slots", "bookings", "bookings/any"])
async def test_a_wrong_version_finds_nothing(alex, path):
    status, message = error(await alex.send(path, headers={"cal-api-version": "2024-04-15"}))
    assert (status, "cal-api-version" in message) == (404, True)


async def test_slots_are_on_weekdays_and_listed_by_day_in_the_zone_asked_for(alex):
    days = await alex.data("slots", eventTypeId=INTRO, start="2027-01-08", end="2027-01-11", timeZone="Asia/Tokyo")
    assert set(days) <= {"2027-01-08", "2027-01-09", "2027-01-11", "2027-01-12"}
    assert days["2027-01-09"][-1]["start"].endswith(":00.000+09:00")


async def test_a_hidden_page_and_a_teams_have_slots_but_no_description(alex):
    for owner, slug in (("username", "hidden"), ("teamSlug", "demo")):
        assert await alex.data("event-types", username="sample", eventSlug=slug) == []
        assert await alex.data("slots", eventTypeSlug=slug, start="2027-01-07", end="2027-01-07", **{owner: "sample"})
    missing = await alex.send("slots", eventTypeSlug="no", username="sample", start="2027-01-07", end="2027-01-07")
    assert missing.status_code == 404


async def test_a_booked_time_is_gone_from_all_of_its_hosts_pages_until_it_is_cancelled(alex):
    before, order = await alex.slots(REVIEW), await alex.order()
    made = await alex.data("bookings", order)
    assert await alex.slots(REVIEW) == before[1:]
    assert await alex.slots(bookingUidToReschedule=made["uid"]) == before
    assert error(await alex.send("bookings", order))[0] == 400
    await alex.data(f"bookings/{made['uid']}/cancel", {})
    assert await alex.slots(REVIEW) == before


@pytest.mark.parametrize(
    "when", ["2027-01-10T15:00:00Z", "2027-01-07T15:10:00Z", "2027-01-05T16:00:00Z", "2027-01-07T10:00:00-05:00"]
)
async def test_a_closed_misaligned_imminent_or_local_time_is_refused(alex, when):
    assert (await alex.send("bookings", await alex.order(start=when))).status_code == 400


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"topic": None}, "topic"),
        ({"size": "Three"}, "size"),
        ({"areas": ["Design", "Law"]}, "areas"),
        ({"areas": "Design"}, "areas"),
        ({"years": "2"}, "years"),
        ({"returning": "no"}, "returning"),
        ({"colour": "red"}, "colour"),
        ({}, "attendeePhoneNumber"),
    ],
)
async def test_a_missing_mistyped_or_unlisted_answer_is_refused(alex, changes, named):
    order = await alex.order(CONSULTATION, bookingFieldsResponses=ANSWERS | changes)
    status, message = error(await alex.send("bookings", order))
    assert (status, named in message) == (400, True)


async def test_a_location_must_be_one_of_the_pages(alex):
    assert (await alex.send("bookings", await alex.order(location={"type": "address"}))).status_code == 400
    assert (await alex.book(CHAT, location={"type": "address"}))["location"] == "12 Sample Street, New York"
    by_default = await alex.book(CHAT)
    assert by_default["location"] == f"https://app.cal.com/video/{by_default['uid']}"


async def test_a_move_cancels_the_booking_and_links_it_to_one_with_a_new_uid(alex):
    old, start = await alex.book(), (await alex.slots())[0]
    new = await alex.data(f"bookings/{old['uid']}/reschedule", {"start": start})
    old = await alex.data(f"bookings/{old['uid']}")
    assert (old["status"], old["rescheduledToUid"]) == ("cancelled", new["uid"])
    assert (new["status"], new["rescheduledFromUid"], new["start"]) == ("accepted", old["uid"], start)
    assert (await alex.send(f"bookings/{old['uid']}/cancel", {})).status_code == 400


async def test_a_host_can_forbid_cancelling_and_moving(alex, clock):
    fixed, late = await alex.book(INTERVIEW), await alex.book(PHYSIO)
    clock.advance(hours=36)
    for booking, page in ((fixed, INTERVIEW), (late, PHYSIO)):
        moved = await alex.send(f"bookings/{booking['uid']}/reschedule", {"start": (await alex.slots(page))[-1]})
        assert error(moved) == (400, "This booking cannot be rescheduled.")
    assert [(await alex.send(f"bookings/{it['uid']}/cancel", {})).status_code for it in (fixed, late)] == [400, 200]


@pytest.mark.parametrize(("page", "status"), [(106, 400), (107, 400), (108, 400), (109, 400), (110, 401), (999, 404)])
async def test_a_page_that_needs_more_than_a_request_is_not_booked(alex, sandbox, page, status):
    assert (await alex.send("bookings", await alex.order() | {"eventTypeId": page})).status_code == status
    assert [it["took_effect"] for it in await sandbox.ledger()] == [False]


async def test_a_list_needs_the_key_and_holds_only_its_own_holders_bookings(alex, sandbox):
    ours = await alex.book()
    await alex.book(attendee=ATTENDEE | {"email": "other@example.com"})
    await Attendee(sandbox.scoped("ben")).book()
    assert [it["uid"] for it in await alex.data("bookings", headers=KEY)] == [ours["uid"]]
    for headers in ({}, {"authorization": "Bearer cal_wrong"}):
        assert (await alex.send("bookings", headers=headers)).status_code == 401
