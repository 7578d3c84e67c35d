"""A change to a booking: made by its provider if that can, and otherwise by a new step that replaces it."""

from sayso.core import visits
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Goal, values_of
from sayso.kit import ListField, Window
from sayso.scaffold import fields
from sayso.scaffold.planning import revisions, search, transitions
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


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
    return await _replace(work, step, changes)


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


async def _replace(work: UnitOfWork, old: Step, changes: Changes) -> str:
    """Add a step like a booking that its provider cannot change, but for the changes, and return its id."""
    adapter = work.deps.provider_at(old.venue).adapter
    step_id = await work.edit_step(_add_successor, old)
    # Whatever the user has had forgotten since is asked for again, as is what they told us of booking it themselves.
    names, profile = work.deps.fields(old.domain, old.purchase.offer), work.state.chat.profile
    known = visits.as_settled(adapter, old, changes)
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
