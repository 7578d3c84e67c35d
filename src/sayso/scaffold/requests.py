"""Takes a step from words as far as a proposal. Nothing here can change anything at a provider."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Goal, Question, Resolved
from sayso.core.rules import ProviderDefault
from sayso.kit import (
    Adapter,
    Failure,
    Need,
    Offer,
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
from sayso.scaffold import budget, calls, context, steps
from sayso.scaffold.work import Work
from sayso.scaffold.world import Provider

MOST_OPTIONS = 20
_TIME_TO_READ_A_CARD = timedelta(seconds=45)


async def revise(
    work: Work,
    step: Step,
    changes: Mapping[str, Given],
    goal: Goal | None = None,
    *,
    choice: str | None = None,
    afresh: bool = False,
) -> None:
    """Change a request and take it toward its goal. It is left with questions, a setback, offers or a proposal."""
    adapter, goal = _provider_for(work, step).adapter, goal or step.goal
    choice = choice or (None if adapter.domain.option in changes or goal is not Goal.PROPOSE else step.choice)
    at_once = goal is Goal.PROPOSE and adapter.domain.propose_best
    wish = step.but(given=context.merge(step.given, changes), goal=goal, choice=choice)

    # Where a card comes at once, everything is asked at once. Otherwise details wait until an offer is picked.
    revised = await _resolve(work, wish, needs={} if at_once else None, keep_offers=not afresh)
    if not (revised.questions or revised.same_search):
        await search(work, work.step(step.id), BOOK)
        await _work_back_from_arrival(work, work.step(step.id), adapter, revised)
    step = work.step(step.id)
    offer = _chosen(step, choice) if at_once or choice else None
    if offer and (offer.needs or not at_once) and not step.questions:
        await _resolve(work, step, needs=offer.needs, keep_offers=True, just_searched=True)
        step = work.step(step.id)
    if offer and not step.questions:
        _propose(work, step, offer)


async def amend(work: Work, step: Step, operation: str, changes: Mapping[str, Given]) -> None:
    """Take a change to a booking as far as its offers, or its card if there is just one."""
    adapter = work.world.provider_at(step.venue).adapter
    given = context.merge(step.amendment.given if step.amendment else {}, changes)
    found = await context.resolve(adapter, given, scene_of(work, resolved=dict(step.values)), names=given)
    amended = facts.Amended(
        step=step.id,
        operation=operation,
        label=_label(adapter, found.values),
        given=found.given,
        values=found.values,
        questions=found.questions,
    )
    with work.edit_step(step) as tx:
        steps.void(tx, step.id, "the request changed")
        tx.append(amended)
    if not found.questions:
        await renew(work, work.step(step.id), operation)


async def answer(work: Work, step: Step, changes: Mapping[str, Given]) -> None:
    await (amend(work, step, step.amendment.operation, changes) if step.amendment else revise(work, step, changes))


async def pick(work: Work, step: Step, operation: str, choice: str | None) -> None:
    """Propose the offer with this key, or else the best."""
    if operation == BOOK:
        await revise(work, step, {}, Goal.PROPOSE, choice=choice)
    elif choice and step.operation == operation and _still_good(work, step) and (offer := _chosen(step, choice)):
        _propose(work, step, offer)
    else:
        await renew(work, step, operation, choice)


async def renew(work: Work, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if operation == BOOK:
        await revise(work, step, {}, afresh=True)
        return
    await search(work, step, operation)
    step = work.step(step.id)
    if (choice or len(step.offers) == 1) and (offer := _chosen(step, choice)):
        _propose(work, step, offer)


async def search(work: Work, step: Step, operation: str) -> None:
    result: facts.Fact
    try:
        offers = (await calls.search(work, step, operation)).items[:MOST_OPTIONS]
        if not offers:
            raise Refusal(Failure.UNAVAILABLE, "it has nothing to offer")
        await budget.prepare(work, step, offers)
        result = steps.offered(work, step, operation, offers)
    except ProviderError as error:
        result = steps.setback(step, operation, error.failure, work.world.blame(step.venue, error.words))
    with work.edit_step(step) as tx:
        steps.void(tx, step.id, "it was replaced")
        tx.append(result)


def scene_of(work: Work, **details: Any) -> context.Scene:
    chat = work.state.chat
    geocode = partial(calls.geocode, work)
    return context.Scene(
        now=work.now, zone=chat.local_zone, session=chat.session, profile=chat.profile, geocode=geocode, **details
    )


async def _resolve(
    work: Work, step: Step, *, needs: Mapping[str, Need] | None, keep_offers: bool, just_searched: bool = False
) -> facts.Revised:
    """Resolve and log a request: what a search takes or, given an offer's needs, all that booking does."""
    provider = _provider_for(work, step)
    adapter, payments = provider.adapter, provider.payments(work.user)
    scene = scene_of(
        work, payments=payments, booking=step.goal is not Goal.QUOTE, needs=needs or {}, ignore_rules=step.ignore_rules
    )
    searched = [field.name for field in adapter.fields if field.searched]
    names = searched if needs is None else [field.name for field in adapter.fields]
    found = await context.resolve(adapter, step.given, scene, names)
    # Offers are kept where they can be, so that picking from a list books what the list showed.
    same = step.venue == provider.venue and all(step.values.get(name) == found.values.get(name) for name in searched)
    revised = facts.Revised(
        step=step.id,
        label=_label(adapter, found.values),
        goal=step.goal,
        venue=provider.venue,
        given=found.given,
        values=found.values,
        questions=found.questions,
        choice=step.choice,
        ignore_rules=step.ignore_rules,
        same_search=just_searched or (keep_offers and same and _still_good(work, step)),
    )
    with work.edit_step(step) as tx:
        if found.session != scene.session:
            tx.append(facts.SessionChanged(session=found.session))
        steps.void(tx, step.id, "it was replaced" if same else "the request changed")
        tx.append(revised)
    return revised


