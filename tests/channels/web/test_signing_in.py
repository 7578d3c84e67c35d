"""A link signs in one browser, however often that browser taps it, and nobody else."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.channels.web.browsing import PHONE, faults_of
from tests.channels.web.site import Visitor


async def at_the_door(site, link):
    visitor = Visitor(site, "ana")
    await visitor.open(link)
    return visitor, dict(visitor.http.cookies)


async def test_two_taps_at_once_get_the_same_cookie_and_one_greeting(site):
    ana, _ = await at_the_door(site, link := site.invitation())
    answers = await asyncio.gather(ana.post(link), ana.post(link))
    assert [answer.status_code for answer in answers] == [303, 303]
    assert answers[0].cookies["sayso"] == answers[1].cookies["sayso"]
    assert ((await ana.open()).status_code, len(ana.facts("user.joined"))) == (200, 1)


async def test_a_second_tap_that_carries_the_first_ones_cookie_stays_signed_in(site):
    ana, _ = await at_the_door(site, link := site.invitation())
    assert [(await ana.post(link)).status_code for _ in range(2)] == [303, 303]
    assert (await ana.open()).status_code == 200


async def test_a_browser_that_lost_the_answer_can_open_its_link_again(site):
    ana, before = await at_the_door(site, link := site.invitation())
    await ana.post(link)
    ana.http.cookies = before
    assert "Sign in as ana" in (await ana.open(link)).text
    assert (await ana.post(link)).status_code == 303


async def test_a_spent_link_works_for_nobody_else_even_with_the_first_browsers_form(site):
    ana, _ = await at_the_door(site, link := site.invitation())
    other, _ = await at_the_door(site, link)
    await ana.post(link)
    refused = [await other.post(link), await other.post(link, token=ana.token), await other.open(link)]
    assert [answer.status_code for answer in refused] == [404, 403, 404]
    assert (await other.open()).status_code == 401


@pytest.mark.parametrize("ending", ["signing out", "ten minutes"])
async def test_the_first_tap_cannot_be_repeated_after(site, ending):
    ana, before = await at_the_door(site, link := site.invitation())
    token = ana.token
    await ana.post(link)
    if ending == "signing out":
        await ana.open()
        await ana.post("/sign-out")
    else:
        site.rig.set_time(2026, 6, 10, 15, 10)
    ana.http.cookies = before
    assert (await ana.post(link, token=token)).status_code == 404


@pytest.mark.parametrize("scripts", [True, False])
async def test_a_double_tap_on_a_slow_line_signs_in(served, browser, scripts):
    page = await (await browser.new_context(viewport=PHONE, java_script_enabled=scripts)).new_page()
    await page.goto(served.url + served.invitation())
    assert not scripts or await faults_of(page) == []
    button = await page.get_by_role("button", name="Sign in as ana").bounding_box()
    spent = asyncio.Event()

    async def never_answer(route):
        request = route.request
        async with Visitor(served).http as line:
            await line.post(request.url, content=request.post_data, headers=await request.all_headers())
        spent.set()

    await page.route("**/join/*", never_answer, times=1)
    await page.mouse.click(button["x"] + 9, button["y"] + 9)
    await asyncio.wait_for(spent.wait(), 20)
    await page.mouse.click(button["x"] + 9, button["y"] + 9)
    await expect(page.get_by_label("Message", exact=True)).to_be_visible()
