"""What a user hands over in secret reaches their vault, and nothing else."""

from dataclasses import replace

import pytest

from sayso.kit import Values
from sayso.providers.uber import UBER
from sayso.scaffold.adapter_calls.context import CallContext
from sayso.scaffold.inbound import inbox
from sayso.scaffold.inbound.withholding import withhold
from tests.rig import Rig

KEY = "Zq7_MixedCase-4111111111111111"
UUID = "5ec2e700-bcd2-4e5f-8a7b-123456789abc"
WHERE = "Make one under Settings."


@pytest.fixture
async def rig(tmp_path):
    async with Rig(tmp_path, adapters=[replace(UBER, own_key=WHERE)]) as rig:
        yield rig


async def own_key(rig, user="ana"):
    return (await CallContext(rig.work(user), rig.app.deps.providers[0]).open(Values())).own_key


def vault(rig):
    return rig.store.secrets_of("ana").under("")


@pytest.mark.parametrize("typed", ["/key uber {}", "/Key Uber {}", ' /KEY uber: "{}"\n', "/key@sayso_bot uber\n<{}>"])
async def test_a_key_reaches_its_owners_calls_as_it_was_typed_and_is_not_logged(rig, typed):
    ana, _ = await rig.user(), await rig.user("bo")
    assert "saved your Uber key" in (await ana.say(typed.format(KEY))).text
    assert (await own_key(rig), await own_key(rig, "bo")) == (KEY, None)
    assert "Zq7" not in ana.log_text
    assert list(vault(rig).values()) == [KEY]


async def test_a_key_can_be_asked_about_replaced_and_dropped(rig):
    ana = await rig.user()
    assert WHERE in (await ana.say("/key")).text
    await ana.say("/key uber first-key-1")
    await ana.say(f"/key uber {KEY}")
    assert "I have your Uber key" in (await ana.say("/key uber")).text
    assert await own_key(rig) == KEY
    await ana.say("/key Uber OFF")
    assert vault(rig) == {}
    assert WHERE in (await ana.say("/key")).text


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("/key {}", "name the provider first"),
        ("/key {} uber", "name the provider first"),
        ("/key nobody {}", "name the provider first"),
        ("/key uber {} thanks", "not a key"),
        ("/key uber {}é", "not a key"),
        ("/kye uber {}", "Did you mean /key?"),
        ("/token uber {}", "no command /token"),
        ("ok, here you go\n/key uber {}", "/key PROVIDER KEY"),
        ("key uber {}", "/key PROVIDER KEY"),
        ("my key is abc_live_Zq70123456789abcdef, use it", "/key PROVIDER KEY"),
        ("/link uber abc_live_Zq70123456789abcdef", "/key PROVIDER KEY"),
    ],
)
async def test_a_key_given_wrongly_is_kept_nowhere_and_leaves_the_old_one(rig, typed, told):
    ana = await rig.user()
    await ana.say("/key uber first-key-1")
    assert told in (await ana.say(typed.format(KEY))).text
    assert "zq7" not in ana.log_text.lower()
    assert list(vault(rig).values()) == ["first-key-1"]
    assert not rig.model.prompts


@pytest.mark.parametrize(
    "address",
    [
        "https://calendar.google.com/calendar/ical/ana%40example.com/private-s3cr3t/basic.ics",
        "calendar.google.com/calendar/ical/ana%40example.com/private-s3cr3t/basic.ics",
        "webcal://p01-caldav.icloud.com/published/2/s3cr3t",
        "https://p01-calendars.icloud.com/published/2/s3cr3t",
        "https://outlook.office365.com/owa/calendar/1@example.com/s3cr3t/calendar.html",
        "HTTPS://EXAMPLE.COM/s3cr3t/CALENDAR.ICS?key=1",
        "https://cloud.example.com/remote.php/dav/public-calendars/s3cr3t?export",
        "https://ana@example.com:s3cr3t@dav.example.com/ana/work/",
        "https://example.com/feed?token=s3cr3t&format=ical",
    ],
)
@pytest.mark.parametrize("typed", ["{}", "Here's my diary ({}), find me a dentist", "/diary {}"])
def test_an_address_that_is_plainly_a_calendars_is_hidden_wherever_it_is(address, typed):
    kept = withhold(typed.format(address))
    assert (kept.kind, kept.secret) == ("address", None)
    assert "s3cr3t" not in kept.text


