"""What the scaffold asks of an adapter about a step, each through the pipeline and into the log."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import JsonValue

from sayso import kit
from sayso.core.entries import Writing
from sayso.core.plans import Attempt, Step
from sayso.core.proposal import BOOK, Claim, Proposal, Venue
from sayso.core.request import values_of
from sayso.core.standing_requests.kinds import Watch
from sayso.kit import Booking, Call, Failure, Lookup, Mutation, Offer, Offers, ProviderError, Refusal
from sayso.scaffold.adapter_calls import pipeline, rate_budget
from sayso.scaffold.adapter_calls.context import CallContext
from sayso.scaffold.adapter_calls.pipeline import Established, Invocation, T
from sayso.scaffold.deps import Provider
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def mutation_at(work: UnitOfWork, venue: Venue | None, operation: str) -> Mutation[Any]:
    mutation = work.deps.provider_at(venue).adapter.mutations.get(operation)
    if mutation is None:
        raise Refusal(Failure.INVALID, f"it cannot {operation} through me, so contact it directly")
    return mutation


async def search(work: UnitOfWork, step: Step, operation: str) -> Offers:
    """Ask what the provider offers for booking, changing or cancelling."""
    context = CallContext(work, work.deps.provider_at(step.venue))
    run = context.provider.adapter.hand_off or mutation_at(work, step.venue, operation).search
    if step.booking:
        await rate_budget.take_for_acting(work, context.provider, asked=work.message is not None)
    return await _invoke(context, step.with_request(values=step.wanted(operation)), f"{operation}.search", run, Offers)


async def look(work: UnitOfWork, provider: Provider, watch: Watch) -> Offers:
    """Search for what a watch is for. The caller logs that in a line, in place of the whole call."""
    context, saved = CallContext(work, provider), work.state.chat.profile.standing.get(watch.id)
    call, run = await context.open(values_of(watch.values)), mutation_at(work, provider.venue, BOOK).search
    invocation = Invocation(adapter=provider.adapter, function=f"{BOOK}.search", call=call, run=run, returns=Offers)
    known = Established(intent=values_of(saved.values).by_name if isinstance(saved, Watch) else {})
    return await pipeline.run(invocation, known, context.http, lambda _: None)


async def quote(work: UnitOfWork, step: Step, proposal: Proposal) -> Offer:
    """Ask how the offer on a card stands now."""
    requote, offer = mutation_at(work, proposal.venue, proposal.operation).quote, proposal.offer
    context, step = _as_proposed(work, step, proposal)
    if proposal.reference:
        await rate_budget.take_for_acting(work, context.provider, asked=False)
    function = f"{proposal.operation}.quote"
    return await _invoke(context, step, function, lambda call: requote(call, offer), Offer, offer=offer)


def has_extras(provider: Provider, step: Step, offer: Offer) -> bool:
    """Say whether an offer or its request has anything that is priced apart."""
    priced = {it.name for it in provider.adapter.fields if it.priced and it not in provider.adapter.untaken}
    return bool(offer.extras) or not priced.isdisjoint((*step.request.values, *offer.unmet))


async def with_extras(work: UnitOfWork, step: Step, offer: Offer) -> Offer:
    """Ask what an offer comes to with the request's priced wishes and answers. With neither, it stands as it is."""
    context = CallContext(work, work.deps.provider_at(step.venue))
    mutation = mutation_at(work, step.venue, BOOK)
    if has_extras(context.provider, step, offer):
        requote = mutation.quote
    elif offer.questions and mutation.reprice:
        requote = mutation.reprice
    else:
        return offer
    return await _invoke(context, step, f"{BOOK}.quote", lambda call: requote(call, offer), Offer, offer=offer)


