"""Steps that belong together: one at a time, each after those it depends on, and the new before the old."""

from datetime import timedelta

from sayso.core import offers, step_links
from sayso.core.messages import plan_of
from sayso.core.outside import TOOL
from sayso.core.plans import MOST_SHOWINGS, Step
from sayso.core.request import Given, Goal, values_of
from sayso.kit import ListField, Window
from sayso.scaffold import fields
from sayso.scaffold.planning import revisions, search, transitions
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render import labels, outside
from sayso.scaffold.render.news import Remark
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork
from sayso.store import Transaction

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
    venue = search.provider_for(work, step).venue
    step = step.but(venue=venue).with_request(given=given, goal=goal, questions=())
    if step.is_a_tool_call:
        return step.but(label=outside.label(venue.provider, given[TOOL.name].words))
    adapter = search.provider_for(work, step).adapter
    named = fields.others_named(adapter.fields, given, search.context_of(work, plan_id=plan_of(step.id)))
    return step.but(label=labels.of_request(adapter, named)) if named and not step.request.values else step


async def carry_on(work: UnitOfWork, *, after: Step | None = None, profile_changed: bool = False) -> None:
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


def can_change(work: UnitOfWork, step: Step, changes: Changes) -> bool:
    """Say whether a booking can take these changes. One that would keep a day that is past cannot be booked anew."""
    kept = (item.value for name, item in step.request.values.items() if name not in changes)
    has_begun = any(isinstance(value, Window) and value.end <= work.now for value in kept)
    return not has_begun or revisions.operation_for(work, step, changes) is not None


async def change(work: UnitOfWork, step: Step, changes: Changes) -> str:
    """Change a booking, or add a step to replace one that cannot be changed. Returns the id of the step to show."""
    news = await _less_what_a_list_repeats(work, step, changes)
    if operation := revisions.operation_for(work, step, news):
        await revisions.amend(work, step, operation, news)
        return step.id
    return await replace(work, step, changes)


async def too_late_to_add(work: UnitOfWork, step: Step, changes: Changes) -> list[str]:
    """Name the details among some changes, such as a note or a seat, that are not worth booking all over again for.

    There are none if the provider can change them, or if the other changes take a new booking anyway.
    """
    declared = work.deps.fields(step.domain, step.purchase.offer)
    news = await _less_what_a_list_repeats(work, step, changes)
    minor = {
        name for name, it in declared.items() if (it.detail or it.priced or it.type == "answer") and not it.searched
    }
    late, rest = [name for name in news if name in minor], {name: it for name, it in news.items() if name not in minor}
    is_whole = revisions.operation_for(work, step, news) or (rest and not revisions.operation_for(work, step, rest))
    return [] if is_whole else late


async def _less_what_a_list_repeats(work: UnitOfWork, step: Step, changes: Changes) -> Changes:
    """A list is given whole, so changing one entry names them all. Keep only what differs from the booking."""
    adapter, booked = work.deps.provider_at(step.venue).adapter, step.request.values
    pending = step.request.amendment.given if step.request.amendment else {}
    lists = [it for it in adapter.declared if isinstance(it, ListField)]
    listed = {it.name: changes[it.name] for one in lists for it in one.flattened() if it.name in changes}
    if not listed:
        return changes
    old = values_of(booked).by_name
    past = {name for name in listed if isinstance(it := old.get(name), Window) and it.end <= work.now}
    to_read = {name: it for name, it in listed.items() if name not in past}
    context = search.context_of(work, resolved={name: it for name, it in booked.items() if name not in to_read})
    new = values_of((await fields.resolve_request(adapter, to_read, context, names=to_read)).values).by_name
    same = {name for name, it in listed.items() if (it.is_empty or name in new) and old.get(name) == new.get(name)}
    return {name: it for name, it in changes.items() if name not in same or name in pending}


async def replace(work: UnitOfWork, old: Step, changes: Changes) -> str:
    """Add a step like a booking that its provider cannot change, but for the changes, and return its id."""
    adapter = work.deps.provider_at(old.venue).adapter
    step_id = await work.edit_step(_add_successor, old)
    # Whatever the user has had forgotten since is asked for again, as is what they told us of booking it themselves.
    names, profile = work.deps.fields(old.domain, old.purchase.offer), work.state.chat.profile
    known = offers.as_settled(adapter, old, changes)
    kept = {name: it for name, it in known.items() if name in names and not profile.has_forgotten(it.value)}
    given = {name: it.but(shift=None) for name, it in kept.items()}
    choice = old.request.choice if adapter.domain.propose_best else None
    new = work.step(step_id).with_request(given=given, choice=choice, ignore_rules=old.request.ignore_rules)
    new = new.with_request(budget=old.request.budget)
    await revisions.revise(work, new.with_request(replaces=old.id, provider=adapter.name), changes, Goal.PROPOSE)
    return step_id


def _add_successor(work: UnitOfWork, tx: Transaction, old: Step) -> str:
    for earlier in [it for it in tx.state.open_steps() if it.request.replaces == old.id and it.unbooked]:
        transitions.drop(tx, earlier, "another change was asked for")
    return transitions.add(work, tx, old.domain, "", plan_of(old.id))
