"""Takes a step from words as far as a proposal, with one provider. Nothing here can change anything there."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from sayso.core import entries as facts
from sayso.core import offers
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal, Question
from sayso.core.rules import ProviderDefault, Ranking
from sayso.kit import Adapter, Failure, Need, Offer, Offers, Person, ProviderError, Refusal, TimeField, When
from sayso.resolve.people import is_same_person
from sayso.scaffold import fields
from sayso.scaffold.adapter_calls import operations, reference
from sayso.scaffold.deps import Provider
from sayso.scaffold.planning import caps, clashes, extras, transitions
from sayso.scaffold.render import labels, news
from sayso.scaffold.render.caps import forbidden
from sayso.scaffold.render.misses import what_emptied_it
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

MOST_OPTIONS = 20
_TOO_SOON_TO_DEFER = timedelta(minutes=2)
_STILL_IN_TIME = timedelta(minutes=10)


async def advance(work: UnitOfWork, step: Step, *, afresh: bool = False, late_is_now: bool = False) -> None:
    """Take a request toward its goal. It is left with questions, a setback, offers, a deferral or a proposal."""
    provider, choice = provider_for(work, step), step.request.choice
    at_once = step.request.goal is Goal.PROPOSE and provider.adapter.domain.propose_best
    # Where a card comes at once, everything is asked at once. Otherwise details wait until an offer is picked.
    needs: dict[str, Need] | None = {} if at_once and not provider.adapter.hand_off else None
    revised = await resolve(work, step, needs, keep_offers=not afresh, late_is_now=late_is_now)
    if not _is_for_the_holder(work, provider, step):
        await work.log(step.set_back(BOOK, Failure.INVALID, news.not_the_holder(provider)))
        return
    if not (revised.questions or revised.same_search):
        step = work.step(step.id)
        found = await _ask(work, step, BOOK)
        if await work.edit_step(_log_and_propose_if_ready, step, provider, found, at_once=at_once):
            return
        await _work_back_from_arrival(work, work.step(step.id), provider.adapter, late_is_now)
    step = work.step(step.id)
    offer = offers.meant(step, choice, or_the_best=at_once, like=_to_stay_at(work, step))
    if step.request.questions or offer is None:
        return
    if offer.do_it_yourself:
        await resolve(work, step, None, picked=offer)
        await work.log(facts.HandedOff(step=step.id, offer=offer))
        return
    if not (choice or at_once):  # it is the only one at the time that they named, though perhaps not where they meant
        step = step.with_request(choice_is_assumed=provider.adapter.domain.seller not in step.request.values)
    if offer.needs or offer.questions or offer.seller or not at_once:
        is_open = at_once or (choice == offers.CHEAPEST and extras.are_wanted(work, step))
        await resolve(work, step if is_open else step.with_request(choice=offer.key), offer.needs, picked=offer)
        step = work.step(step.id)
    if step.request.questions:
        return
    try:
        offer = await extras.priced(work, step, offer)
    except ProviderError as error:
        await work.log_step(step, step.set_back(BOOK, error.failure, news.search_failed(work.deps, step, error)))
    else:
        await clashes.recheck(work, step)
        await work.edit_step(_propose_or_defer, step, provider, offer)


async def search(work: UnitOfWork, step: Step, operation: str) -> None:
    """Ask the provider, and log its offers as the user's rules leave them, or else a setback."""
    await work.edit_step(transitions.void_and_log, step, "it was replaced", *await _ask(work, step, operation))


async def _ask(work: UnitOfWork, step: Step, operation: str) -> list[facts.Fact]:
    try:
        result = await _offered(work, step, operation, await operations.search(work, step, operation))
    except ProviderError as error:
        result = step.set_back(operation, error.failure, news.search_failed(work.deps, step, error))
    offered = result.offers if isinstance(result, facts.Offered) else ()
    return [result, *clashes.to_log(step, await clashes.check(work, step, operation, offered))]


def context_of(work: UnitOfWork, **details: Any) -> fields.Context:
    return fields.Context.of(work.state, work.now, geocode=partial(reference.geocode, work), **details)


