import json
import shutil
from datetime import datetime

import pytest

from tests.released.surroundings import RELEASES, serve_the_calendar
from tests.rig import Rig
from tests.tool_servers import Kitchens


@pytest.fixture(params=RELEASES, ids=lambda it: it.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


@pytest.fixture
async def rig(release, expected):
    rig = Rig(release / "home", sandbox_file=release / "home/sandbox.db", tool_servers=Kitchens())
    rig.now = datetime.fromisoformat(expected["now"])
    async with rig:
        serve_the_calendar(rig)
        yield rig