async def send(work: UnitOfWork, step: Step, claim: Claim) -> Booking:
    """Make the write that a claim allows. Only the gate calls this."""
    mutation = mutation_at(work, claim.proposal.venue, claim.proposal.operation)
    context, step = _as_proposed(work, step, claim.proposal)
    context.http.before_write = lambda request, body: work.edit(_log_write, claim, request, body)
    attempt = kit.Attempt(claim.key, claim.at, {}, partial(context.checkpoint, claim))
    return await _invoke(
        context,
        step,
        f"{claim.proposal.operation}.send",
        lambda call: mutation.send(call, claim.offer, attempt),
        Booking,
        offer=claim.offer,
        action_class=mutation.action_class,
        claim_key=claim.key,
        timeout=mutation.timeout,
    )


async def look_up(work: UnitOfWork, step: Step, attempt: Attempt) -> Lookup:
    """Look in the provider's records for a write whose answer was lost."""
    claim, proposal = attempt.claim, attempt.claim.proposal
    find = mutation_at(work, proposal.venue, proposal.operation).look_up
    context, then = _as_proposed(work, step if proposal.reference else step.but(booking=None), proposal)
    lost = kit.Attempt(claim.key, claim.at, attempt.checkpoints, partial(context.checkpoint, claim))
    details: dict[str, Any] = {"past": claim.key, "check": attempt not in step.history.doubts, "offer": claim.offer}
    function = f"{proposal.operation}.look_up"
    return await _invoke(context, then, function, lambda call: find(call, claim.offer, lost), Lookup, **details)


async def track(work: UnitOfWork, step: Step) -> Booking:
    """Ask how a booking stands now."""
    context = CallContext(work, work.deps.provider_at(step.venue))
    if (read := context.provider.adapter.track) is None:
        raise Refusal(Failure.INVALID, "it does not report on bookings")
    return await _invoke(context, step, "track", read, Booking, check=True)


def _as_proposed(work: UnitOfWork, step: Step, proposal: Proposal) -> tuple[CallContext, Step]:
    context = CallContext(work, work.deps.provider_at(proposal.venue))
    return context, step.with_request(values=proposal.values)


async def _invoke(
    context: CallContext,
    step: Step,
    function: str,
    run: Callable[[Call[Any]], Any],
    returns: type[T],
    *,
    past: str | None = None,
    check: bool = False,
    **details: Any,
) -> T:
    """Run an adapter's function through the pipeline. `past` is the key of the claim that a look-up is about."""
    work, adapter = context.work, context.provider.adapter
    call = await context.open(values_of(step.request.values), step.booking)
    invocation = Invocation(adapter=adapter, function=function, call=call, run=run, returns=returns, **details)
    known = _established(work, step.id, function.partition(".")[0], past)
    about = {"step": step.id, "check": check, "answers": step.tracking.signal if check else None}
    return await pipeline.run(invocation, known, context.http, lambda called: work.note(called.but(**about)))


def _established(work: UnitOfWork, step_id: str, operation: str, past: str | None) -> Established:
    """Read afresh what the log holds, so that the pipeline does not check the caller against itself."""
    if (step := work.state.step(step_id)) is None:
        return Established(intent={})
    claims = [attempt.claim for attempt in (step.attempt, *step.history.doubts) if attempt]
    intent = next((claim.proposal.values for claim in claims if claim.key == past), step.wanted(operation))
    carded = [step.proposal.offer] if step.proposal else []
    return Established(
        intent=values_of(intent).by_name,
        offers=(*step.search.offers, *carded, *(claim.offer for claim in claims)),
        reference=step.booking.reference if step.booking else None,
        claim_key=step.sendable_key(work.now),
    )


def _log_write(_: UnitOfWork, tx: Transaction, claim: Claim, request: str, body: JsonValue) -> None:
    """Log a write just before it leaves, or raise if its claim can no longer be sent."""
    step = tx.state.step(claim.proposal.step)
    if step is None or step.sendable_key(tx.now) != claim.key:
        raise ProviderError(Failure.OUTAGE, "the time allowed for sending it ran out")
    tx.append(Writing(step=step.id, request=request, body=body))
