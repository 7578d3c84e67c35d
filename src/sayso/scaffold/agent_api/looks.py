"""Looking leaves no plan behind: a search that was only read, or has been made again for another day, is dropped."""

from collections.abc import Container

from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Goal
from sayso.kit import Place
from sayso.scaffold.planning import transitions
from sayso.store import Transaction

MOST_FOR_A_HOST = 10
"""Another assistant picks from a search in a later call, so its newest few stay open."""


def clear(tx: Transaction, in_the_reply: Container[object], *, keep: int = 0) -> None:
    """Drop the looks that the user is not about to be shown, and the lists that one in the reply outdates."""
    drafts = [it for it in tx.state.open_steps() if it.state is State.DRAFT]
    fresh = [it for it in drafts if it.id in in_the_reply and it.search.offers]
    earlier = [it for it in drafts if it.id not in in_the_reply]
    looks = [it for it in earlier if is_unseen(it)]
    outdated = [it for it in earlier if _is_a_lone_list(tx, it) and any(_is_alike(it, new) for new in fresh)]
    tx.extend(step.with_request(goal=Goal.LOOK).as_revised() for step in outdated)
    for step in (*looks[: max(len(looks) - keep, 0)], *outdated):
        transitions.drop(tx, step, "it was only looked at")


def is_unseen(step: Step) -> bool:
    return step.request.goal is Goal.LOOK and not step.follow_up.shown


def _is_a_lone_list(tx: Transaction, step: Step) -> bool:
    is_unpicked = step.request.goal in (Goal.LIST, Goal.LOOK) and step.follow_up.shown > 0 and step.picked is None
    return is_unpicked and len(tx.state.plans[plan_of(step.id)].steps) == 1


def _is_alike(one: Step, other: Step) -> bool:
    """Say whether two searches are for the same thing in the same places, whatever their times and numbers."""
    what = [
        {name: it.value for name, it in step.request.values.items() if isinstance(it.value, Place | str)}
        for step in (one, other)
    ]
    return one.domain == other.domain and what[0] == what[1]