def _provider_for(work: Work, step: Step) -> Provider:
    defaults = [] if step.ignore_rules else work.state.chat.profile.of_kind(ProviderDefault, step.domain)
    return work.world.provider_for(step.domain, [rule.provider for rule in defaults])


def _still_good(work: Work, step: Step) -> bool:
    until = work.now + _TIME_TO_READ_A_CARD
    return bool(step.offers) and all(offer.expires_at and offer.expires_at > until for offer in step.offers)


def _chosen(step: Step, choice: str | None) -> Offer | None:
    """The offer picked, or else the best. If the one picked has gone, the rest are left to choose from."""
    return next((offer for offer in step.offers if choice in (None, offer.key)), None)


def _propose(work: Work, step: Step, offer: Offer) -> None:
    with work.edit_step(step) as tx:
        steps.propose(work, tx, step, step.operation, offer)


async def _work_back_from_arrival(work: Work, step: Step, adapter: Adapter[Any], revised: facts.Revised) -> None:
    """The first search told us how long the journey takes. Now leave that much earlier, and search for that."""
    for field in adapter.fields:
        item = step.values.get(field.name)
        if not (step.offers and item and isinstance(field, TimeField) and isinstance(item.value, When)):
            continue
        match context.in_time_to_arrive(field, item.value, step.offers[0].journey, work.now):
            case Question() as question:
                with work.edit_step(step) as tx:
                    tx.append(revised.but(questions=(question,)))
            case When() as when:
                with work.edit_step(step) as tx:
                    tx.append(revised.but(values=step.values | {field.name: item.but(value=when)}))
                await search(work, work.step(step.id), BOOK)


def _label(adapter: Adapter[Any], values: Mapping[str, Resolved]) -> str:
    words = [adapter.domain.name]
    for field in adapter.fields:
        value = values[field.name].value if field.name in values else None
        if value and isinstance(field, PlaceField) and field.role != "origin":
            words.append(f"{'to' if field.role else 'near'} {str(value).partition(',')[0]}")
        elif isinstance(value, When) and (moment := value.arrive_by or value.at):
            words.append(f"{'by' if value.arrive_by else 'on'} {describe_time(moment, value.zone)}")
        elif isinstance(value, Window) and isinstance(field, WindowField):
            words.append(f"{'until' if field.after else 'on'} {describe_day(value.day)}")
    return " ".join(words)
