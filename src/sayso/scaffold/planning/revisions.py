"""What can be asked of a step: revise it, change its booking, pick an offer, or ask again. None of it is a write."""

from collections.abc import Mapping
from typing import Any

from sayso.core import entries as facts
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Goal, Source
from sayso.kit import Adapter, Offer, When
from sayso.scaffold import fields
from sayso.scaffold.planning import fallback, search, transitions
from sayso.scaffold.unit_of_work import UnitOfWork


async def revise(
    work: UnitOfWork,
    step: Step,
    changes: Mapping[str, Given],
    goal: Goal | None = None,
    *,
    choice: str | None = None,
    afresh: bool = False,
) -> None:
    adapter, goal = search.provider_for(work, step).adapter, goal or step.request.goal
    domain = adapter.domain
    elsewhere = domain.seller and any(field.searched and field.name in changes for field in adapter.fields)
    outdated = (domain.option in changes or elsewhere) and step.request.choice != search.CHEAPEST
    choice = choice or (None if outdated or goal is not Goal.PROPOSE else step.request.choice)
    known = as_settled(adapter, step, changes) if goal is Goal.PROPOSE else _unpinned(adapter, step.request.given)
    wish = step.with_request(given=fields.merge(known, changes), goal=goal, choice=choice)
    if elsewhere and adapter.hand_off:  # what is asked for now may be bookable from here
        wish = wish.with_request(provider=None)
    await search.pursue(work, wish, afresh=afresh, late_is_now=step.pressing and not changes)
    await fallback.turn_elsewhere(work, work.step(step.id))


def as_settled(adapter: Adapter[Any], step: Step, changes: Mapping[str, Given]) -> dict[str, Given]:
    """What the offer picked has settled, so that "make it 8" means at the same place, and on the same day."""
    given, offer, seller = dict(step.request.given), step.picked, adapter.domain.seller
    if not (seller and offer and offer.seller and changes):
        return given
    moves = [field for field in adapter.fields if field.name in changes and field.searched]
    if any(field.type in ("place", "choice") for field in moves):
        return _unpinned(adapter, given)
    for field in moves:
        if offer.itinerary and field.type in ("time", "window"):
            was = When(at=offer.itinerary[0].starts_at, zone=offer.itinerary[0].zone)
            given[field.name] = given.get(field.name, Given()).but(value=None, earlier=was)
    if moves and seller not in given:
        given[seller] = Given(value=offer.seller, source=Source.ASSUMED)
    return given


def _unpinned(adapter: Adapter[Any], given: Mapping[str, Given]) -> dict[str, Given]:
    return {name: it for name, it in given.items() if name != adapter.domain.seller or it.source is not Source.ASSUMED}


async def amend(work: UnitOfWork, step: Step, operation: str, changes: Mapping[str, Given]) -> None:
    """Take a change to a booking as far as its offers, or its card if there is just one."""
    adapter = work.deps.provider_at(step.venue).adapter
    given = fields.merge(step.request.amendment.given if step.request.amendment else {}, changes)
    found = await fields.resolve_request(
        adapter, given, search.context_of(work, resolved=dict(step.request.values)), names=given
    )
    amended = facts.Amended(
        step=step.id,
        operation=operation,
        label=search.label(adapter, found.values),
        given=found.given,
        values=found.values,
        questions=found.questions,
    )
    with work.edit_step(step) as tx:
        transitions.void(tx, step.id, "the request changed")
        tx.append(amended)
    if not found.questions:
        await renew(work, work.step(step.id), operation)


def operation_for(work: UnitOfWork, step: Step, changes: Mapping[str, Given]) -> str | None:
    """The one by which a booking's provider can make these changes."""
    mutations = work.deps.provider_at(step.venue).adapter.mutations
    able = (name for name, it in mutations.items() if it.revises and changes.keys() <= set(it.revises))
    return next(able, None)


async def answer(work: UnitOfWork, step: Step, changes: Mapping[str, Given]) -> None:
    await (
        amend(work, step, step.request.amendment.operation, changes)
        if step.request.amendment
        else revise(work, step, changes)
    )


async def pick(work: UnitOfWork, step: Step, operation: str, choice: str | None) -> None:
    """Propose the offer with this key, or else the best."""
    if operation == BOOK:
        await revise(work, step, {}, Goal.PROPOSE, choice=choice)
    elif (
        choice
        and step.search.operation == operation
        and search.still_good(work, step)
        and (offer := search.chosen(step, choice))
    ):
        _propose(work, step, offer)
    else:
        await renew(work, step, operation, choice)


async def pick_cheapest(work: UnitOfWork, step: Step) -> None:
    """Now if there is a list. If the step has first to wait, or to ask something, then when there is one."""
    if step.proposal or step.attempt:
        return
    if not step.request.questions and (offer := search.cheapest(step)):
        await pick(work, step, step.search.operation, offer.key)
    elif (
        step.unbooked
        and (step.state is State.QUEUED or step.request.questions)
        and not work.deps.domains[step.domain].propose_best
    ):
        with work.edit_step(step) as tx:
            tx.append(transitions.as_revised(step.with_request(choice=search.CHEAPEST), same_search=True))


async def renew(work: UnitOfWork, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if operation == BOOK:
        await revise(work, step, {}, afresh=True)
        return
    await search.search(work, step, operation)
    step = work.step(step.id)
    if (choice or len(step.search.offers) == 1) and (offer := search.chosen(step, choice)):
        _propose(work, step, offer)


def _propose(work: UnitOfWork, step: Step, offer: Offer) -> None:
    with work.edit_step(step) as tx:
        transitions.propose(work, tx, step, step.search.operation, offer)
