"""Lists, cards and forms on the web, with and without a browser."""

import re

from playwright.async_api import expect

from tests.channels.web.browsing import faults_of, say, signed_in
from tests.channels.web.site import buttons, until, words
from tests.rig import call, ride
from tests.scaffold.planning.trips import HOTEL

FOR_TWO = call("find_flight", then="list", destination="Chicago", depart="the 18th", return_on="the 21st", adults=2)
AMY = {"title": "Mrs", "given_name": "Amy Jo", "family_name": "de la Cruz", "gender": "Female", "born_on": "1982-06-04"}


def texts_from(site):
    return [it.fact.text for it in site.store.log("ana") if it.fact.kind == "message.received"]


async def test_a_persons_form_is_answered_part_by_part_with_no_model(ana):
    await ana.say("two to Chicago", FOR_TWO)
    asked = await ana.say("1")
    message = re.search(r'name="message" value="(\d+)"', asked)[1]
    assert 'autocomplete="section-' in asked
    assert (await ana.post("/answer", message=message, **{"answer.traveller_2.title": " "})).status_code == 400

    async def fill(**parts):
        await ana.post("/answer", message=message, **{f"answer.traveller_2.{name}": it for name, it in parts.items()})
        return await ana.settle()

    again = await fill(**AMY | {"born_on": "2031-06-04"})
    assert ("would not be born yet" in again, "answer.traveller_2.born_on" in again) == (True, True)
    assert "family name: de la Cruz · given names: Amy Jo" in words(await fill(born_on=AMY["born_on"]))
    assert 'action="/answer"' not in ana.page


async def test_a_form_cannot_confirm_a_card(site, ana):
    await ana.say("home", ride(dropoff="home"))
    await ana.post("/answer", message=ana.chat.focus.seq, **{"answer.rider.words": "yes"})
    assert ("no longer open" in await ana.settle(), await site.rig.writes()) == (True, [])


async def test_a_slash_command_is_one_even_while_the_newest_message_is_off_screen(ana):
    assert "Nothing is coming up" in await ana.say("/agenda", shown=0)


async def test_a_cancelled_booking_offers_no_calendar_file(ana):
    await ana.say("home at 7", ride(dropoff="home", time="7pm", time_means="departure"))
    assert "Add to calendar" in await ana.confirm()
    step = next(iter(ana.plans[0].steps))
    await ana.press(buttons(await ana.say("cancel it", call("propose", step=step, operation="cancel")))[0])
    assert ("Cancelled: ride" in ana.page, "Add to calendar" in ana.page) == (True, False)


async def test_a_trip_is_booked_by_keyboard_and_every_part_is_accessible(served, browser):
    page = await signed_in(served, browser)

    async def press(button):
        await expect(button).to_be_enabled()
        await button.press("Enter")

    await say(served, page, "Two to Chicago", [FOR_TWO, HOTEL])
    await press(page.get_by_role("button", name="Shortest first"))
    await expect(page.locator("button.option:enabled").first).to_be_focused()
    await press(page.get_by_role("button", name="Show 8 more"))
    await expect(page.locator("button.option:enabled").nth(8)).to_be_focused()
    await expect(page.locator("button.option:enabled").nth(8)).to_be_in_viewport()
    prices = page.locator("button.option:enabled .cost")
    assert len({round(box["x"] + box["width"]) for box in [await it.bounding_box() for it in await prices.all()]}) == 1
    assert await faults_of(page) == []

    await press(page.locator("button.option:enabled").first)
    await page.get_by_label("Title").focus()
    for typed in ("Mrs", "Amy Jo", "de la Cruz", "F", "06041982"):
        await page.keyboard.type(typed)
        await page.keyboard.press("Tab")
    assert await faults_of(page) == []
    await press(page.get_by_role("button", name="Continue", exact=True))
    await press(page.get_by_role("button", name="Book for"))
    await press(page.locator("button.option:enabled").first)
    await expect(page.get_by_role("button", name="in all")).to_be_enabled()
    assert (await faults_of(page), len(await served.rig.bookings())) == ([], 1)


async def test_an_example_tapped_twice_is_sent_once_and_words_typed_offline_stay_in_sight(served, browser):
    page = await signed_in(served, browser)
    served.rig.model.answers.append(ride(dropoff="home"))
    await page.get_by_role("button", name="Get me home").dblclick()
    await expect(page.get_by_role("button", name="Book for")).to_be_enabled()
    assert texts_from(served) == ["/sample", "Get me home"]

    await page.context.set_offline(True)
    await say(served, page, "/plans")
    await expect(page.locator("#sending")).to_have_text("/plans")
    await page.context.set_offline(False)
    await expect(page.get_by_text("Your latest plans").first).to_be_attached()
    await expect(page.locator(".mine", has_text="/plans")).to_have_count(1)


async def test_times_follow_the_browser_and_a_zone_that_differs_is_asked_about(served, browser):
    page = await (
        await browser.new_context(timezone_id="Europe/Lisbon", viewport={"width": 320, "height": 600})
    ).new_page()
    await page.goto(served.url + served.invitation())
    await page.get_by_role("button", name="Sign in as ana").click()
    await expect(page.locator("time").first).to_have_text("Wed 10 Jun, 8:00 pm")
    assert len({(await link.bounding_box())["y"] for link in await page.locator("nav a").all()}) == 1
    await page.get_by_role("button", name="Lisbon time").click()
    await page.get_by_role("button", name="Remember").click()
    await until(lambda: served.store.state("ana").chat.local_zone == "Europe/Lisbon")
