"""One user's connection to one server, through the SDK's client. It makes one request at a time, and repeats none."""

import asyncio
import ssl
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from importlib.metadata import version

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import Challenge
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import CallToolResult, Implementation, PaginatedRequestParams, Tool
from pydantic import JsonValue

from sayso.core.outside import Returned
from sayso.core.text import cut, one_line
from sayso.kit import Failure, ProviderError, Refusal
from sayso.tool_servers import reading
from sayso.tool_servers.credentials import credentials_in, scrub
from sayso.tool_servers.http import Http
from sayso.tool_servers.limits import LISTING_SECONDS, MOST_PAGES, MOST_TOOLS, Allowance
from sayso.tool_servers.settings import ServerSettings
from sayso.tool_servers.stdio import Stdio

_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_US = Implementation(name="sayso", version=version("sayso"))


class Connection:
    def __init__(self, name: str, settings: ServerSettings, roots: Callable[[], ssl.SSLContext]) -> None:
        self.listed: dict[str, reading.Listed] | None = None
        """Its tools when it last listed them."""
        self.has_timed_out = False
        self._name = name
        self._settings = settings
        self._secrets = credentials_in(settings)
        self._allowance = Allowance()
        self._transport = Http(settings, self._allowance, roots()) if settings.url else Stdio(settings, self._allowance)
        self._opened: asyncio.Future[Client | Exception] = asyncio.get_running_loop().create_future()
        self._holder: asyncio.Task[None] | None = None
        self._scope = anyio.CancelScope()

    @property
    def has_ended(self) -> bool:
        if self._allowance.is_exceeded or (self._holder and self._holder.done()):
            return True
        return isinstance(self._transport, Stdio) and self._transport.has_ended

    @property
    def challenge(self) -> Challenge | None:
        return self._transport.challenge if isinstance(self._transport, Http) else None

    @property
    def stderr(self) -> str:
        """Return the end of what its process wrote there. It is for the operator alone."""
        return (
            self._scrub(self._transport.stderr.decode(errors="replace")) if isinstance(self._transport, Stdio) else ""
        )

    def sign_with(self, token: str | None) -> None:
        if isinstance(self._transport, Http):
            self._transport.token = token
            self._secrets.update(filter(None, [token]))

    async def list_tools(self) -> dict[str, reading.Listed]:
        """Ask for the tools, connecting first if need be. Any failure is a `Refusal`, since no call has left."""
        self._allowance.spent_bytes = 0
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                tools = await _every_page(await self._client())
            self.listed = await asyncio.to_thread(reading.listing, tools, self._scrub)
        except Refusal:
            raise
        except Exception as error:
            self.has_timed_out = isinstance(error, TimeoutError)
            raise self._explained(Refusal, error, LISTING_SECONDS) from None
        return self.listed

    async def call(self, tool: str, arguments: Mapping[str, JsonValue]) -> Returned:
        """Send the call once. `Client.call_tool` would send it again for a header mismatch, or to give more input."""
        self._allowance.spent_bytes = 0
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                session = (await self._client()).session
                result = await session.call_tool(tool, dict(arguments), allow_input_required=True)
        except Exception as error:
            if isinstance(error, MCPError) and self._is_the_servers_own(error):
                return reading.bounded(error.message, self._scrub, is_error=True)
            kind = Refusal if isinstance(error.__cause__, _NEVER_LEFT) else ProviderError
            raise self._explained(kind, error, self._settings.timeout_seconds) from None
        if not isinstance(result, CallToolResult):  # it may have done part of the work
            raise ProviderError(Failure.UNREADABLE, "it asked for more input midway, which I cannot give")
        return reading.returned(result, self._scrub)

    async def close(self) -> None:
        self._scope.cancel()
        if self._holder:
            await asyncio.wait([self._holder])

    async def _client(self) -> Client:
        self._holder = self._holder or asyncio.create_task(self._hold())
        opened = await asyncio.shield(self._opened)
        if isinstance(opened, Exception):
            raise opened
        return opened

    async def _hold(self) -> None:
        """Keep the client open. It has a task of its own, as the SDK must be left by the task that entered it."""
        failure: Exception = ConnectionError()
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    self._opened.set_result(await self._open(stack))
                    await anyio.sleep_forever()
        except Exception as error:
            failure = error
        finally:
            with suppress(asyncio.InvalidStateError):
                self._opened.set_result(failure)

    async def _open(self, stack: AsyncExitStack) -> Client:
        """Connect. The client is given no callback, so it declares no sampling, roots or elicitation."""
        client = partial(Client, client_info=_US, cache=None, validate_tool_results=False)
        if isinstance(
            self._transport, Stdio
        ):  # older programs exit, or fall silent, at any first word but `initialize`
            try:
                return await stack.enter_async_context(client(self._transport.streams(), mode="legacy"))
            except Exception as error:
                if type(_first(error)) is not MCPError:
                    raise
        return await stack.enter_async_context(client(self._transport.streams()))

    def _is_the_servers_own(self, error: MCPError) -> bool:
        return type(error) is MCPError and (
            isinstance(self._transport, Stdio) or self._transport.answered_with_an_error
        )

    def _explained(self, kind: type[ProviderError], error: BaseException, waited_seconds: float) -> ProviderError:
        error = _first(error)
        answer = self._transport.last_answer if isinstance(self._transport, Http) else None
        if self._allowance.is_exceeded:
            return kind(Failure.UNREADABLE, "its answer was too large to read")
        if isinstance(error, TimeoutError):
            return kind(Failure.OUTAGE, f"it did not answer within {waited_seconds:g} seconds")
        if self.challenge and self._settings.is_linkable:
            return kind(Failure.UNLINKED, f"it needs you to sign in first, with /link {self._name}")
        if answer and answer.is_redirect:
            target = answer.url.join(answer.headers.get("location", "")).copy_with(userinfo=b"", query=None)
            return kind(Failure.SETUP, detail=self._brief(f"it redirects to {target}, and no redirect is followed"))
        if answer and answer.status_code in (401, 403):
            return kind(Failure.SETUP, detail=f"it did not accept our credentials (HTTP {answer.status_code})")
        if answer and answer.is_error:
            return kind(Failure.OUTAGE, detail=f"it answered with HTTP {answer.status_code}")
        if isinstance(error, OSError) and error.strerror and self._settings.command:
            return kind(Failure.SETUP, detail=f"its program could not be started ({error.strerror})")
        if isinstance(error.__cause__, _NEVER_LEFT):
            return kind(Failure.OUTAGE, "it could not be reached")
        if isinstance(error, ConnectionClosedError | ConnectionError):
            return kind(Failure.OUTAGE, "it stopped before it had answered")
        return kind(Failure.UNREADABLE)

    def _brief(self, text: str) -> str:
        return cut(one_line(self._scrub(text)), 300)

    def _scrub(self, text: str) -> str:
        return scrub(text, self._secrets)


async def _every_page(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    params = None
    for _ in range(MOST_PAGES):
        page = await client.session.list_tools(params=params)
        tools += page.tools
        if len(tools) > MOST_TOOLS:
            break
        if not page.next_cursor:
            return tools
        params = PaginatedRequestParams(cursor=page.next_cursor)
    raise Refusal(Failure.UNREADABLE, f"it lists more than {MOST_TOOLS} tools, or {MOST_PAGES} pages of them")


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
