"""The one place where the parts are put together."""

import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

import httpx2

from sayso import sandbox
from sayso.agent.basic import basic_reasoner
from sayso.agent.loop import Agent
from sayso.agent.reasoner import Reasoner
from sayso.agent.tools import Toolbox
from sayso.core.rules import operators_limit
from sayso.kit import Adapter, Mode
from sayso.resolve import ecb
from sayso.resolve.photon import Photon
from sayso.scaffold.world import RateSource, World
from sayso.service.providers import installed_adapters, providers_for
from sayso.service.settings import Settings, SettingsError

Clock = Callable[[], datetime]

IN_PROCESS_SANDBOX = "http://sandbox.invalid"
_CONNECT_TIMEOUT_SECONDS = 10
# Unbounded, so that a provider that hangs cannot use them all up. The sweep bounds its own calls.
_CONNECTIONS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class App:
    world: World
    agent: Agent


@asynccontextmanager
async def open_app(
    settings: Settings,
    *,
    clock: Clock = utc_now,
    model: Reasoner | None = None,
    adapters: Sequence[Adapter[Any]] | None = None,
    sandbox_transport: httpx2.AsyncBaseTransport | None = None,
) -> AsyncIterator[App]:
    """Nothing runs until a runner, or a test, calls the handlers."""
    sandbox_url = settings.sandbox_url or IN_PROCESS_SANDBOX
    providers = tuple(providers_for(settings, [*installed_adapters()] if adapters is None else adapters, sandbox_url))
    sandboxed = [provider.account.mode is Mode.SANDBOX for provider in providers]
    geocoder = Photon(f"{sandbox_url}/photon", invents=True) if all(sandboxed) else None
    model = model or _hosted_model(settings)

    # The pipeline bounds each whole call, so the client bounds only connecting.
    timeout = httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_SECONDS)
    mounts = {IN_PROCESS_SANDBOX: sandbox_transport or _InProcessSandbox(settings, clock)}
    with closing(settings.open_store(clock)) as store:
        async with httpx2.AsyncClient(
            verify=_trusted_roots(),
            mounts=mounts,
            timeout=timeout,
            limits=_CONNECTIONS,
            headers={"User-Agent": "sayso"},
        ) as client:
            world = World(
                store=store,
                providers=providers,
                client=client,
                geocoder=Photon(settings.geocoder_url) if settings.geocoder_url else geocoder,
                rates=_rate_source(settings, sandbox_url if all(sandboxed) else None),
                sandbox_url=sandbox_url if any(sandboxed) else None,
                public_url=settings.public_url,
                default_limit=operators_limit(settings.invited_limit, "month"),
                clock=clock,
            )
            in_use = [provider.adapter for provider in providers]
            yield App(world, Agent(Toolbox(in_use), basic_reasoner(in_use, settings.embedding_model), model))


@cache
def _trusted_roots() -> ssl.SSLContext:
    return httpx2.create_ssl_context()  # slow to load


def _rate_source(settings: Settings, sandbox_url: str | None) -> RateSource:
    if sandbox_url and not settings.rates_url:
        return RateSource(f"{sandbox_url}/ecb/eurofxref.zip", "the sandbox's made-up rate")
    return RateSource(settings.rates_url or ecb.URL, "the ECB's rate")


def _hosted_model(settings: Settings) -> Reasoner | None:
    if settings.model is None:
        return None
    from sayso.agent import hosted

    key = settings.model_key.get_secret_value() if settings.model_key else None
    try:
        return hosted.connect(settings.model, settings.model_url, key, settings.model_timeout)
    except hosted.ModelSetupError as error:
        raise SettingsError(f"SAYSO_MODEL is {settings.model!r}, which cannot be used. {error}") from None


class _InProcessSandbox(httpx2.AsyncBaseTransport):
    """Built on first use, which keeps its imports out of start-up."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._state = settings.home / "sandbox.db"
        self._clock = clock

    @cached_property
    def _transport(self) -> httpx2.ASGITransport:
        return httpx2.ASGITransport(sandbox.create_app(self._state, self._clock))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self._transport.handle_async_request(request)
