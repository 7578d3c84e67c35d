"""What a network channel gives the server."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from starlette.routing import BaseRoute


@dataclass(frozen=True)
class Service:
    routes: Sequence[BaseRoute] = ()
    running: Callable[[], AbstractAsyncContextManager[object]] = nullcontext
    """Entered for as long as the server runs."""
