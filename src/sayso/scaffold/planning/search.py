"""Takes a step from words as far as a proposal, with one provider. Nothing here can change anything there."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sayso.core import entries as facts
from sayso.core import itinerary
from sayso.core.plans import Step
from sayso.core.profile import DETAILS
from sayso.core.proposal import BOOK
from sayso.core.request import Goal, Question, Resolved, values_of
from sayso.core.rules import ProviderDefault, Ranking
from sayso.kit import (
    Adapter,
    Failure,
    Need,
    Offer,
    Person,
    PlaceField,
    ProviderError,
    Refusal,
    TimeField,
    When,
    Window,
    WindowField,
    describe_day,
    describe_time,
)
from sayso.resolve.people import is_same_person
from sayso.scaffold import fields
from sayso.scaffold.adapter_calls import operations
from sayso.scaffold.deps import Provider
from sayso.scaffold.planning import caps, transitions
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import UnitOfWork

MOST_OPTIONS = 20
CHEAPEST = "(the cheapest)"
"""A step's choice, made before there were offers to choose from."""
_TIME_TO_READ_A_CARD = timedelta(seconds=45)
_TOO_SOON_TO_DEFER = timedelta(minutes=2)
_LIFE_OF_A_LIST = timedelta(minutes=10)
_STILL_IN_TIME = timedelta(minutes=10)


async def pursue(work: UnitOfWork, step: Step, *, afresh: bool = False, late_is_now: bool = False) -> None:
    """Take a request toward its goal. It is left with questions, a setback, offers, a deferral or a proposal."""
    provider, choice = provider_for(work, step), step.request.choice
    at_once = step.request.goal is Goal.PROPOSE and provider.adapter.domain.propose_best

    # Where a card comes at once, everything is asked at once. Otherwise details wait until an offer is picked.
    everything = at_once and not provider.adapter.hand_off
    revised = await _resolve(
        work, step, needs={} if everything else None, keep_offers=not afresh, late_is_now=late_is_now
    )
    if objection := _not_for_its_holder(work, provider, step):
        work.log(transitions.setback(step, BOOK, Failure.INVALID, objection))
        return
    if not (revised.questions or revised.same_search):
        await search(work, work.step(step.id), BOOK)
        await _work_back_from_arrival(work, work.step(step.id), provider.adapter, late_is_now)
    step = work.step(step.id)
    if choice == CHEAPEST:
        offer = _plainly_meant(step) or cheapest(step)
    else:
        offer = chosen(step, choice) if at_once or choice else _plainly_meant(step)
    if offer is None or step.request.questions:
        return
    if offer.do_it_yourself:
        await _resolve(work, step, needs=None, keep_offers=True, picked=offer)
        work.log(facts.HandedOff(step=step.id, offer=offer))
        return
    if offer.needs or not at_once:
        await _resolve(
            work,
            step.with_request(choice=step.request.choice if at_once else offer.key),
            needs=offer.needs,
            keep_offers=True,
            picked=offer,
        )
        step = work.step(step.id)
    if not step.request.questions:
        _propose_or_defer(work, provider, step, offer)


async def search(work: UnitOfWork, step: Step, operation: str) -> None:
    result: facts.Fact
    try:
        found = await operations.search(work, step, operation)
        offers = tuple(offer for offer in found.items if offer.key not in step.history.spurned)[:MOST_OPTIONS]
        if not offers:
            raise Refusal(Failure.UNAVAILABLE, "it has nothing to offer")
        await caps.prepare(work, step, offers)
        result = transitions.offered(work, step, operation, offers)
        result = result.but(unreached=found.unreached) if isinstance(result, facts.Offered) else result
    except ProviderError as error:
        unserved = error.failure is Failure.UNSERVED
        reason = f"{error.words}." if unserved else blame(work.deps, step.venue, error.words, step.seller)
        result = transitions.setback(step, operation, error.failure, reason)
    with work.edit_step(step) as tx:
        transitions.void(tx, step.id, "it was replaced")
        tx.append(result)