def provider_for(work: UnitOfWork, step: Step) -> Provider:
    """Return the provider that the request names, or else that the user's rules prefer, or else the first."""
    defaults = [] if step.request.ignore_rules else work.state.chat.profile.of_kind(ProviderDefault, step.domain)
    return work.deps.provider_for(step.domain, [step.request.provider or "", *(rule.provider for rule in defaults)])


async def _offered(work: UnitOfWork, step: Step, operation: str, found: Offers) -> facts.StepFact:
    old, items = _to_stay_at(work, step), await clashes.free_first(work, step, operation, found)
    wanted = [it for it in items if it.key not in step.history.spurned]
    alike = offers.like_the_booking(old, wanted) if old else []
    kept = offers.by_budget(step, [*alike, *(it for it in wanted if it not in alike)])[:MOST_OPTIONS]
    if not kept and (misses := offers.nearest(found.misses, step.wanted(operation))):
        reason = what_emptied_it(work.deps, step, operation, misses)
        return step.set_back(operation, Failure.UNAVAILABLE, reason).but(misses=misses)
    if not kept:
        raise Refusal(Failure.UNAVAILABLE, "it has nothing to offer")
    await caps.fetch_rates(work, step, kept)
    kept, rules = offers.shaped(work.state.chat.profile, step, title_of(work.deps, step.venue), operation, kept)
    if not kept:
        return step.set_back(operation, Failure.INVALID, forbidden(rules[0]))
    if any(isinstance(rule, Ranking) for rule in rules):
        kept = await clashes.free_first(work, step, operation, Offers(items=kept), keep_order=True)
    texts = tuple(dict.fromkeys(rule.text for rule in rules))
    offered = facts.Offered(step=step.id, operation=operation, offers=offers.by_budget(step, kept), rules=texts)
    is_lacking = old and (not alike or offers.only_another_kind_is_on_time(step, old, kept))
    has_times = not all(it.do_it_yourself for it in kept)
    remarks = news.not_offered_again(old) if old and is_lacking and has_times else ()
    return offered.but(unreached=found.unreached, remarks=remarks)


def _to_stay_at(work: UnitOfWork, step: Step) -> Step | None:
    """Return the booking that a step replaces, if the new one is to be like it and at the same place."""
    old = work.state.replaced_by(step) if step.unbooked else None
    return old if old and offers.keeps_its_place(provider_for(work, step).adapter, step, old) else None


async def resolve(
    work: UnitOfWork,
    step: Step,
    needs: Mapping[str, Need] | None,
    *,
    keep_offers: bool = True,
    picked: Offer | None = None,
    late_is_now: bool = False,
) -> facts.Revised:
    """Resolve and log a request: the fields that a search takes or, given an offer's needs, all that booking does."""
    provider, request = provider_for(work, step), step.request
    adapter, is_booking = provider.adapter, request.goal is not Goal.QUOTE
    wishes = {"booking": is_booking, "ignore_rules": request.ignore_rules, "late_is_now": late_is_now}
    asked = {"needs": needs or {}, "questions": picked.questions if picked and needs is not None else ()}
    context = context_of(work, plan_id=plan_of(step.id), payments=provider.payments(work.user), **asked, **wishes)
    searched = [field.name for field in adapter.fields if field.searched]
    names = searched if needs is None else [field.name for field in adapter.fields]
    found = await fields.resolve_request(adapter, request.given, context, names)
    # Offers are kept where they can be, so that picking from a list books what the list showed.
    same = step.venue == provider.venue and all(request.values.get(name) == found.values.get(name) for name in searched)
    same_search = picked is not None or (keep_offers and same and offers.are_still_good(step, work.now))
    named = fields.others_named(adapter.fields, found.given, context) | found.values
    label = labels.of_request(adapter, named, picked)
    resolved = step.but(venue=provider.venue, label=labels.of_draft(step.draft, label) if step.draft else label)
    resolved = resolved.but(label_stem=labels.stem(adapter.domain, named, picked))
    resolved = resolved.with_request(given=found.given, values=found.values, questions=found.questions)
    revised = resolved.as_revised(queued=False, same_search=same_search)

    def log(_: UnitOfWork, tx: Transaction, step: Step) -> None:
        if found.session != context.session:
            tx.append(facts.SessionChanged(session=found.session))
        transitions.void_and_log(work, tx, step, "it was replaced" if same else "the request changed", revised)

    await work.edit_step(log, step)
    return revised


