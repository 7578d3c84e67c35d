"""The five things that the scaffold asks of an adapter about a step, each through the pipeline and into the log."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from pydantic import JsonValue

from sayso import kit
from sayso.core.entries import Called, Checkpointed, Writing
from sayso.core.lifecycle import State
from sayso.core.plans import Attempt, Step
from sayso.core.proposal import Claim, Proposal, Venue
from sayso.core.request import values_of
from sayso.core.text import storable_data
from sayso.kit import (
    Booking,
    Call,
    Failure,
    Http,
    Lookup,
    Mode,
    Mutation,
    Offer,
    Offers,
    Place,
    ProviderError,
    Refusal,
    UserGrant,
    Values,
)
from sayso.scaffold.adapter_calls import pipeline, rate_budget
from sayso.scaffold.adapter_calls.http import RecordingHttp, ScopedVault, secrets_in
from sayso.scaffold.adapter_calls.pipeline import Established, Invocation, T
from sayso.scaffold.deps import Provider
from sayso.scaffold.unit_of_work import UnitOfWork

R = TypeVar("R")

SCOPE_HEADER = "x-sandbox-scope"
_REFERENCE_TIMEOUT_SECONDS = 15


def mutation_at(work: UnitOfWork, venue: Venue | None, operation: str) -> Mutation[Any]:
    mutation = work.deps.provider_at(venue).adapter.mutations.get(operation)
    if mutation is None:
        raise Refusal(Failure.INVALID, f"it cannot {operation} through me, so contact it directly")
    return mutation


async def search(work: UnitOfWork, step: Step, operation: str) -> Offers:
    run = work.deps.provider_at(step.venue).adapter.hand_off or mutation_at(work, step.venue, operation).search
    if step.booking:
        rate_budget.take_for_acting(work, work.deps.provider_at(step.venue), asked=work.message is not None)
    return await _invoke(work, step.with_request(values=step.wanted(operation)), f"{operation}.search", run, Offers)


async def quote(work: UnitOfWork, step: Step, proposal: Proposal) -> Offer:
    requote = mutation_at(work, proposal.venue, proposal.operation).quote
    if proposal.reference:
        rate_budget.take_for_acting(work, work.deps.provider_at(proposal.venue), asked=False)
    step = step.but(venue=proposal.venue).with_request(values=proposal.values)
    function, offer = f"{proposal.operation}.quote", proposal.offer
    return await _invoke(work, step, function, lambda call: requote(call, offer), Offer, offer=offer)


async def send(work: UnitOfWork, step: Step, claim: Claim) -> Booking:
    proposal = claim.proposal
    mutation = mutation_at(work, proposal.venue, proposal.operation)
    attempt = _for_adapter(work, Attempt(claim=claim))
    return await _invoke(
        work,
        step.but(venue=proposal.venue).with_request(values=proposal.values),
        f"{proposal.operation}.send",
        lambda call: mutation.send(call, claim.offer, attempt),
        Booking,
        before_write=partial(_log_write, work, claim),
        offer=claim.offer,
        action_class=mutation.action_class,
        claim_key=claim.key,
        timeout=mutation.timeout,
    )


async def look_up(work: UnitOfWork, step: Step, attempt: Attempt) -> Lookup:
    proposal, offer = attempt.claim.proposal, attempt.claim.offer
    find = mutation_at(work, proposal.venue, proposal.operation).look_up
    then = step.but(venue=proposal.venue, booking=step.booking if proposal.reference else None).with_request(
        values=proposal.values
    )
    return await _invoke(
        work,
        then,
        f"{proposal.operation}.look_up",
        lambda call: find(call, offer, _for_adapter(work, attempt)),
        Lookup,
        past=attempt.claim.key,
        check=attempt not in step.history.doubts,
        offer=offer,
    )


async def track(work: UnitOfWork, step: Step) -> Booking:
    read = work.deps.provider_at(step.venue).adapter.track
    if read is None:
        raise Refusal(Failure.INVALID, "it does not report on bookings")
    return await _invoke(work, step, "track", read, Booking, check=True)


async def geocode(work: UnitOfWork, words: str, near: Place | None) -> list[Place] | None:
    """None without a geocoder."""
    if (geocoder := work.deps.geocoder) is None:
        return None
    return await consult(work, "geocoder", lambda http: geocoder.search(http, words, near), sandboxed=geocoder.invents)


async def consult(work: UnitOfWork, source: str, ask: Callable[[Http], Awaitable[R]], *, sandboxed: bool = False) -> R:
    """Read reference data, which is no adapter's and takes no gates, but is logged all the same."""
    http = RecordingHttp(work.deps.client, headers=sandbox_scope(work.user) if sandboxed else {})
    try:
        async with asyncio.timeout(_REFERENCE_TIMEOUT_SECONDS):
            return await ask(http)
    except TimeoutError:
        raise ProviderError(Failure.OUTAGE, "it did not answer in time") from None
    finally:
        work.note(Called(provider=source, function="search", exchanges=tuple(http.exchanges)))


