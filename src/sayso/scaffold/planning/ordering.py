"""Steps that belong together: one at a time, and each after those that it depends on."""

from datetime import timedelta

from sayso.core import step_links
from sayso.core.messages import plan_of
from sayso.core.outside import TOOL
from sayso.core.plans import MOST_SHOWINGS, Step
from sayso.core.request import Given, Goal
from sayso.scaffold import fields
from sayso.scaffold.planning import revisions, search, stale_calls, transitions
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render import labels, outside
from sayso.scaffold.render.news import Remark
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork

_STILL_IN_MIND = timedelta(minutes=10)


def with_links(work: UnitOfWork, domain: str, changes: Changes, plan_id: str | None) -> dict[str, Given]:
    """Read each "@…" among a request's words as a link to another step, which it may name by its domain."""
    types, found = {name: field.type for name, field in work.deps.fields(domain).items()}, dict(changes)
    for name, given in changes.items():
        if not given.words.startswith("@") or types.get(name) in (None, "text"):  # there it may be a handle
            continue
        tie = step_links.read(given.words)
        if tie is None or types.get(name) not in (("place",) if step_links.is_a_place(tie) else ("time", "window")):
            raise ActionError(f"{name}: a time or place is taken from another step as {step_links.FORM}.")
        named = [step.id for step in work.state.linkable_steps() if tie.step in (step.id, step.domain)]
        named = [step_id for step_id in named if plan_of(step_id) == plan_id] or named
        if len(named) != 1:
            raise ActionError(f"{name}: name one open step. {tie.step} fits: {', '.join(named) or 'none'}.")
        source = work.step(named[0])
        if source.is_from_elsewhere and tie.point == "end" and "ends" not in source.request.values:
            raise ActionError(f"{name}: the user has not said when {source.id} ends. Ask them, or give a time.")
        found[name] = given.but(tie=tie.but(step=source.id))
    return found


async def enqueue(work: UnitOfWork, step: Step, changes: Changes, goal: Goal | None) -> None:
    """Keep a request, unresolved, until the steps before it are settled."""
    waiting = unresolved(work, step, changes, goal)
    await work.edit_step(transitions.void_and_log, step, "the request changed", waiting.as_revised(queued=True))


def unresolved(work: UnitOfWork, step: Step, changes: Changes, goal: Goal | None) -> Step:
    """Return a step with these changes to its request, as they were given."""
    given, goal = fields.merge(step.request.given, changes), goal or step.request.goal
    provider = search.provider_for(work, step)
    venue, adapter = provider.venue, provider.adapter
    step = step.but(venue=venue).with_request(given=given, goal=goal, questions=())
    if step.is_a_tool_call:
        return step.but(label=outside.label(venue.provider, given[TOOL.name].words))
    named = fields.others_named(adapter.fields, given, search.context_of(work, plan_id=plan_of(step.id)))
    return step.but(label=labels.of_request(adapter, named)) if named and not step.request.values else step


async def carry_on(
    work: UnitOfWork, *, after: Step | None = None, profile_changed: bool = False, after_a_call: bool = False
) -> None:
    """Once one thing is settled, bring up what was waiting right behind it, but not over and over."""
    if work.message is None or work.unsettled:  # a step of the same plan comes first
        return
    if after and after.is_a_tool_call:  # the model may have a word first, so `turns/tool_results.py` does this
        return
    was_a_change = after and (after.booking or after.request.replaces)
    if after and was_a_change and (change := next_change(work, plan_of(after.id))):
        await revisions.bring_back(work, change, Remark.NEXT.about(change), anew=True)
        return
    if drafted := next((it for it in work.state.open_steps() if it.awaits_users_word and not it.follow_up.shown), None):
        await revisions.bring_back(work, drafted)
        return
    waiting = [step for step in work.state.awaiting_answers(work.now) if not _is_behind_a_change(work, step)]
    unseen = sorted((step for step in waiting if not step.follow_up.shown), key=lambda step: step.seq)
    was_a_booking = not (after_a_call or profile_changed or (after and after.incidental))
    if was_a_booking and (stale := stale_calls.leading(unseen)):
        await stale_calls.drop(work, stale)  # `turns/tool_results.py` goes on from here
        return
    seen = (it for it in waiting if 0 < it.follow_up.shown < MOST_SHOWINGS and work.now - it.moved_at < _STILL_IN_MIND)
    if step := unseen[0] if unseen else max(seen, key=lambda step: step.seq, default=None):
        # What was settled meanwhile may be a cap or a booking that counts against one, so a card is drawn in its turn.
        is_stale = not step.incidental and (not step.follow_up.shown or profile_changed)
        await revisions.bring_back(work, step, Remark.STILL_WAITING.about(step), anew=is_stale)


def next_change(work: UnitOfWork, plan_id: str) -> Step | None:
    """Return the first of a plan's changes that the user has yet to be shown."""
    return next((it for it in work.state.changes_in(plan_id) if not (it.follow_up.shown or it.attempt)), None)


def _is_behind_a_change(work: UnitOfWork, step: Step) -> bool:
    return not step.follow_up.shown and step in work.state.changes_in(plan_of(step.id))[1:]
