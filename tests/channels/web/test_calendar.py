"""Calendar files, and the private feed."""

import re
import shutil
import signal

import httpx2
import icalendar
import pytest

from sayso.channels import web
from sayso.cli import backup
from sayso.reports.calendar import as_icalendar
from sayso.scaffold.inbound import invitations
from tests.channels.web.booked import HAIRCUT, ONLY_REQUESTED, TRIP, book, confirm, last_sent
from tests.channels.web.site import Site, Visitor
from tests.cli.driving import Sayso
from tests.rig import Rig

ADDRESS = r"<code>http://[\w.:]+(/feed/\w+\.ics)</code>"


def events(file):
    return icalendar.Calendar.from_ical(file).events


async def make_feed(visitor):
    return re.search(ADDRESS, (await visitor.post("/calendar/feed")).text)[1]


async def test_a_feed_names_each_flight_and_the_hotel_needs_no_cookie_and_drops_what_is_cancelled(site, ana):
    flight, hotel, _ = (await book(ana, "Chicago", *TRIP)).steps.values()
    await book(await site.user("ben"), "A trim", HAIRCUT)
    path, app = await make_feed(ana), Visitor(site)
    out, back, stay, car = events((await app.open(path)).text)
    assert re.fullmatch(r"\[SANDBOX\] Flight XX \d+ to Chicago.*", out["summary"])
    assert re.fullmatch(r"\[SANDBOX\] Flight XX \d+ to New York.*", back["summary"])
    assert ("Sleepy Otter Inn" in stay["summary"], "Millpond Road" in stay["location"]) == (True, True)
    assert (str(stay.start), str(stay.end)) == ("2026-06-18", "2026-06-20")
    assert flight.booking.reference in back["description"]

    await ana.post(f"/steps/{hotel.id}/cancel")
    await confirm(ana)
    assert [it["uid"] for it in events((await app.open(path)).text)] == [it["uid"] for it in (out, back, car)]
    [cancelled] = events((await ana.open(f"/calendar/{hotel.id}.ics")).text)
    assert (cancelled["uid"], cancelled["status"]) == (stay["uid"], "CANCELLED")


async def test_a_request_says_so_in_its_title_and_a_receipt_with_no_titles_still_makes_a_file(site, ana):
    await book(ana, "Dinner for eight", ONLY_REQUESTED)
    stored = last_sent(site).calendar
    untitled = stored.but(title="Table", occasions=tuple(it.but(title="") for it in stored.occasions))
    new, old = events(as_icalendar([stored, untitled]))
    assert (new["summary"].startswith("[SANDBOX] Requested: Table"), old["summary"]) == (True, "Table")


@pytest.mark.parametrize("ending", ["replacing", "revoking", "being disabled", "being erased"])
async def test_a_feed_stops_working_after(site, ending):
    ana = await site.user(sample=False)
    path, app = await make_feed(ana), Visitor(site)
    assert (await app.open(path)).status_code == 200
    match ending:
        case "replacing":
            assert (await app.open(await make_feed(ana))).status_code == 200
        case "revoking":
            await ana.post("/calendar/revoke")
        case "being disabled":
            invitations.disable(site.store, "ana")
            invitations.invite(site.store, "ana")
        case "being erased":
            site.store.erase("ana")
    assert [(await it.open(path)).status_code for it in (app, ana)] == [404, 404]


async def test_a_feeds_address_is_shown_once_is_kept_nowhere_and_is_no_sign_in(site):
    ana, stranger, rig = await site.user(sample=False), Visitor(site), site.rig
    code = (await make_feed(ana)).removeprefix("/feed/").removesuffix(".ics")
    assert ("Your feed is on" in (await ana.open("/calendar")).text, code in ana.page) == (True, False)
    assert not any(code.encode() in file.read_bytes() for file in rig.settings.home.iterdir())
    assert not any(code in entry.fact.model_dump_json() for entry in site.store.log("ana"))
    stranger.http.cookies = {"sayso": code}
    assert [(await stranger.open(path)).status_code for path in ("/plans", f"/join/{code}")] == [401, 404]
    await ana.post("/sign-out")
    assert site.store.identities.kinds("ana") == []
    assert web.first_run_link(site.store, rig.app.deps, "local", "UTC", site.url)


async def test_a_restore_does_not_bring_back_a_feed(site, tmp_path, monkeypatch):
    path, home = await make_feed(await site.user(sample=False)), tmp_path / "new"
    monkeypatch.setenv("SAYSO_HOME", str(site.rig.settings.home))
    backup.backup(tmp_path / "backup")
    home.mkdir()
    shutil.copy(site.rig.settings.home / "sayso.key", home)
    monkeypatch.setenv("SAYSO_HOME", str(home))
    backup.restore(tmp_path / "backup")
    async with Rig(home) as restored:
        assert [(await Visitor(it).open(path)).status_code for it in (site, Site(restored))] == [200, 404]


@pytest.mark.processes
def test_the_server_logs_no_feeds_address(tmp_path, request):
    sayso = Sayso(tmp_path / "home")
    request.addfinalizer(sayso.stop_all)
    server = sayso.start("serve", "--port", "0")
    url, link = (re.search(r"http://\S+", server.stdout.readline().decode())[0] for _ in range(2))
    with httpx2.Client(headers={"Origin": url}, trust_env=False, follow_redirects=True, timeout=30) as client:
        page = client.get(link).text
        for target in (link, f"{url}/calendar/feed"):
            page = client.post(target, data={"token": re.search(r'name="token" value="(\w+)"', page)[1]}).text
        assert client.get(url + re.search(ADDRESS, page)[1]).text.startswith("BEGIN:VCALENDAR")
    server.send_signal(signal.SIGTERM)
    assert (server.wait(30), b"/feed" in server.stdout.read() + server.stderr.read()) == (0, False)
