"""The HTTP client that an adapter is handed. It bounds answers, and records each exchange without its secrets."""

import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urlencode

import httpx2
from pydantic import BaseModel, JsonValue, SecretStr

from sayso.core.entries import Exchange
from sayso.core.text import storable, storable_data, whole_characters
from sayso.kit import Failure, ProviderError, Refusal, Request, Response
from sayso.kit.call import LARGE_BYTES
from sayso.scaffold.adapter_calls import offloading

LARGEST_ANSWER_BYTES = 50_000_000
_LARGEST_LOGGED_BYTES = 1_000_000
_STOPPED = "it was about to be sent a change that you had not confirmed, so I stopped"
_STRUCK = "[secret]"
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.UnsupportedProtocol)


def no_cookies() -> CookieJar:
    """Make a jar that stays empty. All users share one client, so a cookie set for one would go out for the next."""
    return CookieJar(DefaultCookiePolicy(allowed_domains=()))


async def _nothing_to_sync(reread: bool) -> None:
    pass


@dataclass
class RecordingHttp:
    """An adapter's `Http`, for one call."""

    client: httpx2.AsyncClient
    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)
    before_write: Callable[[str, JsonValue], Awaitable[None]] | None = None
    """Logs a write, or raises to stop it. Without it, no write is allowed."""
    sync: Callable[[bool], Awaitable[None]] = _nothing_to_sync
    """Stores the adapter's tokens and checkpoints. Given True, it also reads the tokens again."""
    carrier: Callable[[Request], Awaitable[Response]] | None = None
    """Takes the client's place, for a provider that is not reached by HTTP. Its `Refusal` says that nothing left."""
    exchanges: list[Exchange] = field(default_factory=list)
    writes: int = 0
    """How many writes may have reached the provider."""
    received_bytes: int = 0
    _deciding: list[int] = field(default_factory=list)
    """The places in `exchanges` of the writes that do more than prepare."""

    @property
    def can_be_refused(self) -> bool:
        """Say whether an adapter's `Refusal` can be taken to mean that nothing changed.

        It speaks for the last answer alone. So every write before that must itself have been turned down, or have
        only prepared. The last may be a 200 with an error in its body, or be lost, but cannot be a 201 or the like.
        """
        for place in self._deciding:
            status = self.exchanges[place].status or 0
            if place < len(self.exchanges) - 1 and not 400 <= status < 500:
                return False
            if HTTPStatus.OK < status < HTTPStatus.MULTIPLE_CHOICES:
                return False
        return True

    def scrub(self, text: str) -> str:
        """Return the text as it can be logged: with no secret, and no half of a character."""
        for secret in filter(None, tuple(self.secrets)):  # an adapter in a thread may be adding to them
            text = text.replace(secret, _STRUCK)
        return storable(text)

    @asynccontextmanager
    async def synced(self) -> AsyncIterator[None]:
        """Run an adapter, and then store whatever it has kept since its last request, even if it failed."""
        try:
            yield
        except Exception:
            await self.sync(False)
            raise
        await self.sync(False)

    async def read(self, request: Request) -> Response:
        return await offloading.run_request(self._read(request))

    async def write(self, request: Request) -> Response:
        return await offloading.run_request(self._write(request))

    async def _read(self, request: Request) -> Response:
        await self.sync(False)
        return await self._exchange(request, writing=False)

    async def _write(self, request: Request) -> Response:
        if self.before_write is None:
            raise ProviderError(Failure.INVALID, _STOPPED, detail="its adapter tried to write without a confirmation")
        body = self.scrub(json.dumps(storable_data(request.json or request.form), ensure_ascii=False))
        await self.sync(False)
        await self.before_write(self._line(request), json.loads(body))
        self.writes += 1
        return await self._exchange(request, writing=True)

    async def _exchange(self, request: Request, *, writing: bool) -> Response:
        started, response, deciding = time.monotonic(), None, writing and not request.prepares
        try:
            response = await (self.carrier or self._send)(request)
            self.received_bytes += len(response.content)
            if not (response.ok or writing):  # another call may have rotated a token meanwhile
                await self.sync(True)
            return response
        except Refusal:
            self.writes, deciding = self.writes - writing, False
            raise
        except _NEVER_LEFT as error:
            self.writes, deciding = self.writes - writing, False
            raise ProviderError(Failure.OUTAGE, "it could not be reached") from error
        except httpx2.HTTPError as error:
            raise ProviderError(Failure.OUTAGE, "the connection broke before it answered") from error
        finally:
            answer = None
            if response and not request.confidential and (writing or not response.ok):
                answer = response.content[:_LARGEST_LOGGED_BYTES].decode(errors="replace")
            status, took = response.status if response else None, round((time.monotonic() - started) * 1000)
            if deciding:
                self._deciding.append(len(self.exchanges))
            exchange = Exchange(request=self._line(request), status=status, milliseconds=took, answer=answer)
            self.exchanges.append(exchange)

    async def _send(self, request: Request) -> Response:
        sending = self.client.stream(
            request.method,
            request.url,
            params=request.query or None,
            headers={**request.headers, **self.headers},
            json=request.json,
            data=request.form,
        )
        content = bytearray()
        async with sending as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > LARGEST_ANSWER_BYTES:
                    raise ProviderError(
                        Failure.UNREADABLE, "its answer was too large to read", detail="its answer was over 50 MB"
                    )
        secrets = () if request.confidential else tuple(self.secrets)
        clean = partial(_cleaned, content, secrets, is_json="json" in response.headers.get("content-type", ""))
        body = clean() if len(content) < LARGE_BYTES else await offloading.in_thread(clean)
        return Response(response.status_code, response.headers, body)

    def _line(self, request: Request) -> str:
        query = f"?{urlencode(request.query)}" if request.query else ""
        return self.scrub(f"{request.method} {request.logged_as or request.url + query}")


def _cleaned(content: bytearray, secrets: tuple[str, ...], *, is_json: bool) -> bytes:
    """Strike out secrets before an adapter sees the answer, so that it cannot quote half of one that was echoed."""
    body = bytes(content)
    for secret in filter(None, secrets):
        body = body.replace(secret.encode(), _STRUCK.encode())
    return b"".join(map(whole_characters, _pieces(body))) if is_json else body


def _pieces(json_text: bytes) -> Iterator[bytes]:
    """Split large JSON so that no one call takes long. A comma is in no escape, and in no other character."""
    start = 0
    while (end := json_text.find(b",", start + LARGE_BYTES)) != -1:
        yield json_text[start:end]
        start = end
    yield json_text[start:]


def secrets_in(value: object) -> Iterator[str]:
    """Yield every secret in an account's settings."""
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, Mapping):
        yield from secrets_in(list(value.values()))
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from secrets_in(part)
