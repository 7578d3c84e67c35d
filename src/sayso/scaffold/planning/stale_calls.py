"""A write to an outside tool that waited behind a booking. Its arguments guessed at the outcome, so it is dropped.

If the booking went through, `turns/tool_results.py` then has the model write it afresh. After a no, the model gets no
turn, since it might ask again for what was just turned down.
"""

from collections.abc import Iterable
from itertools import takewhile

from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Origin
from sayso.scaffold.planning import transitions
from sayso.scaffold.render import outside
from sayso.scaffold.render.text import plain
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def is_a_hosts(step: Step) -> bool:
    return any(given.origin is Origin.HOST for given in step.request.given.values())


def leading(steps: Iterable[Step]) -> list[Step]:
    """Return the unsent writes at the head of a queue."""
    return list(takewhile(lambda it: it.is_a_tool_call and it.unbooked, steps))


def in_its_plan(work: UnitOfWork, step: Step) -> list[Step]:
    """Return a queued write and those right after it, if it is next after a booking in its plan."""
    steps = list(work.state.plans[plan_of(step.id)].steps.values())
    place = [it.id for it in steps].index(step.id)
    return leading(steps[place:]) if place and not steps[place - 1].is_a_tool_call else []


async def drop(work: UnitOfWork, calls: list[Step]) -> None:
    """Drop these writes and say why. Those that the model is to write afresh are left on `work`."""
    is_rewritten = work.message is not None and work.has_booked and not any(map(is_a_hosts, calls))

    def drop_and_say(_: UnitOfWork, tx: Transaction) -> None:
        for call in calls:
            transitions.drop(tx, call, "it was drafted before the booking ahead of it was settled")
        work.send(tx, plain(outside.out_of_date(calls, is_rewritten=is_rewritten)))

    await work.edit(drop_and_say)
    if is_rewritten:
        work.calls_to_rewrite += calls
