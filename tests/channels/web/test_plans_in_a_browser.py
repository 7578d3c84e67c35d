"""The plans pages in Chromium."""

from playwright.async_api import expect

from tests.channels.web.booked import TRIP, book, last_sent
from tests.channels.web.browsing import faults_of, say, signed_in
from tests.scaffold.monitor.standing.standing import finta


async def test_a_trip_can_be_read_copied_and_changed_by_keyboard_on_pages_without_faults(served, browser):
    page, faults = await signed_in(served, browser, permissions=["clipboard-read", "clipboard-write"]), []
    flight, *_ = (await book(await served.user(sample=False), "Chicago", *TRIP)).steps.values()

    async def follow(role, name, heading):
        await page.get_by_role(role, name=name).first.press("Enter")
        await expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        faults.extend(await faults_of(page))

    await follow("link", "Plans", "Upcoming")
    await follow("link", "Calendar feed", "You have no feed")
    await follow("button", "Make a private address", "Your private address")
    await follow("link", "Plans", "Upcoming")
    await follow("link", "Trip to Chicago", "Cost")
    await expect(page.get_by_text(flight.id.partition(".")[0]).first).to_be_hidden()
    await page.locator(".copyable", has_text=flight.booking.reference).get_by_role("button").first.press("Enter")
    assert await page.evaluate("navigator.clipboard.readText()") == flight.booking.reference

    await follow("link", "Change : Ride", "Change this booking")
    await page.get_by_label("Passengers").fill("2")
    await page.get_by_label("Passengers").press("Enter")
    await expect(page.get_by_role("button", name="Book for")).to_be_visible()
    assert (last_sent(served).domain, len(await served.rig.writes()), faults) == ("ride", 3, [])


async def test_a_receipts_buttons_make_standing_requests_which_the_plans_page_lists_and_removes(served, browser):
    page, faults = await signed_in(served, browser), []

    async def press(*names):
        for name in names:
            await page.get_by_role("button", name=name, disabled=False).last.click()

    await say(served, page, "A table on Friday", finta())
    await press("Book it", "Repeat this", "Every two weeks", "Save")
    await expect(page.get_by_text("Saved your repeat").first).to_be_visible()
    await press("Remind me", "Save")
    await expect(page.get_by_text("Saved your reminder").first).to_be_visible()
    faults += await faults_of(page)

    await page.get_by_role("link", name="Plans").first.click()
    listed = page.get_by_role("region", name="Watches, repeats and reminders").get_by_role("listitem")
    await expect(listed).to_contain_text(["every 2 weeks on Friday at 7:30 pm", "1 hour before"])
    faults += await faults_of(page)

    await listed.first.get_by_role("button").click()
    await expect(page.get_by_text("Remove this repeat?").first).to_be_visible()
    await press("Remove")
    await expect(page.get_by_text("Removed your repeat").first).to_be_visible()
    await page.goto(f"{served.url}/plans")
    await expect(listed).to_contain_text(["1 hour before"])
    assert (await listed.count(), len(await served.rig.bookings()), faults) == (1, 1, [])
