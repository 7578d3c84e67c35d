"""Reaches a server over HTTP, with each way of sending a request twice switched off.

The client follows no redirect and has no `auth`, which would answer a challenge by sending the request again. The SDK
resumes a broken stream only with a GET, which repeats nothing.
"""

import json
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
from mcp.client.oauth import Challenge
from mcp.client.streamable_http import streamable_http_client
from mcp.types import JSONRPCError

from sayso.tool_servers.limits import LEAST_BYTES_PER_MESSAGE, Allowance, weight
from sayso.tool_servers.settings import ServerSettings

_TIMEOUT = httpx2.Timeout(None, connect=10)  # the caller bounds each whole request
_GOODBYE_TIMEOUT = httpx2.Timeout(2)
_LONGEST_ERROR_BYTES = 100_000


class Http:
    def __init__(self, settings: ServerSettings, allowance: Allowance, roots: ssl.SSLContext) -> None:
        self.token: str | None = None
        """The user's own access token."""
        self.last_answer: httpx2.Response | None = None
        """To the latest POST. The SDK words an HTTP failure as if the server had sent a JSON-RPC error."""
        self._last_body = bytearray()
        self._settings = settings
        self._allowance = allowance
        self._roots = roots

    @property
    def challenge(self) -> Challenge | None:
        """Return the latest answer's demand for a sign-in, if it made one."""
        return Challenge.from_response(self.last_answer, self._settings.address) if self.last_answer else None

    @property
    def answered_with_an_error(self) -> bool:
        """Say whether the latest answer was the server's own JSON-RPC error, and not a gateway's or the SDK's."""
        if self.last_answer is None or self.last_answer.is_server_error or self.challenge:
            return False
        body = bytes(self._last_body)
        for message in (body, *(line.removeprefix(b"data:") for line in body.splitlines())):
            with suppress(ValueError):
                return bool(JSONRPCError.model_validate_json(message))
        return False

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        given = {name: value.get_secret_value() for name, value in self._settings.headers.items()}
        headers = httpx2.Headers({"User-Agent": "sayso", "Accept-Encoding": "identity"})
        headers.update(given)
        async with (
            httpx2.AsyncClient(
                verify=self._roots,
                headers=headers,
                timeout=_TIMEOUT,
                max_redirects=0,
                event_hooks={"request": [self._before], "response": [self._after]},
            ) as client,
            streamable_http_client(
                self._settings.address, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
            ) as streams,
        ):
            try:
                yield streams
            finally:
                client.timeout = _GOODBYE_TIMEOUT

    async def _before(self, request: httpx2.Request) -> None:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        if _asks(request):
            self.last_answer = None

    async def _after(self, response: httpx2.Response) -> None:
        body = bytearray()
        if _asks(response.request):
            self.last_answer, self._last_body = response, body
        if response.headers.get("content-encoding", "identity") != "identity":  # its size could not be bounded
            raise httpx2.DecodingError("The answer is compressed.")
        if not self._allowance.spend(LEAST_BYTES_PER_MESSAGE):
            raise httpx2.ReadError("There are too many answers.")
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, self._allowance, body)


def _asks(request: httpx2.Request) -> bool:
    """Say whether this posts a JSON-RPC request, and not a notification or an answer to the server's ping."""
    return request.method == "POST" and {"id", "method"} <= json.loads(request.content).keys()


class _Counted(httpx2.AsyncByteStream):
    """A body that breaks off once the allowance is spent, and keeps a copy of its end."""

    def __init__(self, stream: httpx2.AsyncByteStream, allowance: Allowance, end: bytearray) -> None:
        self._stream = stream
        self._allowance = allowance
        self._end = end

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            if not self._allowance.spend(weight(chunk)):
                raise httpx2.ReadError("The answer is too large.")
            self._end += chunk
            del self._end[:-_LONGEST_ERROR_BYTES]
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
