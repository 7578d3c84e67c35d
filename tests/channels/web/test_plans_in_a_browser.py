"""The plans pages in Chromium."""

from playwright.async_api import expect

from tests.channels.web.booked import TRIP, book, last_sent
from tests.channels.web.browsing import faults_of, signed_in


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
