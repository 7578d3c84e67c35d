import pytest


@pytest.fixture
async def ana(rig):
    return await rig.user()
