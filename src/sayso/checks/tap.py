"""Stands on both sides of the scaffold's HTTP client: it records what an adapter does, and injects faults."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from typing import Any

import httpx2

from sayso.kit import Adapter, Call, Http, Mutation, Offer, Request, Response, Vault

_MISHAP_HEADER = "x-check-mishap"


class Mishap(Enum):
    DROPPED = "never arrived"
    LOST = "took effect and its answer was lost"
    GATEWAY = "took effect and a gateway answered HTTP 504"
    DENIED = "was answered with HTTP 401"
    NOT_FOUND = "was answered with HTTP 404"
    INVALID = "was answered with HTTP 422"

    @property
    def arrives(self) -> bool:
        return self in (Mishap.LOST, Mishap.GATEWAY)


WRITE_MISHAPS = (Mishap.DROPPED, Mishap.LOST, Mishap.GATEWAY, Mishap.DENIED)
REFUSALS = {Mishap.DENIED: 401, Mishap.NOT_FOUND: 404, Mishap.INVALID: 422}


@dataclass(frozen=True)
class Sabotage:
    function: str
    mishap: Mishap
    write: int | None = None
    """Which of the function's writes, from 1. None is every request that it makes."""
    reads_after: bool = False
    """It strikes the reads that follow that write, and not the write."""

    def strikes(self, exchange: "Exchange", writes_so_far: int) -> bool:
        if self.write is None:
            return True
        if self.reads_after:
            return not exchange.writing and writes_so_far >= self.write
        return exchange.writing and writes_so_far == self.write


@dataclass
class Exchange:
    request: Request
    writing: bool
    mishap: Mishap | None = None
    response: Response | None = None


@dataclass
class Use:
    """One call of one of the adapter's functions, before the scaffold has scrubbed anything."""

    function: str
    offer: Offer | None = None
    """The one that it was called about."""
    exchanges: list[Exchange] = field(default_factory=list)
    answer: object = None
    error: Exception | None = None

    @property
    def writes(self) -> list[Exchange]:
        return [it for it in self.exchanges if it.writing]

    @property
    def reads(self) -> list[Exchange]:
        return [it for it in self.exchanges if not it.writing]


@dataclass
class Tap:
    uses: list[Use] = field(default_factory=list)
    vaulted: set[str] = field(default_factory=set)
    sabotage: Sabotage | None = None

    def on(self, adapter: Adapter[Any]) -> Adapter[Any]:
        return replace(
            adapter,
            mutations={verb: self._mutation(verb, it) for verb, it in adapter.mutations.items()},
            hand_off=adapter.hand_off and self._recorded("hand_off", adapter.hand_off),
            track=adapter.track and self._recorded("track", adapter.track),
        )

    def _mutation(self, verb: str, mutation: Mutation[Any]) -> Mutation[Any]:
        names = ("search", "quote", "send", "look_up")
        functions: dict[str, Any] = {name: self._recorded(f"{verb}.{name}", getattr(mutation, name)) for name in names}
        return replace(mutation, **functions)

    def _recorded(self, name: str, function: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
        async def recorded(call: Call[Any], *arguments: object) -> Any:
            self.uses.append(use := Use(name, next((it for it in arguments if isinstance(it, Offer)), None)))
            sabotage = self.sabotage if self.sabotage and self.sabotage.function == name else None
            shared, own = (_Vault(vault, self.vaulted) for vault in (call.vault, call.users_vault))
            call = replace(call, http=_Http(call.http, use, sabotage), vault=shared, users_vault=own)
            try:
                use.answer = await function(call, *arguments)
            except Exception as error:
                use.error = error
                raise
            return use.answer

        return recorded


@dataclass(frozen=True)
class _Vault:
    vault: Vault
    seen: set[str]

    def get(self, name: str) -> str | None:
        if secret := self.vault.get(name):
            self.seen.add(secret)
        return secret

    def put(self, name: str, secret: str, expires_at: datetime) -> None:
        self.seen.add(secret)
        self.vault.put(name, secret, expires_at)


@dataclass(frozen=True)
class _Http:
    http: Http
    use: Use
    sabotage: Sabotage | None

    async def read(self, request: Request) -> Response:
        return await self._pass_on(Exchange(request, writing=False), self.http.read)

    async def write(self, request: Request) -> Response:
        return await self._pass_on(Exchange(request, writing=True), self.http.write)

    async def _pass_on(self, exchange: Exchange, send: Callable[[Request], Awaitable[Response]]) -> Response:
        self.use.exchanges.append(exchange)  # first, so that a refusal which the adapter swallows is still seen
        request = exchange.request
        if self.sabotage and self.sabotage.strikes(exchange, len(self.use.writes)):
            exchange.mishap = self.sabotage.mishap
            request = replace(request, headers={**request.headers, _MISHAP_HEADER: exchange.mishap.name})
        exchange.response = await send(request)
        return exchange.response


@dataclass
class SealedNetwork(httpx2.AsyncBaseTransport):
    """Reaches the stand-ins given, by base URL, and opens no socket."""

    routes: dict[str, httpx2.AsyncBaseTransport]
    strays: set[str] = field(default_factory=set)
    """Any other hosts that were asked for."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        route = self.routes.get(f"{request.url.scheme}://{request.url.host}")
        if route is None:
            self.strays.add(request.url.host)
            raise httpx2.ConnectError("it is outside the sandbox")
        if _MISHAP_HEADER not in request.headers:
            return await route.handle_async_request(request)
        mishap = Mishap[request.headers.pop(_MISHAP_HEADER)]
        if mishap.arrives:
            await (await route.handle_async_request(request)).aclose()
        if mishap is Mishap.GATEWAY:
            return httpx2.Response(504, text="Gateway Timeout")
        if mishap in REFUSALS:
            return httpx2.Response(REFUSALS[mishap], json={"error": "refused"})
        raise httpx2.ReadError("the connection was reset")
