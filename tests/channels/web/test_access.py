"""Who gets in, and what every route refuses."""

import json
import re
import signal

import httpx2
import pytest

from sayso.channels import web
from sayso.core.conversation import MOST_A_MINUTE
from sayso.scaffold.inbound import invitations
from tests.channels.web.site import Site, Visitor, buttons, words
from tests.cli.driving import Sayso
from tests.rig import Rig, call, ride

PUBLIC = {"/static/{name}", "/join/{code}", "/feed/{code}.ics", "/sign-in"}


def routes(site, **ids):
    """Every route, so that a new one is tested without being listed. A new kind of id fails until it is given."""
    ids = {"name": "app.css", "code": "sayso-none", "plan": "pl_NONE", "step": "pl_NONE.1"} | ids
    for route in site.service.routes:
        [method] = route.methods - {"HEAD"}
        yield method, route.path.format(**ids), route.path in PUBLIC


async def test_a_link_is_spent_by_its_button_and_not_by_being_fetched(site):
    link, preview, ana, latecomer = site.invitation(), Visitor(site), Visitor(site), Visitor(site)
    before = site.store.state("ana").seq
    for visitor in (preview, ana, latecomer):
        assert "Sign in as ana" in (await visitor.open(link)).text
    assert (site.store.state("ana").seq, (await preview.open()).status_code) == (before, 401)
    first_cookie = ana.http.cookies["sayso"]
    cookie = (await ana.post(link)).headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, first_cookie in cookie) == (True, True, False)
    assert (await ana.open()).status_code == 200
    assert [(await latecomer.post(link)).status_code, (await latecomer.open()).status_code] == [404, 401]


async def test_behind_https_the_cookie_is_secure_and_the_public_name_is_ours(tmp_path):
    async with Rig(tmp_path, public_url="https://sayso.example") as rig:
        site = Site(rig)
        link = web.first_run_link(rig.store, rig.app.deps, "local", "UTC", "http://127.0.0.1:8800")
        visitor = Visitor(site)
        await visitor.open(link)
        cookie = (await visitor.post(link)).headers["set-cookie"]
        assert link.startswith("https://sayso.example/join/")
        assert (cookie.startswith("__Host-"), "Secure" in cookie) == (True, True)
        assert (await visitor.open()).status_code == 200
        assert web.first_run_link(rig.store, rig.app.deps, "local", "UTC", site.url) is None


@pytest.mark.processes
def test_the_first_run_prints_a_link_that_signs_in_and_an_open_page_does_not_spoil_the_shutdown(tmp_path, request):
    sayso = Sayso(tmp_path / "home")
    request.addfinalizer(sayso.stop_all)
    server = sayso.start("serve", "--port", "0")
    url, link = (re.search(r"http://\S+", server.stdout.readline().decode())[0] for _ in range(2))
    with httpx2.Client(headers={"Origin": url}, trust_env=False, follow_redirects=True, timeout=30) as client:
        token = re.search(r'name="token" value="(\w+)"', client.get(link).text)[1]
        assert "Tell me what you need" in client.post(link, data={"token": token}).text
        with client.stream("GET", f"{url}/events"):
            server.send_signal(signal.SIGTERM)
            assert (server.wait(30), {json.loads(line)["level"] for line in server.stderr}) == (0, {"info"})


@pytest.mark.parametrize("ending", ["signing out", "being disabled", "being erased", "time"])
async def test_a_cookie_stops_working_after(site, ending):
    ana = await site.user(sample=False)
    kept = dict(ana.http.cookies)
    match ending:
        case "signing out":
            await ana.post("/sign-out")
        case "being disabled":
            invitations.disable(site.store, "ana")
        case "being erased":
            site.store.erase("ana")
        case "time":
            site.rig.set_time(2026, 7, 11)
    ana.http.cookies = kept
    assert (await ana.open()).status_code == 401


async def test_signed_out_every_route_but_the_door_is_refused_and_none_may_be_framed_or_cached(site):
    stranger = Visitor(site)
    for method, path, public in routes(site):
        response = await (stranger.post(path) if method == "POST" else stranger.open(path))
        assert public or response.status_code == 401, path
        policy = response.headers["content-security-policy"]
        assert ("frame-ancestors 'none'" in policy, "unsafe" in policy) == (True, False)
        assert response.headers["cache-control"] == "no-store"


