"""What can be asked of a step: revise it, change its booking, pick an offer, or ask again. None of it is a write."""

from collections.abc import Mapping

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Goal
from sayso.kit import Offer
from sayso.scaffold import context, fallback, pursuit, steps
from sayso.scaffold.work import Work


async def revise(
    work: Work,
    step: Step,
    changes: Mapping[str, Given],
    goal: Goal | None = None,
    *,
    choice: str | None = None,
    afresh: bool = False,
) -> None:
    option, goal = pursuit.provider_for(work, step).adapter.domain.option, goal or step.goal
    choice = choice or (None if option in changes or goal is not Goal.PROPOSE else step.choice)
    wish = step.but(given=context.merge(step.given, changes), goal=goal, choice=choice)
    await pursuit.pursue(work, wish, afresh=afresh, late_is_now=step.pressing and not changes)
    await fallback.turn_elsewhere(work, work.step(step.id))


async def amend(work: Work, step: Step, operation: str, changes: Mapping[str, Given]) -> None:
    """Take a change to a booking as far as its offers, or its card if there is just one."""
    adapter = work.world.provider_at(step.venue).adapter
    given = context.merge(step.amendment.given if step.amendment else {}, changes)
    found = await context.resolve(adapter, given, pursuit.scene_of(work, resolved=dict(step.values)), names=given)
    amended = facts.Amended(
        step=step.id,
        operation=operation,
        label=pursuit.label(adapter, found.values),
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
    elif (
        choice
        and step.operation == operation
        and pursuit.still_good(work, step)
        and (offer := pursuit.chosen(step, choice))
    ):
        _propose(work, step, offer)
    else:
        await renew(work, step, operation, choice)


async def renew(work: Work, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if operation == BOOK:
        await revise(work, step, {}, afresh=True)
        return
    await pursuit.search(work, step, operation)
    step = work.step(step.id)
    if (choice or len(step.offers) == 1) and (offer := pursuit.chosen(step, choice)):
        _propose(work, step, offer)


def _propose(work: Work, step: Step, offer: Offer) -> None:
    with work.edit_step(step) as tx:
        steps.propose(work, tx, step, step.operation, offer)
