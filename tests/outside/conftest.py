from contextlib import AsyncExitStack

import pytest

from tests.calendars.conftest import radicale  # noqa: F401
from tests.cli.conftest import sayso  # noqa: F401
from tests.outside.serving import Odd
from tests.rig import Rig


@pytest.fixture(autouse=True)
def no_proxy_for_loopback(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def odd(tmp_path):
    return Odd(tmp_path / "odd")


@pytest.fixture
async def connect(tmp_path, database_url):
    """Open the application with these `[tools.NAME]` tables, and give its connections to the servers."""
    async with AsyncExitStack() as stack:

        async def opened(**tables):
            rig = await stack.enter_async_context(Rig(tmp_path / "home", database_url=database_url, tools=tables))
            await rig.user("ana", sample=False)
            return rig.app.deps.tool_servers

        yield opened
