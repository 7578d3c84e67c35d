import pytest


@pytest.fixture
async def ana(basic):
    """The sample person, whose name, location, home, work and gym are known."""
    return await basic.user()


@pytest.fixture
async def newcomer(basic):
    return await basic.user("ben", sample=False)
