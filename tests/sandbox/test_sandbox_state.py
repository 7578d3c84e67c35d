import asyncio
import socket
import stat
import subprocess
import sys

import httpx2
import pytest
import uvicorn


async def test_tokens_fares_trips_faults_and_the_ledger_survive_a_restart(start, tmp_path):
    before = await start(tmp_path / "state.db")
    trip, order = await before.book(), await before.order()
    await before.arm("lost-answer")
    after = await start(tmp_path / "state.db", before.http.headers)
    assert await after.listed() == [trip]
    assert (await after.create(order)).status_code == 504
    assert [write["took_effect"] for write in await after.ledger()] == [True, True]


async def test_only_its_owner_can_read_the_state(start, tmp_path):
    uber = await start(tmp_path / "new" / "state.db")
    await uber.book()
    assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "new").iterdir()} == {0o600}


@pytest.mark.processes
async def test_processes_can_share_a_new_state_file(start, tmp_path):
    writer = """
import asyncio, pathlib, sys, httpx2
from sayso.sandbox import create_app
async def main():
    transport = httpx2.ASGITransport(create_app(pathlib.Path(sys.argv[1])))
    async with httpx2.AsyncClient(transport=transport, base_url="http://sandbox") as http:
        for _ in range(100):
            await http.post("/uber/v1/guests/trips")
asyncio.run(main())
"""
    writers = [subprocess.Popen([sys.executable, "-c", writer, tmp_path / "state.db"]) for _ in range(3)]
    assert [process.wait(60) for process in writers] == [0, 0, 0]
    assert len(await (await start(tmp_path / "state.db")).ledger()) == 300


async def test_a_slow_write_on_a_socket_lands_after_its_client_has_given_up(uber):
    order = await uber.order()
    await uber.arm("slow", times=1, seconds=0.2)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(uber.app, log_config=None))
        serving = asyncio.create_task(server.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/uber/v1/guests/trips"
        async with httpx2.AsyncClient(headers=uber.http.headers, trust_env=False) as http, asyncio.timeout(30):
            request = asyncio.create_task(http.post(url, json=order))
            while await uber.armed():
                await asyncio.sleep(0.005)
            request.cancel()
        server.should_exit = True
        await serving
    assert len(await uber.listed()) == 1


@pytest.mark.processes
def test_the_sandbox_loads_starlette_late_and_the_rest_of_sayso_never():
    check = """
import sys, sayso
loaded = set(sys.modules)
import sayso.sandbox
assert "starlette" not in sys.modules
sayso.sandbox.create_app()
assert all(name.startswith("sayso.sandbox") for name in set(sys.modules) - loaded if name.startswith("sayso."))
"""
    subprocess.run([sys.executable, "-c", check], check=True)
