"""The web app in Chromium."""

import asyncio
from datetime import timedelta

from playwright.async_api import expect

from tests.channels.web.browsing import PHONE, say, signed_in
from tests.channels.web.site import until
from tests.rig import ride


async def test_a_ride_is_booked_and_followed_to_its_end(served, browser):
    rig, here = served.rig, {"latitude": 40.75, "longitude": -73.99}
    page = await signed_in(served, browser, geolocation=here, permissions=["geolocation"])
    faults, said = [], page.get_by_label("Conversation")
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    await page.get_by_role("button", name="Share my location").click()
    await expect(said).to_contain_text("you are at: Your pin (40.75000, -73.99000)")

    await say(served, page, "Get me <b>home</b>", ["Read this first.\n" * 4, ride(dropoff="home")])
    confirm = page.get_by_role("button", name="Book for")
    await expect(said).to_contain_text("Get me <b>home</b>")
    await expect(page.get_by_role("log")).to_contain_text("Book this ride")
    await expect(page.get_by_label("Message", exact=True)).to_be_focused()
    await until(lambda: not served.store.undelivered("ana"))
    await expect(said.get_by_text("Read this first.").first).to_be_in_viewport()
    assert await rig.writes() == []

    await confirm.dblclick()
    await expect(page.get_by_role("link", name="Add to calendar")).to_be_visible()
    await expect(said).to_contain_text("You confirmed this card")
    await expect(confirm).to_have_count(0)

    for connection in list(served.connections):
        connection.transport.close()
    await rig.wait(minutes=5)
    news = [entry.fact.message for entry in served.store.log("ana") if entry.fact.kind == "message.sent"]
    await expect(said).to_contain_text(news[-1].body)
    await expect(page.locator(".theirs")).to_have_count(len(news))
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    await page.get_by_role("link", name="Plans").click()
    await page.get_by_role("link", name="Ride to").click()
    await expect(page.locator(".state")).to_have_text("Done")
    assert (len(await rig.bookings()), faults) == (1, [])


async def test_a_card_cannot_be_pressed_as_it_arrives_and_a_lost_answer_is_no_repeat(served, browser):
    page = await signed_in(served, browser)
    await page.evaluate("""() => {
        const items = document.getElementById("items");
        new MutationObserver(() => items.querySelector(".confirm")?.click()).observe(items, {childList: true});
    }""")

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await page.route("**/send", lose_the_answer, times=1)
    async with page.expect_response("**/send"):
        await say(served, page, "Get me home", ride(dropoff="home"))
    await expect(page.get_by_role("button", name="Book for")).to_be_enabled()
    received = [entry.fact.text for entry in served.store.log("ana") if entry.fact.kind == "message.received"]
    assert (received, await served.rig.writes()) == (["/sample", "Get me home"], [])


async def test_a_ride_can_be_booked_without_scripts(served, browser):
    page = await signed_in(served, browser, java_script_enabled=False)
    await expect(page.get_by_label("Conversation")).to_contain_text("Alex Sample")
    await say(served, page, "Get me home", ride(dropoff="home"))
    await page.get_by_role("button", name="Send").click()
    await page.get_by_role("button", name="Book for").click()
    await expect(page.get_by_role("link", name="Add to calendar")).to_be_visible()
    assert len(await served.rig.bookings()) == 1


async def test_without_scripts_a_slow_answer_shows_by_itself(served, browser):
    page, may_answer = await signed_in(served, browser, java_script_enabled=False), asyncio.Event()

    async def slow(request, forward):
        await may_answer.wait()
        return await forward(request)

    await expect(page.get_by_label("Conversation")).to_contain_text("Alex Sample")
    served.rig.network.meddle = slow
    await say(served, page, "To work, slowly", ride(dropoff="work"))
    await page.get_by_role("button", name="Send").click()
    await expect(page.get_by_label("Conversation")).to_contain_text("To work, slowly")
    may_answer.set()
    await expect(page.get_by_role("button", name="Book for")).to_be_visible()


async def test_a_list_after_a_tall_message_is_brought_into_view_and_takes_a_typed_number(served, browser):
    page = await signed_in(served, browser)
    await page.set_viewport_size({"width": 390, "height": 780})
    await say(served, page, "Ways home?", ["A long story.\n" * 60, ride("list", dropoff="home")])
    await expect(page.get_by_label("Conversation").get_by_text("Ride to 12 Elm Street")).to_be_in_viewport()
    await until(lambda: not served.store.undelivered("ana"))
    await say(served, page, "2")
    await expect(page.get_by_label("Conversation").get_by_text("Book this ride")).to_be_in_viewport()


async def test_a_card_after_a_tall_message_is_brought_into_view_and_takes_a_typed_yes(served, browser):
    page = await signed_in(served, browser)
    await page.set_viewport_size({"width": 390, "height": 780})
    await say(served, page, "Get me home", ["A long story.\n" * 60, ride(dropoff="home")])
    await expect(page.get_by_label("Conversation").get_by_text("Book this ride")).to_be_in_viewport()
    await until(lambda: not served.store.undelivered("ana"))
    served.rig.now += timedelta(seconds=5)
    await say(served, page, "yes")
    await expect(page.get_by_role("link", name="Add to calendar")).to_be_visible()