def _is_for_the_holder(work: UnitOfWork, provider: Provider, step: Step) -> bool:
    """Say whether the request is for the user themselves, where a provider books only for its account's holder."""
    field, oneself = provider.adapter.holder, work.state.chat.oneself
    given = step.request.given.get(field.name) if field else None
    if given is None or fields.is_oneself(given):
        return True
    return bool(oneself and isinstance(given.value, Person) and is_same_person(given.value, oneself))


def _log_and_propose_if_ready(
    work: UnitOfWork, tx: Transaction, step: Step, provider: Provider, found: list[facts.Fact], *, at_once: bool
) -> bool:
    """Log a search. If its best offer is wanted as it stands, propose that in the same commit, and say so."""
    transitions.void_and_log(work, tx, step, "it was replaced", *found)
    step = tx.state.step(step.id) or step
    offer = offers.chosen(step, None) if at_once and not step.request.choice else None
    if offer is None or _takes_more_asking(provider, step, offer):
        return False
    _propose_or_defer(work, tx, step, provider, offer)
    return True


def _takes_more_asking(provider: Provider, step: Step, offer: Offer) -> bool:
    """Say whether `advance` has more to ask of the user or the provider before this offer can be a card."""
    timing = _timing(provider.adapter, step)
    is_an_arrive_by = timing is not None and timing[1].arrive_by is not None
    has_details = bool(offer.needs or offer.questions or offer.seller or offer.do_it_yourself)
    return is_an_arrive_by or has_details or operations.has_extras(provider, step, offer)


def _propose_or_defer(work: UnitOfWork, tx: Transaction, step: Step, provider: Provider, offer: Offer) -> None:
    """Propose an offer, unless an account must first be linked, or it cannot be reserved this far ahead."""
    if provider.adapter.link and provider.key not in tx.state.chat.linked:
        tx.append(step.set_back(BOOK, Failure.UNLINKED, news.needs_linking(provider, offer)))
        return
    if timing := _timing(provider.adapter, step):
        field, when = timing
        wakes_at = when.at - offer.ask_before if when.at and offer.ask_before and not step.is_woken else None
        if when.at and wakes_at and wakes_at > tx.now + _TOO_SOON_TO_DEFER:
            closes_at = when.at + _STILL_IN_TIME
            tx.append(facts.Deferred(step=step.id, wakes_at=wakes_at, closes_at=closes_at, price=news.priced(offer)))
            return
        if (when.at is None or offer.ask_before) and (now := fields.leaving_now(when, offer, tx.now)) != when:
            step = step.with_value(field.name, now)
            tx.append(step.as_revised(same_search=True))
    transitions.propose(work, tx, step, BOOK, offer)


async def _work_back_from_arrival(work: UnitOfWork, step: Step, adapter: Adapter[Any], late_is_now: bool) -> None:
    """Search again for an arrive-by, leaving earlier by as long as the first search said that the journey takes."""
    if not (step.search.offers and (timing := _timing(adapter, step))):
        return
    field, when = timing
    match fields.in_time_to_arrive(field, when, step.search.offers[0].journey, work.now, late_is_now=late_is_now):
        case Question() as question:
            await work.log_step(step, step.with_request(questions=(question,)).as_revised())
        case When() as when:
            await work.log_step(step, step.with_value(field.name, when).as_revised())
            await search(work, work.step(step.id), BOOK)


def _timing(adapter: Adapter[Any], step: Step) -> tuple[TimeField, When] | None:
    for field in adapter.fields:
        item = step.request.values.get(field.name)
        if item and isinstance(field, TimeField) and isinstance(item.value, When):
            return field, item.value
    return None
