"""Steps that belong together: one at a time, each after those it depends on, and the new before the old."""

from collections.abc import Mapping
from datetime import timedelta

from sayso.core import step_links
from sayso.core.messages import plan_of
from sayso.core.plans import MOST_SHOWINGS, Step
from sayso.core.proposal import CANCEL
from sayso.core.request import Given, Goal
from sayso.scaffold import fields
from sayso.scaffold.planning import present, revisions, search, transitions
from sayso.scaffold.render import steps
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

_STILL_IN_MIND = timedelta(minutes=10)


def tied(work: UnitOfWork, domain: str, changes: Mapping[str, Given], plan_id: str | None) -> dict[str, Given]:
    """Reads any "@…" among a request's words. It may name a step by its domain."""
    fields, found = work.deps.fields(domain), dict(changes)
    for name, given in changes.items():
        if not given.words.startswith("@"):
            continue
        tie, kind = step_links.read(given.words), fields[name].type if name in fields else None
        if tie is None or kind not in (("place",) if step_links.is_a_place(tie) else ("time", "window")):
            raise ActionError(f"{name}: a time or place is taken from another step as {step_links.FORM}.")
        state = work.state
        current = (
            it
            for it in state.open_steps()
            if not (it.incidental or state.successor_of(it) or (it.unbooked and it.request.replaces))
        )
        named = [it for it in current if tie.step in (it.id, it.domain)]
        named = [it for it in named if plan_of(it.id) == plan_id] or named
        if len(named) != 1:
            raise ActionError(
                f"{name}: name one open step. {tie.step} fits: {', '.join(it.id for it in named) or 'none'}."
            )
        found[name] = given.but(tie=tie.but(step=named[0].id))
    return found


def enqueue(work: UnitOfWork, step: Step, changes: Mapping[str, Given], goal: Goal | None) -> None:
    venue = search.provider_for(work, step).venue
    waiting = step.but(venue=venue).with_request(
        given=fields.merge(step.request.given, changes), goal=goal or step.request.goal
    )
    with work.edit_step(step) as tx:
        transitions.void(tx, step.id, "the request changed")
        tx.append(transitions.as_revised(waiting.with_request(questions=()), queued=True))


async def carry_on(work: UnitOfWork) -> None:
    """Once one thing is settled, bring up what was waiting right behind it, but not over and over."""
    if work.message is None or work.unsettled:  # a step of the same plan comes first
        return
    recent = (
        it
        for it in present.waiting(work.state, work.now)
        if not it.follow_up.shown or work.now - it.moved_at < _STILL_IN_MIND
    )
    waiting = [step for step in recent if step.follow_up.shown < MOST_SHOWINGS]
    if step := min(
        waiting, key=lambda it: (it.follow_up.shown, -it.seq if it.follow_up.shown else it.seq), default=None
    ):
        await present.show_again(work, step, f"Still waiting: your {step.label}.")


async def replace(work: UnitOfWork, old: Step, changes: Mapping[str, Given]) -> str:
    """For a booking that its provider cannot change: a new step, with the same request but for the changes."""
    adapter = work.deps.provider_at(old.venue).adapter
    with work.edit_step(old) as tx:
        for earlier in [it for it in tx.state.open_steps() if it.request.replaces == old.id and it.unbooked]:
            transitions.drop(tx, earlier, "another change was asked for")
        step_id = transitions.add(work, tx, old.domain, "", plan_of(old.id))
    keeps = old.request.choice if adapter.domain.propose_best else None
    # Whatever the user has had forgotten since is asked for again, as is what they told us of booking it themselves.
    profile, known = work.state.chat.profile, revisions.as_settled(adapter, old, changes)
    given = {
        name: it
        for name, it in known.items()
        if name in work.deps.fields(old.domain) and not profile.has_forgotten(it.value)
    }
    new = work.step(step_id).with_request(
        given=given, replaces=old.id, provider=adapter.name, choice=keeps, ignore_rules=old.request.ignore_rules
    )
    await revisions.revise(work, new, changes, Goal.PROPOSE)
    return step_id


async def offer_to_cancel(work: UnitOfWork, step: Step, lead: str) -> None:
    card = step.proposal
    if not (step.purchase.users_word or CANCEL in work.deps.provider_at(step.venue).adapter.mutations):
        cannot = f"I can't cancel your {step.label} from here, so if you no longer want it, contact them."
        with work.edit() as tx:
            present.notify(work, tx, step, steps.lines(lead, cannot))
        return
    if not (step.purchase.users_word or (card and card.operation == CANCEL and card.expires_at > work.now)):
        await revisions.renew(work, step, CANCEL)
    present.show(work, step.id, lead, prompted=False)
