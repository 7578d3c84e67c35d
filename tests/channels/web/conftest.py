import pytest

from tests.channels.web.site import Site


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
