"""A place to search, and one trip to it through the pipeline."""

import time
from dataclasses import dataclass, field
from datetime import datetime

import httpx2
from pydantic import ValidationError

from sayso.core.entries import Called
from sayso.core.text import storable
from sayso.domains.fares import Fare
from sayso.kit import Call, Offers, ProviderError, Values
from sayso.providers.duffel import FLIGHTS
from sayso.providers.duffel.api import DuffelAccount
from sayso.scaffold.adapter_calls import pipeline
from sayso.scaffold.adapter_calls.http import RecordingHttp, secrets_in

_TIMEOUT = httpx2.Timeout(None, connect=10)  # the pipeline bounds the whole call


@dataclass(frozen=True)
class Source:
    name: str
    account: DuffelAccount | str = field(repr=False)
    """Or why there is none."""
    transport: httpx2.AsyncBaseTransport | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Answer:
    source: str
    gates: dict[str, bool] = field(default_factory=dict)
    """Empty if the source is not set up."""
    confidence: float = 0
    fares: tuple[Fare, ...] = ()
    unreadable: int = 0
    error: str | None = None
    took_ms: int = 0


def duffel_source(
    api_key: str,
    *,
    name: str = "duffel",
    base_url: str | None = None,
    transport: httpx2.AsyncBaseTransport | None = None,
) -> Source:
    """A Duffel account to search. A bad key fails the search, not this call. A transport is left open."""
    key = api_key.strip() if isinstance(api_key, str) else api_key
    if not key:
        return Source(name, "there is no key; pass duffel_api_key or set DUFFEL_API_KEY")
    where = {"url": base_url} if base_url else {}
    try:
        return Source(name, DuffelAccount.model_validate({"api_key": key, **where}), transport)
    except ValidationError as error:  # it would quote the key
        if error.errors()[0]["loc"] == ("url",):
            return Source(name, "base_url should be an http:// or https:// address, with no password or query")
        return Source(name, "the key should start with duffel_test_ or duffel_live_, and be plain text on one line")


async def ask(source: Source, values: Values, now: datetime) -> Answer:
    if isinstance(source.account, str):
        return Answer(source.name, error=source.account)
    try:
        client = httpx2.AsyncClient(transport=source.transport, timeout=_TIMEOUT, headers={"User-Agent": "sayso"})
    except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
        return Answer(source.name, error=f"the proxy or certificate settings cannot be used ({type(error).__name__})")
    try:
        http = RecordingHttp(client, secrets=set(secrets_in(source.account)))
        return await _search(source.name, Call(source.account, values, http, _NoVault(), _NoVault(), now), http)
    finally:
        if source.transport is None:
            await client.aclose()


async def _search(name: str, call: Call[DuffelAccount], http: RecordingHttp) -> Answer:
    search = FLIGHTS.mutations["book"].search
    invocation = pipeline.Invocation(adapter=FLIGHTS, function="book.search", call=call, run=search, returns=Offers)
    calls: list[Called] = []
    started, error = time.monotonic(), None
    try:
        offers = await pipeline.run(invocation, pipeline.Established(intent=call.values.by_name), http, calls.append)
    except ProviderError as failed:
        offers, error = Offers(items=()), storable(str(failed))
    took_ms = round((time.monotonic() - started) * 1000)
    fares = tuple(fare for fare in offers.details if isinstance(fare, Fare))
    return Answer(name, calls[0].gates, calls[0].confidence, fares, offers.unreadable, error, took_ms)


class _NoVault:
    """Duffel has no tokens to keep."""

    def get(self, name: str) -> None: ...

    def put(self, name: str, secret: str, expires_at: datetime) -> None: ...
