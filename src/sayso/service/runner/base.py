"""What the two runners have in common."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import timedelta

from sayso.channels.serving import Courier
from sayso.core.tracebacks import without_values
from sayso.scaffold.monitor.scheduler import Scheduler
from sayso.service.wiring import App
from sayso.store import StoreError

TICK_SECONDS = 0.25
CATCH_UP_SECONDS = 5
SHUTDOWN_SECONDS = 3
"""Whatever is cut short after this is safe to run again, as after a crash."""
STALLED_SECONDS = 20
DELIVERY_REST = timedelta(seconds=15)
"""How long an outbox that could not be emptied is left alone, unless there is news for its user."""
_PAUSE_AFTER_FAILURE_SECONDS = 2

OnFailure = Callable[[str | None, Exception], None]
"""Hears whose work could not be done. It stays in the store, and is tried again."""

logger = logging.getLogger("sayso.service.runner")


def log_failure(_user: str | None, error: Exception) -> None:
    logger.error("%s", explain(error), exc_info=None if isinstance(error, StoreError) else without_values(error))


def explain(error: Exception) -> str:
    """Say why work has stopped. Of a bug only the type is given, as its message may quote a user."""
    cause = error if isinstance(error, StoreError) else f"{type(error).__name__}."
    return f"{cause} Nothing is sent until it can be logged."


class Runner(ABC):
    def __init__(self, app: App, scheduler: Scheduler, on_failure: OnFailure) -> None:
        self.scheduler = scheduler
        self._app, self._on_failure = app, on_failure
        self._in_order_at = time.monotonic()
        """When work was last seen to be moving, in this process or another."""

    @abstractmethod
    def running(self, couriers: Sequence[Courier] = ()) -> AbstractAsyncContextManager[None]:
        """Run turns and due checks, and the work of these chat platforms."""

    @property
    @abstractmethod
    def owns_the_work(self) -> bool:
        """Say whether this process takes jobs."""

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._in_order_at > STALLED_SECONDS

    async def _attempt(self, user: str | None, work: Awaitable[object]) -> None:
        """Do the work. A failure is reported, and is followed by a pause, since the same work will come again."""
        try:
            await work
        except Exception as error:
            self._on_failure(user, error)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE_SECONDS)

    async def _repeat(self, work: Callable[[], Awaitable[object]], every_seconds: float) -> None:
        while True:
            await self._attempt(None, work())
            await asyncio.sleep(every_seconds)