def context_of(work: UnitOfWork, **details: Any) -> fields.Context:
    chat = work.state.chat
    geocode = partial(operations.geocode, work)
    booked = (step for plan in work.state.plans.values() for step in plan.steps.values() if step.stands)
    details["itineraries"] = {step.id: itinerary.of_step(step) for step in booked}
    return fields.Context(
        now=work.now, zone=chat.local_zone, session=chat.session, profile=chat.profile, geocode=geocode, **details
    )


async def _resolve(
    work: UnitOfWork,
    step: Step,
    *,
    needs: Mapping[str, Need] | None,
    keep_offers: bool,
    picked: Offer | None = None,
    late_is_now: bool = False,
) -> facts.Revised:
    """Resolve and log a request: what a search takes or, given an offer's needs, all that booking does."""
    provider = provider_for(work, step)
    adapter, payments = provider.adapter, provider.payments(work.user)
    context = context_of(
        work,
        payments=payments,
        booking=step.request.goal is not Goal.QUOTE,
        needs=needs or {},
        ignore_rules=step.request.ignore_rules,
        late_is_now=late_is_now,
    )
    searched = [field.name for field in adapter.fields if field.searched]
    names = searched if needs is None else [field.name for field in adapter.fields]
    found = await fields.resolve_request(adapter, step.request.given, context, names)
    # Offers are kept where they can be, so that picking from a list books what the list showed.
    same = step.venue == provider.venue and all(
        step.request.values.get(name) == found.values.get(name) for name in searched
    )
    request = step.but(venue=provider.venue).with_request(
        given=found.given, values=found.values, questions=found.questions
    )
    revised = transitions.as_revised(
        request.but(label=label(adapter, found.values, picked)),
        queued=False,
        same_search=picked is not None or (keep_offers and same and still_good(work, step)),
    )
    with work.edit_step(step) as tx:
        if found.session != context.session:
            tx.append(facts.SessionChanged(session=found.session))
        transitions.void(tx, step.id, "it was replaced" if same else "the request changed")
        tx.append(revised)
    return revised


def provider_for(work: UnitOfWork, step: Step) -> Provider:
    defaults = [] if step.request.ignore_rules else work.state.chat.profile.of_kind(ProviderDefault, step.domain)
    return work.deps.provider_for(step.domain, [step.request.provider or "", *(rule.provider for rule in defaults)])


def still_good(work: UnitOfWork, step: Step) -> bool:
    until = work.now + _TIME_TO_READ_A_CARD
    return bool(step.search.offers) and all(_good_until(step, offer) > until for offer in step.search.offers)


def _good_until(step: Step, offer: Offer) -> datetime:
    """A slot has no expiry. It is read again before it is booked, so a recent list will do."""
    return offer.expires_at or step.moved_at + (_LIFE_OF_A_LIST if offer.seller else timedelta())


def chosen(step: Step, choice: str | None) -> Offer | None:
    """The offer picked, or else the best. If the one picked has gone, the rest are left to choose from."""
    return next((offer for offer in step.search.offers if choice in (None, offer.key)), None)


def cheapest(step: Step) -> Offer | None:
    return next(iter(Ranking(text="", by="cheapest").sorted(step.search.offers)), None)


def _plainly_meant(step: Step) -> Offer | None:
    """A list is skipped where only one offer is at the very time asked for, or there is just one place to ring."""
    if step.request.goal is not Goal.PROPOSE:
        return None
    held = (item.value for item in step.request.values.values())
    named = {
        value.at if isinstance(value, When) else value.around for value in held if isinstance(value, When | Window)
    }
    exact = [it for it in step.search.offers if it.seller and it.itinerary and it.itinerary[0].starts_at in named]
    if len(step.search.offers) == 1 and step.search.offers[0].do_it_yourself:
        return step.search.offers[0]
    return exact[0] if len(exact) == 1 else None


