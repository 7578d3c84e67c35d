import gc
import os
import platform
import re
import signal
import sys
from functools import cache, partial
from pathlib import Path

import pytest

from sayso.agent.basic import basic_reasoner
from sayso.agent.tools import Toolbox
from sayso.service import plugins, wiring
from tests.postgres import cluster
from tests.rig import Rig

SHARED = Path(__file__).resolve().parents[2] / "shared"

PROCESS_FIXTURES = {"sayso", "sandbox_url", "postgres", "medplum", "node", "browser", "radicale"}
"""A test that uses one of these is marked `processes`, which moves it from `make test` to `make test-processes`."""
PROCESS_AUDIT_EVENTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}

_unmarked_test = None


@pytest.fixture(autouse=True)
def no_keys_or_settings_from_the_environment(monkeypatch):
    prefixes = ("SAYSO_", "ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_API", "GROQ_", "MISTRAL_", "OLLAMA_", "UBER_")
    for name in list(os.environ):
        if name.startswith(prefixes):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def what_holds_no_state_is_built_once():
    """Share the plug-ins, the tools and basic mode's vocabulary between tests, which saves a fifth of the run."""
    found_on, built = cache(lambda _path: plugins.plug_ins()), {}

    def once(build, adapters, *more, **named):
        key = (build, *map(id, adapters), *more, *named.items())
        if key not in built:
            built[key] = build(adapters, *more, **named), adapters  # kept, so that their ids are not used again
        return built[key][0]

    def reasoner(adapters, embedding, unserved):
        if embedding == "off" and not unserved:
            return once(basic_reasoner, adapters, "off")
        return basic_reasoner(adapters, embedding, unserved)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wiring, "plug_ins", lambda: found_on(tuple(sys.path)))
        patch.setattr(wiring, "Toolbox", partial(once, Toolbox))
        patch.setattr(wiring, "basic_reasoner", reasoner)
        yield


@pytest.fixture
def shared():
    """The folder of public test data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the public test data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def postgres():
    with cluster() as running:
        yield running


@pytest.fixture
def database_url(request):
    """None for SQLite. A module marked `both_databases` runs on PostgreSQL too."""
    return request.getfixturevalue("postgres").new_database() if getattr(request, "param", "") == "postgres" else None


def pytest_configure():
    # With the defaults, a tenth of the run goes on looking for garbage.
    gc.set_threshold(50_000)
    re._MAXCACHE = 10_000  # the default of 512 has the same patterns compiled over and over
    platform.platform()  # the models' SDKs ask for this, and only the first call runs `uname`
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    sys.addaudithook(_refuse_unmarked_processes)


def pytest_collection_finish():
    gc.freeze()  # the modules and tests last to the end, so no collection need walk them


def _refuse_unmarked_processes(event, _details):
    if _unmarked_test and event in PROCESS_AUDIT_EVENTS:
        pytest.fail(f"{_unmarked_test} starts a process, so it needs @pytest.mark.processes")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    global _unmarked_test
    _unmarked_test = None if item.get_closest_marker("processes") else item.name


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown():
    global _unmarked_test
    _unmarked_test = None  # the last test also tears down the session's fixtures, which it may never have used


def pytest_itemcollected(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if PROCESS_FIXTURES.intersection(item.fixturenames) or parameters.get("database_url") == "postgres":
        item.add_marker("processes")


def pytest_generate_tests(metafunc):
    marked = {marker.name for marker in metafunc.definition.iter_markers()}
    if "both_databases" in marked and "sqlite_only" not in marked and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
async def rig(tmp_path, database_url):
    """The application with a scripted model."""
    async with Rig(tmp_path / "home", database_url=database_url) as rig:
        yield rig


@pytest.fixture
async def basic(tmp_path):
    """The application with no model, so that the built-in reasoner answers."""
    async with Rig(tmp_path / "home", scripted=False) as rig:
        yield rig