async def test_every_post_needs_our_origin_and_this_browsers_token(site, ana):
    ben, link = await site.user("ben", sample=False), site.invitation("ana")
    before = site.store.state("ana").seq
    for path in (path for method, path, _ in routes(site, code=link.rpartition("/")[2]) if method == "POST"):
        for token in ("", "é", ben.token):
            assert (await ana.post(path, token=token, text="hello")).status_code == 403, path
        for origin in ("", "null", "http://127.0.0.1:1", "https://elsewhere.example"):
            response = await ana.http.post(path, data={"token": ana.token}, headers={"Origin": origin})
            assert response.status_code == 403, path
    assert site.store.state("ana").seq == before


async def test_no_route_answers_to_a_strangers_name(site, ana):
    for method, path, _ in routes(site):
        for host in ("rebound.example:8800", "127.0.0.1.rebound.example", "rebound.example@localhost", "["):
            assert (await ana.http.request(method, path, headers={"Host": host})).status_code == 421, path
    for host in ("localhost:8800", "[::1]:8800"):
        assert (await ana.http.get("/static/app.css", headers={"Host": host})).status_code == 200


async def test_on_every_route_another_users_id_is_answered_as_one_that_never_existed(site, ana):
    await ana.say("cap", call("rule", kind="cap", value="$90", per="day"))
    await ana.confirm()
    await ana.say("a ride", ride(dropoff="home"))
    await ana.confirm()
    plan, rule = ana.plans[0].id, ana.chat.profile.rules[0].id
    [action, _] = buttons(await ana.say("another", ride(dropoff="work")))
    ben, before = await site.user("ben"), site.store.state("ana").seq

    async def answers(plan, rule, action):
        given, heard = {"id": rule, "action": action, "kind": "cap", "value": "$1", "per": "day"}, []
        for method, path, _ in routes(site, plan=plan, step=f"{plan}.1"):
            if path in ("/", "/log", "/events", "/sign-out", "/calendar/feed"):
                continue  # they take no id, and would differ or end the test
            response = await (ben.post(path, **given) if method == "POST" else ben.http.get(path, params=given))
            heard.append((response.status_code, response.text, words(await ben.settle())))
        return heard

    await ben.press("1-NEVER")
    assert await answers(plan, rule, action) == await answers("pl_NONE", "rule:NONE", "1-NEVER")
    assert (site.store.state("ana").seq, len(await site.rig.bookings())) == (before, 1)
    for path in ("/", "/log", f"/?before={before}", f"/log?before={before}"):
        assert (await ben.open(path)).status_code == 200
        assert plan not in ben.page


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        ("application/x-www-form-urlencoded", b"text=" + b"a" * 200_000, 413),
        ("application/x-www-form-urlencoded", b"a=1&" * 1000, 400),
        ("application/x-www-form-urlencoded", b"text=%ff", 400),
        ("application/json", b"[" * 50_000, 415),
    ],
    ids=["oversized", "too many fields", "not UTF-8", "deeply nested"],
)
async def test_a_bad_body_is_refused(site, kind, body, status):
    ana = await site.user(sample=False)
    assert (await ana.http.post("/send", content=body, headers={"Content-Type": kind})).status_code == status


async def test_a_bad_field_is_refused_before_the_inbox(site):
    ana = await site.user(sample=False)
    for path, fields in [
        ("/send", {"text": " "}),
        ("/send", {"text": "a" * 8001}),
        ("/send", {"text": "hello", "key": ""}),
        ("/send", {"text": "hello", "shown": "9" * 30}),
        ("/press", {}),
        ("/locate", {"latitude": "nan", "longitude": "0"}),
        ("/locate", {"latitude": "91", "longitude": "0"}),
        ("/locate", {"latitude": "north"}),
        ("/memory/edit", {"kind": "zone", "value": "a" * 501}),
    ]:
        assert (await ana.post(path, **fields)).status_code == 400, fields
    assert [(await ana.open(path)).status_code for path in ("/log?before=-1", "/plans/%00", "/static/x")] == [
        400,
        404,
        404,
    ]
    assert ana.facts("message.received") == []


async def test_a_flood_is_refused_and_holds_up_nobody_else(site):
    ana, ben = await site.user(sample=False), await site.user("ben", sample=False)
    statuses = [(await ana.post("/send", text="/rules")).status_code for _ in range(MOST_A_MINUTE + 1)]
    assert statuses == [303] * MOST_A_MINUTE + [429]
    assert (await ana.post("/memory/edit", kind="zone", value="UTC")).status_code == 429
    assert "You have no rules" in await ben.say("/rules")
