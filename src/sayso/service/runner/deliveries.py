"""Does all of a chat platform's work in one process. Every user has a lane of their own, so none waits for another."""

import asyncio
from datetime import datetime

from sayso.channels.serving import Courier
from sayso.service.runner.base import DELIVERY_REST, TICK_SECONDS, logger
from sayso.store import AsyncStore, Store, StoreError
from sayso.store.changes import Wakeup


class Deliveries:
    def __init__(self, store: AsyncStore, courier: Courier) -> None:
        self._store, self._courier, self._clock = store, courier, store.blocking.clock
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._resting: dict[str, datetime] = {}
        """The users who could not be written to, and since when."""
        self._news_for: set[str] = set()
        """Users who were woken after their lane began, and so must not be left to rest."""
        self._woken = Wakeup()

    async def run(self) -> None:
        listening = [asyncio.create_task(self._courier.listen())] if self._courier.listen else []
        try:
            with self._store.listening(self._wake):
                while True:
                    await self._dispatch()
                    await self._woken.within(TICK_SECONDS)  # what other processes write wakes nobody
        finally:
            for task in (tasks := [*listening, *self._lanes.values()]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _wake(self, user: str, _entries: object = None) -> None:
        self._resting.pop(user, None)
        if user in self._lanes:
            self._news_for.add(user)
        self._woken.set()

    async def _dispatch(self) -> None:
        try:
            waiting, now = await self._store.read(Store.awaiting_news, self._courier.channel), self._clock()
        except StoreError as error:
            logger.error("%s", error)
            return
        self._resting = {user: since for user, since in self._resting.items() if abs(now - since) < DELIVERY_REST}
        for user in waiting:
            if user not in self._lanes and user not in self._resting:
                self._lanes[user] = asyncio.create_task(self._in_lane(user))

    async def _in_lane(self, user: str) -> None:
        try:
            if not await self._courier.deliver(user) and user not in self._news_for:
                self._resting[user] = self._clock()
        finally:
            del self._lanes[user]
            if user in self._news_for:
                self._news_for.remove(user)
                self._woken.set()
