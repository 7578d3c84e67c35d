"""What a network channel gives the server."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from starlette.routing import BaseRoute


@dataclass(frozen=True)
class Courier:
    """The work of a chat platform, which the runner shares out."""

    channel: str
    deliver: Callable[[str], Coroutine[Any, Any, bool]]
    """Sends what waits in one user's outbox, and says whether that was all. Run one at a time for a user."""
    listen: Callable[[], Coroutine[Any, Any, None]] | None = None
    """Takes in the platform's messages. One process runs it."""


@dataclass(frozen=True)
class Service:
    routes: Sequence[BaseRoute] = ()
    running: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
    """Entered for as long as the server runs."""
    courier: Courier | None = None
