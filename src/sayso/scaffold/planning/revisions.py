"""What can be asked of a step: revise it, change its booking, pick an offer, or ask again. None of it is a write."""

from collections.abc import Mapping

from sayso.core import entries as facts
from sayso.core import offers, visits
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, Proposal
from sayso.core.request import Given, Goal
from sayso.scaffold import fields
from sayso.scaffold.planning import clashes, extras, fallback, present, search, transitions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.planning.standing import proposing
from sayso.scaffold.render import elsewhere, labels, replies
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import UnitOfWork

Changes = Mapping[str, Given]


async def revise(
    work: UnitOfWork,
    step: Step,
    changes: Changes,
    goal: Goal | None = None,
    *,
    choice: str | None = None,
    afresh: bool = False,
) -> None:
    """Change an unbooked step's request, and take it as far as it will go, with another provider if need be."""
    adapter, goal = search.provider_for(work, step).adapter, goal or step.request.goal
    elsewhere = adapter.domain.seller and any(field.searched and field.name in changes for field in adapter.fields)
    outdated = (adapter.domain.option in changes or elsewhere) and step.request.choice != offers.CHEAPEST
    choice = choice or (None if outdated or goal is not Goal.PROPOSE else step.request.choice)
    keeps_its_seller = goal in (Goal.PROPOSE, Goal.EDIT)
    known = visits.as_settled(adapter, step, changes) if keeps_its_seller else visits.at_any_seller(adapter, step)
    wish = step.with_request(given=fields.merge(known, changes), goal=goal, choice=choice)
    if elsewhere and adapter.hand_off:  # what is asked for now may be bookable from here
        wish = wish.with_request(provider=None)
    if wish.draft:
        await proposing.advance(work, wish, wish.draft)
        return
    await search.advance(work, wish, afresh=afresh, late_is_now=step.pressing and not changes)
    await fallback.turn_elsewhere(work, work.step(step.id))


async def amend(work: UnitOfWork, step: Step, operation: str, changes: Changes) -> None:
    """Take a change to a booking as far as its offers, or its card if there is just one."""
    adapter = work.deps.provider_at(step.venue).adapter
    given = fields.merge(visits.as_amended(adapter, step, changes), changes)
    context = search.context_of(work, resolved=dict(step.request.values))
    found = await fields.resolve_request(adapter, given, context, names=given)
    amended = facts.Amended(
        step=step.id,
        operation=operation,
        label=labels.of_request(adapter, found.values, None if step.seller else step.purchase.offer),
        label_stem=labels.stem(adapter.domain, found.values, step.purchase.offer),
        given=found.given,
        values=found.values,
        questions=found.questions,
    )
    await work.edit_step(transitions.void_and_log, step, "the request changed", amended)
    if not found.questions:
        await renew(work, work.step(step.id), operation)


def operation_for(work: UnitOfWork, step: Step, changes: Changes) -> str | None:
    """Name the operation by which a booking's provider can make these changes, if it has one."""
    mutations = work.deps.provider_at(step.venue).adapter.mutations
    return next((name for name, it in mutations.items() if it.revises and changes.keys() <= set(it.revises)), None)


async def answer(work: UnitOfWork, step: Step, changes: Changes) -> None:
    """Take the answers to a step's questions, whether those were about a new request or a change to a booking."""
    amendment = step.request.amendment
    await (amend(work, step, amendment.operation, changes) if amendment else revise(work, step, changes))


async def pick(work: UnitOfWork, step: Step, operation: str, choice: str | None, *, by_user: bool) -> None:
    """Propose the offer with this key, or else the best."""
    step = step.with_request(choice_is_assumed=not by_user) if choice else step
    is_listed = choice and step.search.operation == operation and offers.are_still_good(step, work.now)
    if operation == BOOK:
        await revise(work, step, {}, Goal.PROPOSE, choice=choice)
    elif is_listed and (offer := offers.chosen(step, choice)):
        await clashes.recheck(work, step)
        await work.edit_step(transitions.propose, step, operation, offer)
    else:
        await renew(work, step, operation, choice)


async def pick_cheapest(work: UnitOfWork, step: Step) -> None:
    """Propose the cheapest offer. If the step has first to wait or to ask something, that is done when it has any."""
    if step.proposal or step.attempt:
        return
    is_held_up = step.unbooked and (step.state is State.QUEUED or step.request.questions)
    if not step.request.questions and (offer := offers.cheapest(step)):
        choice = offers.CHEAPEST if step.unbooked and extras.are_wanted(work, step) else offer.key
        await pick(work, step, step.search.operation, choice, by_user=False)
    elif is_held_up and not work.deps.domains[step.domain].propose_best:
        await work.log_step(
            step, step.with_request(choice=offers.CHEAPEST, choice_is_assumed=True).as_revised(same_search=True)
        )


async def renew(work: UnitOfWork, step: Step, operation: str, choice: str | None = None) -> None:
    """Ask the provider again, and propose what it says now."""
    if step.is_from_elsewhere:  # which has none
        return
    if operation == BOOK:
        await revise(work, step, {}, afresh=True)
        return
    await search.search(work, step, operation)
    step = work.step(step.id)
    if offer := offers.change_meant(step, choice):
        await work.edit_step(transitions.propose, step, operation, offer)


async def bring_back(work: UnitOfWork, step: Step, lead: str = "", *, anew: bool = False) -> None:
    """Show a step that the user did not just ask for. Its card is first renewed if it has expired, or with `anew`."""
    if step.awaits_users_word:
        await work.say(elsewhere.to_agree_to(step))
        return
    lead = lines(lead, replies.CARD_EXPIRED if step.follow_up.shown and _has_expired(work, step) else "")
    await freshen(work, step, anew=anew)
    await work.edit(present.show, step.id, lead, prompted=False, returned=step.follow_up.shown > 0)


async def freshen(work: UnitOfWork, step: Step, *, anew: bool) -> None:
    """Renew a step's card if it has expired, or with `anew`."""
    card, expired = step.proposal, _has_expired(work, step)
    if card and (expired or anew):
        reason = "it expired" if expired else "the user's rules or spending had changed"
        if card.edit:
            await work.edit_step(edits.propose_again, step, card.edit, reason)
        else:
            await work.edit_step(transitions.void_and_log, step, reason)
            await renew(work, work.step(step.id), card.operation)
            await _pick_again(work, work.step(step.id), card)


def _has_expired(work: UnitOfWork, step: Step) -> bool:
    return step.proposal is not None and step.proposal.expires_at <= work.now


async def _pick_again(work: UnitOfWork, step: Step, card: Proposal) -> None:
    """Where renewing a change has brought back its list, go on to the offer that the last card was for."""
    if step.booking and not step.proposal and (offer := offers.chosen(step, card.offer.key)):
        await work.edit_step(transitions.propose, step, card.operation, offer)
