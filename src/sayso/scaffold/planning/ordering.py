"""Steps that belong together: one at a time, each after those it depends on, and the new before the old."""

from datetime import timedelta

from sayso.core import offers, step_links
from sayso.core.messages import plan_of
from sayso.core.plans import MOST_SHOWINGS, Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Given, Goal
from sayso.scaffold import fields
from sayso.scaffold.planning import present, revisions, search, transitions
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.text import lines
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork
from sayso.store import Transaction

_STILL_IN_MIND = timedelta(minutes=10)


def with_links(work: UnitOfWork, domain: str, changes: Changes, plan_id: str | None) -> dict[str, Given]:
    """Read each "@…" among a request's words as a link to another step, which it may name by its domain."""
    types, found = {name: field.type for name, field in work.deps.fields(domain).items()}, dict(changes)
    for name, given in changes.items():
        if not given.words.startswith("@"):
            continue
        tie = step_links.read(given.words)
        if tie is None or types.get(name) not in (("place",) if step_links.is_a_place(tie) else ("time", "window")):
            raise ActionError(f"{name}: a time or place is taken from another step as {step_links.FORM}.")
        named = [step.id for step in work.state.linkable_steps() if tie.step in (step.id, step.domain)]
        named = [step_id for step_id in named if plan_of(step_id) == plan_id] or named
        if len(named) != 1:
            raise ActionError(f"{name}: name one open step. {tie.step} fits: {', '.join(named) or 'none'}.")
        found[name] = given.but(tie=tie.but(step=named[0]))
    return found


async def enqueue(work: UnitOfWork, step: Step, changes: Changes, goal: Goal | None) -> None:
    """Keep a request, unresolved, until the steps before it are settled."""
    given, goal = fields.merge(step.request.given, changes), goal or step.request.goal
    waiting = step.but(venue=search.provider_for(work, step).venue).with_request(given=given, goal=goal, questions=())
    await work.edit_step(transitions.void_and_log, step, "the request changed", waiting.as_revised(queued=True))


async def carry_on(work: UnitOfWork, *, profile_changed: bool = False) -> None:
    """Once one thing is settled, bring up what was waiting right behind it, but not over and over."""
    if work.message is None or work.unsettled:  # a step of the same plan comes first
        return
    waiting = list(work.state.awaiting_answers(work.now))
    unseen = sorted((step for step in waiting if not step.follow_up.shown), key=lambda step: step.seq)
    seen = (it for it in waiting if 0 < it.follow_up.shown < MOST_SHOWINGS and work.now - it.moved_at < _STILL_IN_MIND)
    if step := unseen[0] if unseen else max(seen, key=lambda step: step.seq, default=None):
        # What was settled meanwhile may be a cap or a booking that counts against one, so a card is drawn in its turn.
        is_stale = not step.incidental and (not step.follow_up.shown or profile_changed)
        await revisions.bring_back(work, step, Remark.STILL_WAITING.about(step), anew=is_stale)


async def replace(work: UnitOfWork, old: Step, changes: Changes) -> str:
    """Add a step like a booking that its provider cannot change, but for the changes, and return its id."""
    adapter = work.deps.provider_at(old.venue).adapter
    step_id = await work.edit_step(_add_successor, old)
    # Whatever the user has had forgotten since is asked for again, as is what they told us of booking it themselves.
    names, profile = work.deps.fields(old.domain), work.state.chat.profile
    known = offers.as_settled(adapter, old, changes)
    given = {name: it for name, it in known.items() if name in names and not profile.has_forgotten(it.value)}
    choice = old.request.choice if adapter.domain.propose_best else None
    new = work.step(step_id).with_request(given=given, choice=choice, ignore_rules=old.request.ignore_rules)
    await revisions.revise(work, new.with_request(replaces=old.id, provider=adapter.name), changes, Goal.PROPOSE)
    return step_id


async def offer_to_cancel(work: UnitOfWork, step: Step, lead: str) -> None:
    card = step.proposal
    if not (step.purchase.users_word or CANCEL in work.deps.provider_at(step.venue).adapter.mutations):
        await work.edit(present.notify, step, lines(lead, Remark.CANCEL_IT_YOURSELF.about(step)))
        return
    if not (step.purchase.users_word or (card and card.operation == CANCEL and card.expires_at > work.now)):
        await revisions.renew(work, step, CANCEL)
    await present.volunteer(work, step.id, lead)


def _add_successor(work: UnitOfWork, tx: Transaction, old: Step) -> str:
    for earlier in [it for it in tx.state.open_steps() if it.request.replaces == old.id and it.unbooked]:
        transitions.drop(tx, earlier, "another change was asked for")
    return transitions.add(work, tx, old.domain, "", plan_of(old.id))
