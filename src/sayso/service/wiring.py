"""The one place where the parts are put together."""

import json
import logging
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import cache, cached_property
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from sayso import sandbox
from sayso.agent.basic import basic_reasoner
from sayso.agent.loop import Agent
from sayso.agent.reasoner import Reasoner
from sayso.agent.tools import Toolbox
from sayso.calendars.download import Downloader
from sayso.calendars.reader import CalendarReader
from sayso.core.outside import ToolServers
from sayso.core.rules import operators_limit
from sayso.kit import Adapter, Mode, Request, Response
from sayso.resolve import ecb
from sayso.resolve.photon import Photon
from sayso.scaffold.adapter_calls.http import no_cookies
from sayso.scaffold.adapter_calls.outside import providers_of
from sayso.scaffold.deps import Deps, Provider, RateSource, random_id
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.turns import router
from sayso.service.models import hosted_model
from sayso.service.plugins import IN_PROCESS_SANDBOX, base_url, plug_ins, providers_for, usable
from sayso.service.settings import Settings, SettingsError
from sayso.store import AsyncStore, Store, UserStore
from sayso.store.awaited import Offload

Clock = Callable[[], datetime]

_NO_TEMPLATE = (
    "On WhatsApp I can write to you only within 24 hours of your last message, as whoever runs Sayso has set no"
    " template. After that, what I have for you waits until you write."
)
_CONNECT_TIMEOUT_SECONDS = 10
# Unbounded, so that a provider that hangs cannot use them all up. The scheduler bounds its own calls.
_CONNECTIONS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class App:
    deps: Deps
    agent: Agent
    store: AsyncStore

    async def handle_inbox(self, user: str) -> None:
        await router.handle_inbox(self.deps, self.agent, UserStore(self.store, user))

    async def hold(self, user: str, zone: str, channel: str) -> Connection:
        """Take a user's conversation over for a local client, creating the user in this zone if need be."""
        await self.store.write(user, Store.ensure_user, user, zone)
        return await Connection.held(self.store, user, channel)


@asynccontextmanager
async def open_app(
    settings: Settings,
    *,
    clock: Clock | None = None,
    new_id: Callable[[int], str] = random_id,
    model: Reasoner | None = None,
    adapters: Sequence[Adapter[Any]] | None = None,
    tool_servers: ToolServers | None = None,
    sandbox_transport: httpx2.AsyncBaseTransport | None = None,
    offload: Offload | None = None,
) -> AsyncIterator[App]:
    """Put the application together. Nothing runs until a runner, or a test, calls the handlers."""
    sandbox_url = settings.sandbox_url or IN_PROCESS_SANDBOX
    found = plug_ins() if adapters is None else []
    installed = adapters or usable(found)
    providers = tuple(providers_for(settings, installed, sandbox_url, found))
    served = {provider.adapter.domain.name for provider in providers}
    sandboxed = [provider.account.mode is Mode.SANDBOX for provider in providers]
    only_play = all(sandboxed) and bool(providers or not settings.providers)  # those configured may all be broken
    geocoder = Photon(f"{sandbox_url}/photon", invents=True) if only_play else None
    model = model or hosted_model(settings)
    _check_tool_names(settings, adapters or [it.adapter for it in found if it.adapter])

    # The pipeline bounds each whole call, so the client bounds only connecting.
    timeout = httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_SECONDS)
    with closing(AsyncStore(settings.open_store(clock), offload)) as store:
        clock = store.blocking.clock
        mounts = stand_ins(providers, clock) | {
            IN_PROCESS_SANDBOX: sandbox_transport or _InProcessSandbox(settings, clock)
        }
        async with (
            _tool_servers(settings, store, clock) as configured,
            httpx2.AsyncClient(
                verify=_trusted_roots(),
                cookies=no_cookies(),
                mounts=mounts,
                timeout=timeout,
                limits=_CONNECTIONS,
                headers={"User-Agent": "sayso"},
            ) as client,
        ):
            tool_servers = tool_servers or configured
            deps = Deps(
                providers=providers,
                client=client,
                geocoder=Photon(settings.geocoder_url) if settings.geocoder_url else geocoder,
                rates=_rate_source(settings, sandbox_url if only_play else None),
                calendars=CalendarReader(_calendar_downloader(settings), clock),
                sandbox_url=sandbox_url if any(sandboxed) else None,
                public_url=settings.public_url,
                unserved=tuple(adapter for adapter in installed if adapter.domain.name not in served),
                default_limit=operators_limit(settings.invited_limit, "month"),
                limits_on_news=_limits_on_news(settings),
                tool_servers=tool_servers,
                tool_providers=providers_of(tool_servers),
                clock=clock,
                new_id=new_id,
            )
            in_use = [provider.adapter for provider in providers]
            toolbox = Toolbox(in_use, has_servers=bool(deps.tool_providers))
            basic = basic_reasoner(in_use, settings.embedding_model, deps.unserved)
            yield App(deps, Agent(toolbox, basic, model), store)


