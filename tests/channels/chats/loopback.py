"""What the stand-ins share: an HTTP server on a loopback port, and a record of what each person's phone shows."""

import asyncio
import json
from collections import defaultdict, deque
from contextlib import suppress
from itertools import count
from typing import NamedTuple

HANG, HANG_UP = "hang", "hang up after acting"


class Shown(NamedTuple):
    text: str
    buttons: dict
    """Their labels, by id."""
    raw: dict


class RefusedError(Exception):
    """Holds a status and a body."""


def units(text):
    return len(text.encode("utf-16-le")) // 2


class StandIn:
    def __init__(self, clock):
        self.clock = clock
        self.screens = defaultdict(list)
        self.faults = defaultdict(deque)
        """By person: what becomes of the next things sent to them."""
        self.is_down = False
        self.violations = []
        self.calls = []
        self.ids = count(1)
        self.released = asyncio.Event()
        self._sent_at = defaultdict(list)
        self._connections = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections)

    @property
    def now(self):
        return int(self.clock().timestamp())

    def is_too_fast(self, who, every_seconds, burst):
        now, earlier = self.clock().timestamp(), self._sent_at[who]
        if any(len(earlier) - place >= burst + (now - at) / every_seconds + 1e-3 for place, at in enumerate(earlier)):
            return True
        earlier.append(now)
        return False

    async def show(self, person, shown):
        fault = self.faults[person].popleft() if self.faults[person] else None
        if isinstance(fault, RefusedError):
            raise fault
        if fault == HANG:
            await self.released.wait()
        self.screens[person].append(shown)
        if fault == HANG_UP:
            raise ConnectionError

    async def _serve(self, reader, writer):
        self._connections.add(asyncio.current_task())
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                if self.is_down:
                    break
                try:
                    status, answer = 200, await self.answer(*first.split()[:2], headers, body)
                except RefusedError as refusal:
                    status, answer = refusal.args
                content = json.dumps(answer).encode()
                writer.write(b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%b" % (status, len(content), content))
        writer.close()