@pytest.mark.parametrize(
    "text",
    [
        "Book https://cal.com/dav/ical-help next week",
        "Put it in my calendar at 10:30, and mail ana@example.com",
        "Can I have a booking.ics for ord_0000AZk3jd8Hs72KdlsQ1x?",
        "https://example.com:8443/physics/olympics",
        "Book cal.com/booking-desk/IntroductoryCall30Minutes or cal.com/ana/video?month=2026-06",
        "https://example.com/booking/internationalconference https://example.com/video/72345678901234567890",
        f"Close {UUID}, task_{UUID} and https://example.com/tasks/{UUID}?uuid={UUID}",
        "key is under the mat",
        "/sandbox lost_reply",
        "/sandbx surge",
    ],
)
def test_ordinary_words_and_links_are_left_alone(text):
    assert (withhold(text).text, withhold(text).kind) == (text, None)


@pytest.mark.parametrize("typed", ["calendar {}", "Sure: /calendar {}", "/calender {}", "/cal {}", "/ical {}"])
def test_any_address_is_hidden_after_what_was_meant_as_the_command(typed):
    assert withhold(typed.format("https://example.com/s3cr3t")).text == typed.format("[hidden]")


async def test_a_stray_address_reaches_no_model_then_or_later_and_the_command_is_told(rig):
    ana = await rig.user()
    assert "/calendar" in (await ana.say("use https://example.com/s3cr3t.ics please")).text
    await ana.connection.receive(inbox.filled_form(1, {"note": {"words": "webcal://example.com/s3cr3t"}}))
    assert "/calendar" in (await ana.handled()).text
    await ana.say("hello", "Hello.")
    assert "s3cr3t" not in ana.log_text + repr(rig.model.prompts)


@pytest.mark.parametrize("token", ["mK3vQ8wZr5TnB2xYcD7fHj", "mKxvQawZrbTnBcxYcDefHj", UUID])
@pytest.mark.parametrize(
    "link",
    [
        "https://cal.com/booking/{}?cancel=true",
        "(cal.com/reschedule/{})",
        "https://app.cal.com/video/{}",
        "https://cal.com/sample/intro?month=2026-06&rescheduleUid={}",
        "https://safelinks.example.com/?url=https%3A%2F%2Fcal.com%2Fbooking%2F{}",
    ],
)
def test_a_link_with_a_bookings_token_is_hidden(link, token):
    assert withhold(f"move {link.format(token)} please").text == "move [hidden] please"


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("cancel https://cal.com/booking/{}", "without the link"),
        ("my key is sand_{}", "Sayso's settings"),
        ("API_KEY=prod_{}", "Sayso's settings"),
    ],
)
async def test_a_pasted_credential_reaches_neither_the_log_nor_a_model(rig, typed, told):
    ana = await rig.user()
    assert told in (await ana.say(typed.format(UUID))).text
    await ana.connection.receive(inbox.filled_form(1, {"note": {"words": typed.format(UUID)}}))
    await ana.handled()
    await ana.say("hello", "Hello.")
    assert UUID not in ana.log_text + repr(rig.model.prompts)


async def test_a_forwarded_command_is_neither_obeyed_nor_logged(rig):
    ana = await rig.user()
    await ana.connection.receive(inbox.words(f"/key uber {KEY}", direct=False))
    assert "as a new message of your own" in (await ana.handled()).text
    assert (vault(rig), "Zq7" in ana.log_text) == ({}, False)


async def test_a_key_outlives_a_restart_before_its_turn(rig):
    ana = await rig.user()
    await ana.connection.send(f"/key uber {KEY}")
    await rig.restart()
    await ana.handled()
    assert await own_key(rig) == KEY


@pytest.mark.parametrize(("channel", "app"), [("telegram", "Telegram"), ("whatsapp", "WhatsApp")])
async def test_a_chat_app_is_said_to_keep_its_own_copy(rig, channel, app):
    ana = await rig.user()
    assert "history" not in (await ana.say(f"/key uber {KEY}")).text
    ana.connection = rig.connection("ana", channel, "1")
    for typed in (f"/key uber {KEY}", f"/kye uber {KEY}", "webcal://example.com/s3cr3t"):
        assert f"stays in {app}'s history" in (await ana.say(typed)).text
