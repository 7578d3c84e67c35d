"""Giving, checking and dropping a calendar's address, against a real CalDAV server."""

import logging
import shutil
from dataclasses import replace

import httpx2
import pytest
from sqlalchemy import select

from sayso.calendars.download import Downloader
from sayso.calendars.reader import CalendarReader
from sayso.cli import backup, key
from sayso.providers.uber import UBER
from sayso.store import tables
from tests.calendars.files import TITLE, calendar, local
from tests.channels.web.site import Site, words
from tests.rig import Rig

WEEKLY = local("20260105T0900", "20260105T1000", "RRULE:FREQ=WEEKLY")


def vault(rig):
    """Ana's secrets, less the tokens that /sample links."""
    held = rig.store.secrets_of("ana").under("")
    return {name: secret for name, secret in held.items() if not name.endswith(("access", "refresh"))}


@pytest.mark.parametrize("typed", ["/calendar {}", "/Calendar: add <{}>, please", "/calendar{}"])
async def test_an_address_is_read_and_reaches_only_the_vault(rig, diary, typed, caplog):
    diary.add(WEEKLY)
    caplog.set_level(logging.DEBUG)
    ana = await rig.user()
    assert "4 busy times in the next 30 days" in (await ana.say(typed.format(diary.address))).text
    await ana.say("hello", "Hello.")
    assert vault(rig) == {"calendar": diary.address}
    seen = ana.log_text + repr(rig.model.prompts) + caplog.text
    assert not any(part in seen for part in ("S3cr3t", diary.address[-20:], TITLE))


async def test_a_calendar_says_how_it_stands_until_it_is_dropped(rig, diary):
    ana = await rig.user()
    assert "I don't have your calendar" in (await ana.say("/calendar")).text
    assert "no busy times" in (await ana.say(f"/calendar {diary.address}")).text
    diary.add(WEEKLY)
    assert "4 busy times" in (await ana.say("/calendar")).text
    diary.delete()
    assert "no calendar at that address" in (await ana.say("/calendar")).text
    await ana.say("/calendar Off")
    assert vault(rig) == {}
    assert "I don't have your calendar" in (await ana.say("/calendar")).text


async def test_a_bad_address_names_its_cause_and_leaves_the_old_one(rig, diary, radicale):
    ana = await rig.user()
    await ana.say(f"/calendar {diary.address}")
    for typed, cause in {
        f"/calendar {diary.address.replace('Pa55', 'wrong')}": "refused access",
        f"/calendar {diary.address.replace('http', 'webcal')}": "could not be reached over https",
        f"/calendar http://127.0.0.1:{radicale}/": "a web page",
        "/calendar my S3cr3t one": "not one whole",
        f"/calender {diary.address}": "Did you mean /calendar?",
    }.items():
        assert cause in (await ana.say(typed)).text
    assert vault(rig) == {"calendar": diary.address}
    assert "S3cr3t" not in ana.log_text


async def test_this_machine_is_refused_unless_the_operator_allows_it(tmp_path, diary):
    async with Rig(tmp_path) as rig:
        ana = await rig.user()
        for host in ("127.0.0.1", "localhost"):
            assert "private network" in (await ana.say(f"/calendar {diary.address.replace('127.0.0.1', host)}")).text
        assert vault(rig) == {}


async def test_an_address_survives_a_rotation_and_a_restore_and_goes_with_its_user(tmp_path, diary, monkeypatch):
    old, new, saved = tmp_path / "old", tmp_path / "new", tmp_path / "backup"
    async with Rig(old, allow_private_calendars=True) as rig:
        await (await rig.user()).say(f"/calendar {diary.address}")
    monkeypatch.setenv("SAYSO_HOME", str(old))
    key.rotate()
    backup.backup(saved)
    assert not any(b"S3cr3t" in path.read_bytes() for path in (saved, *old.iterdir()))
    new.mkdir()
    shutil.copy(old / "sayso.key", new)
    monkeypatch.setenv("SAYSO_HOME", str(new))
    backup.restore(saved)
    async with Rig(new, allow_private_calendars=True) as rig:
        assert "I check your calendar" in (await (await rig.user()).say("/calendar")).text
        rig.store.erase("ana")
        assert not rig.store.database.read(select(tables.secrets).where(tables.secrets.c.owner == "ana"))
        assert "I don't have your calendar" in (await (await rig.user()).say("/calendar")).text


async def test_the_web_forms_take_an_address_and_a_key_and_never_show_them(tmp_path, diary):
    async with Rig(tmp_path, allow_private_calendars=True, adapters=[replace(UBER, own_key="Ask Uber.")]) as rig:
        ana = await Site(rig).user(sample=False)
        assert "Ask Uber." in (await ana.open("/secrets")).text
        refused = await ana.post("/secrets/calendar", secret=diary.address + "gone")
        assert (refused.status_code, "no calendar at that address" in words(refused.text)) == (400, True)
        pages = [refused, await ana.post("/secrets/calendar", secret=f" {diary.address} ")]
        pages += [await ana.post("/secrets/key", provider="uber", secret="S3cr3t-key"), await ana.open("/log")]
        assert "Remove the calendar" in pages[1].text and "Remove the key" in pages[2].text
        assert not any("S3cr3t" in page.text for page in pages)
        assert sorted(vault(rig).values()) == ["S3cr3t-key", diary.address]
        await ana.post("/secrets/calendar", off="1")
        await ana.post("/secrets/key", provider="uber", off="1")
        assert vault(rig) == {}


@pytest.mark.processes
async def test_a_rule_that_would_take_hours_is_stopped_and_not_waited_for_again(rig):
    file, asked = calendar(local("19700101T0900", "19700101T0901", "RRULE:FREQ=SECONDLY;COUNT=2000000000")), []

    def serve(request):
        asked.append(request)
        return httpx2.Response(200, text=file)

    downloader = Downloader(transport=lambda: httpx2.MockTransport(serve), allow_private=True)
    reader = CalendarReader(downloader, lambda: rig.now, timeout_seconds=1)
    for _ in range(2):
        assert "seconds to work out" in (await reader.read("ana", "http://127.0.0.1/a.ics", "UTC")).problem
    assert len(asked) == 1
