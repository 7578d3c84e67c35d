"""The scaffold's `ToolServers`: lists each server's tools, withholds those that are not as pinned, and sends calls."""

import asyncio
import logging
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from pydantic import JsonValue

from sayso.core.errors import StoreError
from sayso.core.outside import OutsideTool, Returned, ToolServer
from sayso.kit import Failure, ProviderError, Refusal
from sayso.store import AsyncStore, UserStore
from sayso.store.secrets import OPERATOR
from sayso.tool_servers import pins
from sayso.tool_servers.credentials import credentials_in, identity_of
from sayso.tool_servers.pool import Pool
from sayso.tool_servers.reading import Listed
from sayso.tool_servers.settings import ServerSettings

if TYPE_CHECKING:
    from mcp.client.oauth import Challenge

    from sayso.tool_servers.connection import Connection
    from sayso.tool_servers.sign_in import SignIn

_BETWEEN_FIRST_LOOKS = timedelta(minutes=1)

logger = logging.getLogger(__name__)


class Survey(NamedTuple):
    """A server's tools as they are now, and as they were accepted."""

    listed: Mapping[str, Listed]
    pinned: pins.Pins

    def accepted(self, name: str) -> OutsideTool | None:
        it = self.listed.get(name)
        return it.tool if it and not it.flaw and self.pinned.get(name) == it.tool.digest else None


