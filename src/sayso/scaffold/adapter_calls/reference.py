"""Requests that are about no step and can book nothing, so take no gates. They are logged all the same."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from sayso.core.entries import Called
from sayso.kit import OWN_KEY, Failure, Http, Place, ProviderError, UserGrant, Values
from sayso.scaffold.adapter_calls import offloading
from sayso.scaffold.adapter_calls.context import CallContext, ScopedVault, sandbox_scope
from sayso.scaffold.adapter_calls.http import RecordingHttp
from sayso.scaffold.deps import Provider
from sayso.scaffold.unit_of_work import UnitOfWork

T = TypeVar("T")

_TIMEOUT_SECONDS = 15


async def geocode(work: UnitOfWork, words: str, near: Place | None) -> list[Place] | None:
    """Find the places that these words may mean. Returns None if there is no geocoder."""
    if (geocoder := work.deps.geocoder) is None:
        return None
    return await consult(work, "geocoder", lambda http: geocoder.search(http, words, near), sandboxed=geocoder.invents)


async def consult(work: UnitOfWork, source: str, ask: Callable[[Http], Awaitable[T]], *, sandboxed: bool = False) -> T:
    """Read reference data, such as exchange rates."""
    http = RecordingHttp(work.deps.client, headers=sandbox_scope(work.user) if sandboxed else {})
    try:
        return await _run(work, source, "search", http, lambda: ask(http))
    except TimeoutError:
        raise ProviderError(Failure.OUTAGE, "it did not answer in time") from None


async def redeem(
    work: UnitOfWork, provider: Provider, grant: UserGrant, code: str, redirect_uri: str, verifier: str
) -> None:
    """Trade a sign-in's code for the user's tokens."""
    context = CallContext(work, provider)
    call, http = await context.open(Values()), context.http
    http.secrets.update(filter(None, (code, verifier)))
    try:
        await _run(work, provider.adapter.name, "link", http, lambda: grant.redeem(call, code, redirect_uri, verifier))
    except (TimeoutError, ValueError, LookupError, TypeError):
        raise ProviderError(Failure.OUTAGE, "its sign-in service gave no usable answer") from None


async def try_own_key(work: UnitOfWork, provider: Provider, key: str) -> Failure | None:
    """Run the adapter's probe with a key that is not yet stored, and return how it failed, if it did."""
    if (probe := provider.adapter.probe) is None:
        return None
    context = CallContext(work, provider)
    call, http = await context.open(Values()), context.http
    unstored = ScopedVault(provider.key, http.secrets)
    unstored.put(OWN_KEY, key, work.now)
    try:
        await _run(work, provider.adapter.name, "probe", http, lambda: probe(replace(call, users_vault=unstored)))
    except ProviderError as error:
        return error.failure
    except (TimeoutError, ValueError, LookupError, TypeError):
        return Failure.UNREADABLE
    return None


async def _run(work: UnitOfWork, source: str, function: str, http: RecordingHttp, run: Callable[[], Awaitable[T]]) -> T:
    """Run a function within the time allowed, and log its exchanges however it ends."""
    try:
        async with http.synced(), asyncio.timeout(_TIMEOUT_SECONDS):
            return await offloading.run_adapter(run)
    finally:
        work.note(Called(provider=source, function=function, exchanges=tuple(http.exchanges)))
