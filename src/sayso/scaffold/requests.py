"""Takes a step from words as far as a proposal. Nothing here can change anything at a provider."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Goal, Question, Resolved
from sayso.kit import Adapter, Failure, PlaceField, ProviderError, Refusal, TimeField, When, describe_time
from sayso.scaffold import calls, context, steps
from sayso.scaffold.work import Work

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
    provider, goal = work.world.provider_for(step.domain), goal or step.goal
    adapter = provider.adapter
    choice = choice or (None if adapter.domain.option in changes or goal is not Goal.PROPOSE else step.choice)
    proposing = goal is Goal.PROPOSE and bool(choice or adapter.domain.propose_best)

    scene = scene_of(work, payments=provider.payments(work.user), booking=goal is not Goal.QUOTE)
    found = await context.resolve(adapter, context.merge(step.given, changes), scene, whole=proposing)
    revised = facts.Revised(
        step=step.id,
        label=_label(adapter, found.values),
        goal=goal,
        venue=provider.venue,
        given=found.given,
        values=found.values,
        questions=found.questions,
        choice=choice,
    )
    if not afresh and _offers_stand(work, step, adapter, revised):
        revised = revised.but(same_search=True)
    with work.edit_step(step) as tx:
        if found.session != scene.session:
            tx.append(facts.SessionChanged(session=found.session))
        steps.void(tx, step.id, "the request changed" if changes else "it was replaced")
        tx.append(revised)
    if found.questions:
        return
    if not revised.same_search:
        await search(work, work.step(step.id), BOOK)
        await _work_back_from_arrival(work, work.step(step.id), adapter, revised)
    if proposing:
        _propose_chosen(work, work.step(step.id), choice)


async def pick(work: Work, step: Step, operation: str, choice: str | None) -> None:
    """Propose the offer with this key, or else the best."""
    if operation == BOOK:
        await revise(work, step, {}, Goal.PROPOSE, choice=choice)
    else:
        await renew(work, step, operation, choice)


async def renew(work: Work, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if operation == BOOK:
        await revise(work, step, {}, afresh=True)
        return
    await search(work, step, operation)
    step = work.step(step.id)
    if choice or len(step.offers) == 1:
        _propose_chosen(work, step, choice)


async def search(work: Work, step: Step, operation: str) -> None:
    result: facts.Fact
    try:
        offers = (await calls.search(work, step, operation)).items[:MOST_OPTIONS]
        if not offers:
            raise Refusal(Failure.UNAVAILABLE, "it has nothing to offer")
        result = facts.Offered(step=step.id, operation=operation, offers=offers)
    except ProviderError as error:
        result = facts.SetBack(step=step.id, operation=operation, reason=work.world.blame(step.venue, error.words))
    with work.edit_step(step) as tx:
        steps.void(tx, step.id, "it was replaced")
        tx.append(result)


def _propose_chosen(work: Work, step: Step, choice: str | None) -> None:
    """Proposes the offer picked, or else the best. If the one picked has gone, the rest are left to choose from."""
    offer = next((offer for offer in step.offers if choice in (None, offer.key)), None)
    if offer:
        with work.edit_step(step) as tx:
            steps.propose(work, tx, step, step.operation, offer)


def scene_of(work: Work, **details: Any) -> context.Scene:
    chat = work.state.chat
    geocode = partial(calls.geocode, work)
    return context.Scene(now=work.now, zone=chat.local_zone, session=chat.session, geocode=geocode, **details)


def _offers_stand(work: Work, step: Step, adapter: Adapter[Any], revised: facts.Revised) -> bool:
    """So that picking from a list books what the list showed, without another search."""
    searched = (field.name for field in adapter.fields if field.searched)
    same = step.venue == revised.venue and all(step.values.get(name) == revised.values.get(name) for name in searched)
    fresh_until = work.now + _TIME_TO_READ_A_CARD
    fresh = all(offer.expires_at and offer.expires_at > fresh_until for offer in step.offers)
    return same and fresh and bool(step.offers) and step.operation == BOOK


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
            words.append(f"{'to' if field.role else 'at'} {str(value).partition(',')[0]}")
        elif isinstance(value, When) and (moment := value.arrive_by or value.at):
            words.append(f"{'by' if value.arrive_by else 'on'} {describe_time(moment, value.zone)}")
    return " ".join(words)
