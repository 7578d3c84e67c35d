"""Using the web app in Chromium."""

import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.channels.web.site import until

AXE = Path(__file__).parents[2] / "node/node_modules/axe-core/axe.min.js"
PHONE = {"width": 360, "height": 780}
DESKTOP = {"width": 1280, "height": 900}

expect.set_options(timeout=20_000)


async def signed_in(site, browser, **options):
    page = await (await browser.new_context(viewport=PHONE, **options)).new_page()
    await page.goto(site.url + site.invitation())
    await page.get_by_role("button", name="Sign in as ana").click()
    await page.get_by_role("button", name="/sample", exact=True).click()
    await until(lambda: site.store.state("ana").chat.session.person)
    return page


async def say(site, page, text, *answers):
    site.rig.model.answers.extend(answers)
    await page.get_by_label("Message", exact=True).fill(text)
    await page.get_by_label("Message", exact=True).press("Enter")


async def faults_of(page):
    """List what axe-core finds serious, and any overflow, on a wide dark screen and a narrow light one."""
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs axe-core: npm ci --prefix tests/node")
    await page.evaluate(AXE.read_text())
    faults = []
    for size, scheme in ((DESKTOP, "dark"), (PHONE, "light")):
        await page.set_viewport_size(size)
        await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = (await page.evaluate("axe.run({resultTypes: ['violations']})"))["violations"]
        faults += [(it["id"], it["nodes"][0]["html"]) for it in found if it["impact"] in ("serious", "critical")]
        if await page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            faults.append(("overflow", size["width"]))
    return faults