def stand_ins(providers: Sequence[Provider], clock: Clock) -> dict[str, httpx2.AsyncBaseTransport]:
    """Return the transports of plug-ins that play their own provider, by base URL."""
    sandboxed = (provider.adapter for provider in providers if provider.account.mode is Mode.SANDBOX)
    return {base_url(it): _StandIn(it.stand_in, clock) for it in sandboxed if it.stand_in}


def _limits_on_news(settings: Settings) -> dict[str, str]:
    table = settings.channels.get("whatsapp")
    return {"whatsapp": _NO_TEMPLATE} if table is not None and not table.get("template") else {}


def _check_tool_names(settings: Settings, adapters: Sequence[Adapter[Any]]) -> None:
    """Refuse a name that `/link`, or a user's rule, could take for a provider's or another server's."""
    taken = {name.casefold(): "a provider" for it in adapters for name in (it.name, it.title)}
    for name in settings.tools:
        if owner := taken.get(name.casefold()):
            raise SettingsError(f"[tools.{name}] in sayso.toml has the name of {owner}: choose another.")
        taken[name.casefold()] = "another tool server"


@asynccontextmanager
async def _tool_servers(settings: Settings, store: AsyncStore, clock: Clock) -> AsyncIterator[ToolServers | None]:
    if not settings.tools:
        yield None
        return
    from sayso.tool_servers.servers import McpServers

    servers = McpServers(settings.tools, store, clock, _trusted_roots)
    try:
        yield servers
    finally:
        await servers.close()


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx2.create_ssl_context()  # slow to load


def _calendar_downloader(settings: Settings) -> Downloader:
    """It uses no proxy, which would look the host up for itself and so escape the check on private networks."""
    return Downloader(
        transport=lambda: httpx2.AsyncHTTPTransport(verify=_trusted_roots()),
        allow_private=settings.allow_private_calendars,
    )


def _rate_source(settings: Settings, sandbox_url: str | None) -> RateSource:
    if sandbox_url and not settings.rates_url:
        return RateSource(f"{sandbox_url}/ecb/eurofxref.zip", "the sandbox's made-up rate")
    return RateSource(settings.rates_url or ecb.URL, "the ECB's rate")


class _InProcessSandbox(httpx2.AsyncBaseTransport):
    """The bundled sandbox. It is built on first use, which keeps its imports out of start-up."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._state = settings.home / "sandbox.db"
        self._clock = clock

    @cached_property
    def _transport(self) -> httpx2.ASGITransport:
        return httpx2.ASGITransport(sandbox.create_app(self._state, self._clock))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self._transport.handle_async_request(request)


@dataclass
class _StandIn(httpx2.AsyncBaseTransport):
    answer: Callable[[Request], Response]
    clock: Clock

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        body, kind = await request.aread(), request.headers.get("content-type", "")
        try:
            response = self.answer(
                Request(
                    request.method,
                    str(request.url.copy_with(query=None)),
                    # The date is a stand-in's only view of our clock, which the checks move.
                    headers={**request.headers, "date": format_datetime(self.clock().astimezone(UTC), usegmt=True)},
                    query=dict(request.url.params),
                    json=json.loads(body) if body and "json" in kind else None,
                    form=dict(parse_qsl(body.decode(), keep_blank_values=True)) if "urlencoded" in kind else None,
                )
            )
            return httpx2.Response(response.status, headers=dict(response.headers), content=response.content)
        except Exception as error:  # as a server would, since it may already have acted
            logger.warning("The stand-in at %s raised %s.", request.url.host, type(error).__name__, exc_info=True)
            return httpx2.Response(500)
