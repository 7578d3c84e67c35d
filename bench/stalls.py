"""The longest stall of the event loop during a huge answer: python -m bench.stalls [MEGABYTES [KIND ...]]

For each provider a user searches, picks and confirms. First the longest list in the search's largest answer is
repeated up to the size, and then that of the answer to the write. A task that asks to wake every millisecond times the
gaps. A gap counts for no more than the CPU that this process used in it, so that other programs' load is left out.
"""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import httpx2

from tests.rig import Rig, call, ride

STAY = {"near": "Boston", "check_in": "20 June", "check_out": "2 nights"}
REQUESTS = {
    "uber": ride(dropoff="home"),
    "lyft": ride(dropoff="home", provider="lyft"),
    "flights": call("find_flight", then="cheapest", destination="BOS", depart="Saturday"),
    "stays": call("find_stay", then="cheapest", **STAY),
    "liteapi": call("find_stay", then="cheapest", provider="liteapi", **STAY),
    "wix": call("find_table", then="cheapest", time="tomorrow 7pm", party=2),
    "fhir": call("find_appointment", then="cheapest", specialty="dentist", when="next week"),
    "square": call("find_service", then="cheapest", service="haircut", when="Friday"),
    "calcom": call("find_meeting", then="cheapest", link="https://cal.com/sample/intro", when="Monday"),
    "geocoder": ride(dropoff="350 Fifth Avenue, New York"),
}
_CHUNK_BYTES = 65_536
_MARK = "the rows go here"


def lists_in(node: Any) -> Iterator[list[Any]]:
    if isinstance(node, list) and node:
        yield node
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from lists_in(part)


async def inflated(content: bytes, size_bytes: int) -> AsyncIterator[bytes]:
    """Stream an answer with its longest list repeated, or with one added if it has none."""
    answer = json.loads(content)
    rows = max(lists_in(answer), key=lambda it: len(json.dumps(it)), default=None)
    if rows is None:
        rows = answer["more"] = [{"name": "a row", "values": [1, 2.5]}]
    once = json.dumps(rows)[1:-1].encode()
    rows[:] = [_MARK]
    head, tail = json.dumps(answer).encode().split(json.dumps(_MARK).encode())
    chunk = (once + b",") * (_CHUNK_BYTES // len(once) + 1)
    yield head
    for _ in range(size_bytes // len(chunk)):
        yield chunk
        await asyncio.sleep(0)
    yield once + tail


async def longest_stall(work: Awaitable[object]) -> float:
    task, longest = asyncio.ensure_future(work), 0.0
    while not task.done():
        wall, cpu = time.perf_counter(), time.process_time()
        await asyncio.sleep(0.001)
        longest = max(longest, min(time.perf_counter() - wall, time.process_time() - cpu))
    task.result()
    return longest


async def measure(rig: Rig, kind: str, size_bytes: int) -> None:
    sizes: dict[str, int] = {}
    is_huge: Callable[[str], bool] = lambda _: False  # noqa: E731

    async def meddle(request: httpx2.Request, forward: Any) -> httpx2.Response:
        response: httpx2.Response = await forward(request)
        content, line = await response.aread(), f"{request.method} {request.url.path}"
        sizes[line] = len(content)
        if not (is_huge(line) and content):
            return response
        headers = {"content-type": "application/json"}
        return httpx2.Response(response.status_code, headers=headers, content=inflated(content, size_bytes))

    async def report(stage: str, turn: Awaitable[object]) -> None:
        began = time.perf_counter()
        stall = await longest_stall(turn)
        took, reply = time.perf_counter() - began, user.heard[-1].kind
        print(f"{kind:9}{stage:7} stall {stall * 1000:6.0f} ms, in a turn of {took:4.1f} s that gave a {reply}")

    rig.network.meddle = meddle
    user = await rig.user(f"{kind}-small")
    await user.say("find one", REQUESTS[kind])
    largest = max((it for it in sizes if ("photon" in it) == (kind == "geocoder")), key=sizes.__getitem__)
    searched, small = set(sizes), user
    user, is_huge = await rig.user(f"{kind}-huge"), largest.__eq__
    await report("search", user.say("find one", REQUESTS[kind]))
    if kind != "geocoder":
        user, is_huge = small, lambda line: line not in searched and not line.startswith("GET")
        await report("write", user.say("yes"))


async def main(megabytes: str = "20", *kinds: str) -> None:
    for kind in kinds or REQUESTS:
        with tempfile.TemporaryDirectory() as folder:
            async with Rig(Path(folder)) as rig:
                await measure(rig, kind, int(float(megabytes) * 1e6))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
