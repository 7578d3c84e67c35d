"""Keeps one server's connections: one for each user, opened when needed and closed when idle."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sayso.kit import Failure, Refusal
from sayso.tool_servers import limits

if TYPE_CHECKING:
    from sayso.tool_servers.connection import Connection


@dataclass
class _Place:
    connection: "Connection | None" = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    borrowers: int = 0
    idle_timer: asyncio.TimerHandle | None = None


class Pool:
    def __init__(self, connect: Callable[[], "Connection"]) -> None:
        self._connect = connect
        self._places: dict[str, _Place] = {}
        """By user, with the one that was used longest ago first."""
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def borrow(self, user: str) -> AsyncIterator["Connection"]:
        """Lend the user's connection to one caller at a time. If the caller fails, the next gets a new one."""
        place = self._places[user] = self._places.pop(user) if user in self._places else self._make_room()
        place.borrowers += 1
        if place.idle_timer:
            place.idle_timer.cancel()
        try:
            async with place.lock:
                if place.connection and place.connection.has_ended:
                    self._disconnect(place)
                place.connection = place.connection or self._connect()
                try:
                    yield place.connection
                except BaseException:
                    self._disconnect(place)
                    raise
        finally:
            place.borrowers -= 1
            if not place.borrowers:
                place.idle_timer = asyncio.get_running_loop().call_later(limits.IDLE_SECONDS, self.drop, user)

    def is_open(self, user: str) -> bool:
        place = self._places.get(user)
        return bool(place and place.connection and not place.connection.has_ended)

    def drop(self, user: str) -> None:
        """Close the user's connection, unless it is in use."""
        if (place := self._places.get(user)) and not place.borrowers:
            self._disconnect(self._places.pop(user))

    async def close(self) -> None:
        for place in self._places.values():
            self._disconnect(place)
        self._places.clear()
        await asyncio.gather(*self._closing)

    def _make_room(self) -> _Place:
        if len(self._places) >= limits.MOST_CONNECTIONS_PER_SERVER:
            idle = [user for user, place in self._places.items() if not place.borrowers]
            if not idle:
                raise Refusal(Failure.THROTTLED)
            self.drop(idle[0])
        return _Place()

    def _disconnect(self, place: _Place) -> None:
        """Close in the background, since a process may take seconds to end."""
        if place.idle_timer:
            place.idle_timer.cancel()
        if place.connection:
            self._closing.add(closing := asyncio.create_task(place.connection.close()))
            closing.add_done_callback(self._closing.discard)
            place.connection = None