def _not_for_its_holder(work: UnitOfWork, provider: Provider, step: Step) -> str | None:
    field, chat = provider.adapter.holder, work.state.chat
    given = step.request.given.get(field.name) if field else None
    if given is None or fields.is_oneself(given.words):
        return None
    oneself = chat.session.person or chat.profile.recall(DETAILS, Person)
    if oneself and isinstance(given.value, Person) and is_same_person(given.value, oneself):
        return None
    return f"{provider.adapter.title} books only for the holder of the account, and this is for somebody else."


def _propose_or_defer(work: UnitOfWork, provider: Provider, step: Step, offer: Offer) -> None:
    title, timing = provider.adapter.title, _timing(provider.adapter, step)
    with work.edit_step(step) as tx:
        if provider.adapter.link and provider.key not in tx.state.chat.linked:
            unlinked = (
                f"{title} has {offer.title} at {offer.price or 'an unknown price'}, and books through your own account."
            )
            tx.append(transitions.setback(step, BOOK, Failure.UNLINKED, unlinked))
            return
        if timing:
            field, when = timing
            if (
                when.at
                and offer.ask_before
                and not step.is_woken
                and when.at - offer.ask_before > tx.now + _TOO_SOON_TO_DEFER
            ):
                wakes_at, closes_at = when.at - offer.ask_before, when.at + _STILL_IN_TIME
                price = f"{offer.title} at {offer.price or 'an unknown price'}"
                tx.append(facts.Deferred(step=step.id, wakes_at=wakes_at, closes_at=closes_at, price=price))
                return
            if (when.at is None or offer.ask_before) and (now := fields.leaving_now(when, offer, tx.now)) != when:
                step = _with_time(step, field, now)
                tx.append(transitions.as_revised(step, same_search=True))
        transitions.propose(work, tx, step, BOOK, offer)


async def _work_back_from_arrival(work: UnitOfWork, step: Step, adapter: Adapter[Any], late_is_now: bool) -> None:
    """The first search told us how long the journey takes. Now leave that much earlier, and search for that."""
    if not (step.search.offers and (timing := _timing(adapter, step))):
        return
    field, when = timing
    match fields.in_time_to_arrive(field, when, step.search.offers[0].journey, work.now, late_is_now=late_is_now):
        case Question() as question:
            with work.edit_step(step) as tx:
                tx.append(transitions.as_revised(step.with_request(questions=(question,))))
        case When() as when:
            with work.edit_step(step) as tx:
                tx.append(transitions.as_revised(_with_time(step, field, when)))
            await search(work, work.step(step.id), BOOK)


def _timing(adapter: Adapter[Any], step: Step) -> tuple[TimeField, When] | None:
    for field in adapter.fields:
        item = step.request.values.get(field.name)
        if item and isinstance(field, TimeField) and isinstance(item.value, When):
            return field, item.value
    return None


def _with_time(step: Step, field: TimeField, when: When) -> Step:
    return step.with_request(values=step.request.values | {field.name: step.request.values[field.name].but(value=when)})


def label(adapter: Adapter[Any], values: Mapping[str, Resolved], picked: Offer | None = None) -> str:
    words = [adapter.domain.called(values_of(values)) or adapter.domain.name]
    if picked and picked.seller:
        words.append(f"at {picked.seller}")
        if picked.itinerary:
            return " ".join((*words, "on", describe_time(picked.itinerary[0].starts_at, picked.itinerary[0].zone)))
    for field in adapter.fields:
        value = values[field.name].value if field.name in values else None
        if value and isinstance(field, PlaceField) and field.role in ("destination", None) and field.searched:
            words.append(f"{'to' if field.role else 'near'} {str(value).partition(',')[0]}")
        elif isinstance(value, When) and (moment := value.arrive_by or value.at):
            words.append(f"{'by' if value.arrive_by else 'on'} {describe_time(moment, value.zone)}")
        elif isinstance(value, Window) and isinstance(field, WindowField):
            link = "until" if field.after else "from" if value.end - value.start > timedelta(days=1.5) else "on"
            words.append(f"{link} {describe_day(value.day)}")
    return " ".join(words)