class McpServers:
    def __init__(
        self,
        settings: Mapping[str, ServerSettings],
        store: AsyncStore,
        clock: Callable[[], datetime],
        roots: Callable[[], ssl.SSLContext],
    ) -> None:
        self.servers: Mapping[str, ToolServer] = {
            name: it.described(name, identity_of(it)) for name, it in settings.items()
        }
        self.last_stderr: dict[str, str] = {}
        """What each server's process had written there when it last failed to list its tools, for the operator."""
        self._settings = settings
        self._store = store
        self._clock = clock
        self._roots = roots
        self._pools = {name: Pool(partial(self._connect, name)) for name in settings}
        self._challenges: dict[tuple[str, str], Challenge] = {}
        self._first_looks: dict[tuple[str, str], tuple[datetime, asyncio.Task[None]]] = {}
        self._has_sdk = False

    async def close(self) -> None:
        looks = [task for _, task in self._first_looks.values()]
        for look in looks:
            look.cancel()
        await asyncio.gather(*looks, return_exceptions=True)
        await asyncio.gather(*(pool.close() for pool in self._pools.values()))

    async def names(self, server: str, user: str) -> tuple[str, ...]:
        self._check_access(server, user)
        pinned = await self._store.read(pins.read, server)
        if pinned is None:
            self._look_in_the_background(server, user)
        return tuple(pinned or ())

    async def tools(self, server: str, user: str) -> Mapping[str, OutsideTool | None]:
        self._check_access(server, user)
        with _reported(server):
            survey = await self._beside_pins(server, await self._list(server, user))
        return {name: survey.accepted(name) for name, it in survey.listed.items() if it.has_usable_name}

    async def call(self, server: str, user: str, tool: str, arguments: Mapping[str, JsonValue]) -> Returned:
        self._check_access(server, user)
        with _reported(server):
            if not self._pools[server].is_open(user):
                await self._list(server, user)
            async with self._pools[server].borrow(user) as connection:
                connection.sign_with(await self._token(server, user))
                # A process that was started since the tools were last listed may be another version.
                listed = connection.listed or await connection.list_tools()
                if (await self._beside_pins(server, listed)).accepted(tool) is None:
                    raise Refusal(Failure.SETUP, "it no longer has that tool as it was accepted")
                try:
                    return await connection.call(tool, arguments)
                finally:
                    self._note_challenge(server, user, connection)

    async def try_survey(self, server: str, user: str = OPERATOR) -> Survey | ProviderError:
        """List the tools for the operator, over a user's connection or one of their own, or return why it failed."""
        try:
            return await self._beside_pins(server, await self._list(server, user))
        except ProviderError as error:
            return error

    async def accept(self, server: str, user: str = OPERATOR) -> Survey:
        """Pin the tools as they are now, and return them beside the pins that they replace."""
        listed = await self._list(server, user)
        before = await self._store.read(pins.read, server)
        await self._store.write(OPERATOR, pins.replace, server, _digests(listed))
        return Survey(listed, before or {})

    async def begin_link(self, server: str, user: str, return_url: str) -> tuple[str, str]:
        self._check_access(server, user)
        with suppress(Refusal):
            await self._list(server, user)  # its challenge says where to sign in
        challenge = self._challenges.get((server, user))
        if challenge is None and credentials_in(self._settings[server]):  # the link would show its address
            raise Refusal(Failure.INVALID, "it has not asked for a sign-in")
        return await self._sign_in(server, user).begin(return_url, challenge)

    async def finish_link(self, server: str, user: str, returned_to: str) -> None:
        self._check_access(server, user)
        await self._load_sdk()
        await self._sign_in(server, user).finish(returned_to)
        self._pools[server].drop(user)
        with suppress(ProviderError):
            await self.tools(server, user)  # so that the model knows their names at the next message

    async def unlink(self, server: str, user: str) -> None:
        await self._load_sdk()
        self._pools[server].drop(user)
        await self._sign_in(server, user).forget()

    async def _list(self, server: str, user: str) -> dict[str, Listed]:
        """List the tools. That changes nothing, so it is tried again if a connection or a token has gone stale."""
        await self._load_sdk()
        token, was_open = await self._token(server, user), False
        try:
            async with self._pools[server].borrow(user) as connection:
                was_open = connection.listed is not None
                return await self._list_on(connection, server, user, token)
        except Refusal as refusal:
            if token and refusal.failure is Failure.UNLINKED:
                token = await self._sign_in(server, user).token(token, self._challenges[server, user])
            elif not was_open or connection.has_timed_out:
                raise
        async with self._pools[server].borrow(user) as connection:
            return await self._list_on(connection, server, user, token)

    async def _list_on(self, connection: "Connection", server: str, user: str, token: str | None) -> dict[str, Listed]:
        connection.sign_with(token)
        try:
            return await connection.list_tools()
        except Refusal:
            self.last_stderr[server] = connection.stderr
            self._note_challenge(server, user, connection)
            raise

    async def _beside_pins(self, server: str, listed: Mapping[str, Listed]) -> Survey:
        """Look up the server's pins. If it has none, these are the first tools ever seen, and are pinned."""
        pinned = await self._store.read(pins.read, server)
        if pinned is None:
            pinned = await self._store.write(OPERATOR, pins.keep_first, server, _digests(listed))
        return Survey(listed, pinned)

    def _look_in_the_background(self, server: str, user: str) -> None:
        async def look() -> None:
            with suppress(ProviderError, StoreError):
                await self.tools(server, user)

        last = self._first_looks.get((server, user))
        if last is None or (last[1].done() and self._clock() - last[0] >= _BETWEEN_FIRST_LOOKS):
            self._first_looks[server, user] = (self._clock(), asyncio.create_task(look()))

    def _note_challenge(self, server: str, user: str, connection: "Connection") -> None:
        if connection.challenge:
            self._challenges[server, user] = connection.challenge

    def _check_access(self, server: str, user: str) -> None:
        if server not in self.servers or not self.servers[server].is_for(user):
            raise Refusal(Failure.SETUP, "it is not set up for you")

    async def _token(self, server: str, user: str) -> str | None:
        if user == OPERATOR or not self.servers[server].is_linkable:
            return None
        return await self._sign_in(server, user).token()

    async def _load_sdk(self) -> None:
        """Import the SDK, and load the trusted roots, in another thread. It takes a second."""
        if not self._has_sdk:
            await asyncio.to_thread(_import_sdk, self._roots)
            self._has_sdk = True

    def _connect(self, server: str) -> "Connection":
        from sayso.tool_servers.connection import Connection

        return Connection(server, self._settings[server], self._roots)

    def _sign_in(self, server: str, user: str) -> "SignIn":
        from sayso.tool_servers.sign_in import SignIn

        url = self._settings[server].address
        return SignIn(self.servers[server], url, UserStore(self._store, user), self._clock, self._roots)


def _import_sdk(roots: Callable[[], ssl.SSLContext]) -> None:
    for module in ("connection", "sign_in"):
        import_module(f"{__package__}.{module}")
    roots()


def _digests(listed: Mapping[str, Listed]) -> pins.Pins:
    return {name: it.tool.digest for name, it in listed.items() if not it.flaw}


@contextmanager
def _reported(server: str) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        if error.failure is not Failure.UNLINKED:
            logger.warning("The tool server %s failed: %s.", server, error)
        raise
