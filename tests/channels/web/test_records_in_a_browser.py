"""The Memory and Log pages in Chromium."""

from playwright.async_api import expect

from tests.channels.web.browsing import faults_of, signed_in
from tests.channels.web.site import until
from tests.store.damage import tamper


async def test_memory_is_edited_by_its_labels_and_neither_page_has_a_fault(served, browser):
    page, faults = await signed_in(served, browser), []

    def profile():
        return served.store.state("ana").chat.profile

    async def submit(answers, button):
        for label, text in answers.items():
            await page.get_by_label(label, exact=True).fill(text)
        faults.extend(await faults_of(page))
        before = profile()
        await page.keyboard.press("Enter")
        await page.get_by_role("button", name=button, exact=True).click()
        await until(lambda: profile() != before)
        await page.goto(f"{served.url}/memory")

    await page.goto(f"{served.url}/memory/edit?kind=details")
    await expect(page.get_by_label("Email")).to_have_attribute("autocomplete", "email")
    await submit({"Given names": "Ana", "Email": "ana@example.com"}, "Remember")
    await page.get_by_role("link", name="Change: Your details").click()
    await submit({"Email": ""}, "Forget")
    await page.get_by_role("link", name="Spending cap").click()
    await submit({"Spend at most": "40"}, "Save")
    await expect(page.get_by_role("main")).to_contain_text("$40.00 left")
    assert str(profile().memories["details"].value) == "Ana"
    faults += await faults_of(page)

    tamper(served.rig, "UPDATE log SET kind = 'gate.confirmed' WHERE seq = 2")
    await page.goto(f"{served.url}/log")
    await expect(page.get_by_role("alert")).to_contain_text("did not pass")
    await page.get_by_text("Sayso forgot your details (email)").click()
    await expect(page.get_by_text("profile.edited").locator("visible=true")).to_have_count(1)
    faults += await faults_of(page)
    await page.get_by_role("link", name="Every entry").click()
    await expect(page.get_by_text("turn.ended").first).to_be_visible()
    assert faults + await faults_of(page) == []
