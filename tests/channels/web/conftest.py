import os
import shutil

import pytest
from playwright.async_api import async_playwright

from tests.channels.web.site import Site

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
async def site(rig):
    site = Site(rig)
    async with site.runner.running():
        yield site


@pytest.fixture
async def served(site):
    async with site.on_a_socket():
        yield site


@pytest.fixture
async def ana(site):
    return await site.user()


@pytest.fixture
async def browser(served):
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        await browser.close()