async def redeem(work: UnitOfWork, provider: Provider, grant: UserGrant, code: str, redirect_uri: str) -> None:
    """Trade a sign-in's code for the user's tokens. It books nothing, so it takes no gates."""
    call, http = _call(work, provider, Values(), None)
    http.secrets.add(code)
    try:
        async with asyncio.timeout(_REFERENCE_TIMEOUT_SECONDS):
            await grant.redeem(call, code, redirect_uri)
    except (TimeoutError, ValueError, LookupError, TypeError):
        raise ProviderError(Failure.OUTAGE, "its sign-in service gave no usable answer") from None
    finally:
        work.note(Called(provider=provider.adapter.name, function="link", exchanges=tuple(http.exchanges)))


def sandbox_scope(user: str) -> dict[str, str]:
    """Keeps the faults that one user arms from striking another, and lets their records there be erased."""
    return {SCOPE_HEADER: hashlib.sha256(user.encode()).hexdigest()[:16]}


async def _invoke(
    work: UnitOfWork,
    step: Step,
    function: str,
    run: Callable[[Call[Any]], Any],
    returns: type[T],
    *,
    before_write: Callable[[str, JsonValue], None] | None = None,
    past: str | None = None,
    check: bool = False,
    **details: Any,
) -> T:
    provider = work.deps.provider_at(step.venue)
    call, http = _call(work, provider, values_of(step.request.values), step.booking)
    http.before_write = before_write
    invocation = Invocation(adapter=provider.adapter, function=function, call=call, run=run, returns=returns, **details)
    known = _established(work, step.id, function.partition(".")[0], past)
    about = {"step": step.id, "check": check, "answers": step.tracking.signal if check else None}
    return await pipeline.run(invocation, known, http, lambda called: work.note(called.but(**about)))


def _call(
    work: UnitOfWork, provider: Provider, values: Values, booking: Booking | None
) -> tuple[Call[Any], RecordingHttp]:
    account, store = provider.account.for_user(work.user), work.deps.store
    headers = sandbox_scope(work.user) if account.mode is Mode.SANDBOX else {}
    http = RecordingHttp(work.deps.client, headers, set(secrets_in(account)))
    shared, own = (
        ScopedVault(safe, provider.key, http.secrets) for safe in (store.secrets, store.secrets_of(work.user))
    )
    return Call(account, values, http, shared, own, work.now, booking), http


def _established(work: UnitOfWork, step_id: str, operation: str, past: str | None) -> Established:
    """Read afresh, so that the pipeline checks the caller against the log and not against itself."""
    step = work.state.step(step_id)
    if step is None:
        return Established(intent={})
    claims = [attempt.claim for attempt in (step.attempt, *step.history.doubts) if attempt]
    intent = next((claim.proposal.values for claim in claims if claim.key == past), step.wanted(operation))
    return Established(
        intent=values_of(intent).by_name,
        offers=(
            *step.search.offers,
            *([step.proposal.offer] if step.proposal else ()),
            *(claim.offer for claim in claims),
        ),
        reference=step.booking.reference if step.booking else None,
        claim_key=_sendable(step, work),
    )


def _sendable(step: Step | None, work: UnitOfWork) -> str | None:
    live = step and step.attempt and step.state is State.SENDING and work.now < step.attempt.claim.deadline
    return step.attempt.claim.key if live and step and step.attempt else None


def _log_write(work: UnitOfWork, claim: Claim, request: str, body: JsonValue) -> None:
    with work.edit() as tx:
        if _sendable(tx.state.step(claim.proposal.step), work) != claim.key:
            raise ProviderError(Failure.OUTAGE, "the time allowed for sending it ran out")
        tx.append(Writing(step=claim.proposal.step, request=request, body=body))


def _for_adapter(work: UnitOfWork, attempt: Attempt) -> kit.Attempt:
    def checkpoint(name: str, value: JsonValue) -> None:
        with work.edit() as tx:
            step = tx.state.step(attempt.claim.proposal.step)
            if step and step.attempt and step.attempt.claim.key == attempt.claim.key:
                tx.append(Checkpointed(step=step.id, name=name, value=storable_data(value)))

    return kit.Attempt(attempt.claim.key, attempt.claim.at, attempt.checkpoints, checkpoint)
