"""Sayso inside your own program, for a channel of your own. Import these names from `sayso`.

They are kept working from release to release, so none of them takes or gives an internal type.
"""

import asyncio
import json
import os
import re
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import AsyncExitStack, aclosing, contextmanager
from functools import cache
from typing import Protocol, Self, cast

from pydantic import TypeAdapter

from sayso.api_messages import Message
from sayso.channels.pipe.json_lines import message_as_json
from sayso.channels.racing import first_of
from sayso.core import messages as internal
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import BadMessageError, TakenOverError
from sayso.service.runner import runner_for
from sayso.service.settings import SettingsError, load_settings
from sayso.service.wiring import App, open_app
from sayso.store import Store, StoreError

_CHANNEL = "app"
_USER_NAME = re.compile(r"[A-Za-z0-9._@-]{1,64}")


class SaysoError(Exception):
    """Sayso cannot go on with this. The message says why, in a sentence."""


class RefusedError(SaysoError):
    """A message or a press was not taken. Show the user why."""


class Conversation(Protocol):
    """One user's, from `Sayso.conversation`."""

    async def send(self, text: str, *, id: str | None = None) -> None:
        """Pass on what the user wrote. It is stored once this returns. With an `id` seen before, it is ignored."""

    async def press(self, action_id: str) -> None:
        """Pass on the user's press of an action. However often a card is pressed, it books at most once."""

    def messages(self, *, until_idle: bool = False) -> AsyncIterator[Message]:
        """Messages for the user, in order, until Sayso closes or, with `until_idle`, has answered all that was sent.

        Each counts as shown once the next is asked for, and until then would come again. Read in one place at a time.
        """


class Sayso:
    """Use it in `async with`. While it is open, it answers messages and watches bookings."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        """Settings are read as the commands read them. `home` stands in for SAYSO_HOME, the data folder."""
        self._overrides = {} if home is None else {"SAYSO_HOME": os.fspath(home)}
        self._opened: _Opened | None = None
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        if self._opened:
            raise SaysoError("This Sayso is already open.")
        with _public_errors():
            settings = load_settings({**os.environ, **self._overrides})
            async with AsyncExitStack() as stack:
                app = await stack.enter_async_context(open_app(settings))
                await stack.enter_async_context(runner_for(app, settings).running())
                self._opened = _Opened(app, settings.new_users_zone)
                self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._opened:
            self._opened.closed.set()
        self._opened = None
        await self._stack.aclose()

    async def conversation(self, user: str) -> Conversation:
        """Moves this user's conversation here, creating the user if need be. Checking who they are is up to you."""
        if (opened := self._opened) is None:
            raise SaysoError("Sayso is not open: use it in `async with`.")
        if not _USER_NAME.fullmatch(user):
            raise SaysoError("A user's name must be 1 to 64 letters, digits, or any of . _ - @")
        with _public_errors():
            return _Conversation(await opened.connection_to(user), opened.closed)


class _Opened:
    def __init__(self, app: App, new_users_zone: str) -> None:
        self.closed = asyncio.Event()
        self._app = app
        self._zone = new_users_zone
        self._connections: dict[str, Connection] = {}
        self._opening: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def connection_to(self, user: str) -> Connection:
        """The same one while it holds, since a new one would cut off whoever is reading the old."""
        async with self._opening[user]:
            await self._app.store.write(user, Store.ensure_user, user, self._zone)
            held = self._connections.get(user)
            if held is None or not held.route.is_current((await held.store.state()).chat):
                self._connections[user] = await Connection.held(self._app.store, user, _CHANNEL)
            return self._connections[user]


class _Conversation:
    def __init__(self, connection: Connection, closed: asyncio.Event) -> None:
        self._connection = connection
        self._closed = closed

    async def send(self, text: str, *, id: str | None = None) -> None:
        with self._while_open():
            await self._connection.send(text, id)

    async def press(self, action_id: str) -> None:
        with self._while_open():
            await self._connection.press(action_id)

    async def messages(self, *, until_idle: bool = False) -> AsyncIterator[Message]:
        with self._while_open():
            again = True
            while again:  # the reader may have answered a message that was the last
                again = False
                deliveries = self._connection.deliveries(until_idle=until_idle)
                async with aclosing(cast(AsyncGenerator[internal.Message], deliveries)):
                    while message := await self._next(deliveries):
                        yield _public(message)
                        again = True

    async def _next(self, deliveries: AsyncIterator[internal.Message]) -> internal.Message | None:
        async def delivered() -> internal.Message | None:
            return await anext(deliveries, None)

        async def closed() -> None:
            await self._closed.wait()

        return None if self._closed.is_set() else await first_of(delivered(), closed())

    @contextmanager
    def _while_open(self) -> Iterator[None]:
        if self._closed.is_set():
            raise SaysoError("Sayso has been closed.")
        with _public_errors():
            yield


@contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except BadMessageError as error:
        raise RefusedError(str(error)) from None
    except (SettingsError, StoreError, TakenOverError) as error:
        raise SaysoError(str(error)) from None


def _public(message: internal.Message) -> Message:
    """By way of the chat's JSON, so that the two say the same."""
    data = message_as_json(message)
    for leg in (leg for option in data.get("options", ()) for leg in option["legs"]):
        leg |= {"origin": leg["from"], "destination": leg["to"]}  # "from" cannot be an attribute
    return _reader().validate_json(json.dumps(data))


@cache
def _reader() -> TypeAdapter[Message]:
    return TypeAdapter(Message)
