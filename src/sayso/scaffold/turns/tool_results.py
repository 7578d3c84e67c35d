"""After a write to an outside tool, the model gets its result and goes on with the request, with nothing retyped."""

from collections.abc import Awaitable, Callable

from sayso.core.lifecycle import State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.scaffold.agent_api import outside
from sayso.scaffold.agent_api.actions import AgentActions
from sayso.scaffold.planning import ordering, stale_calls
from sayso.scaffold.unit_of_work import UnitOfWork


def open_calls(work: UnitOfWork) -> set[str]:
    return {step.id for step in work.state.open_steps() if step.is_a_tool_call}


async def pass_on(work: UnitOfWork, resume: Callable[[AgentActions], Awaitable[None]], message: int) -> None:
    """Give the model the results that it has yet to see. Then, if nothing was asked, bring up what waited."""
    if (intent := await _request_to_resume(work)) is not None:
        await resume(AgentActions(work, intent))
    await _bring_up_what_waited(work, message)


async def rewrite(work: UnitOfWork, resume: Callable[[AgentActions], Awaitable[None]], message: int) -> None:
    """Have the model write afresh the calls that waited behind a booking, now that it can see the outcome."""
    calls, work.calls_to_rewrite, work.has_booked = work.calls_to_rewrite, [], False
    if plan := await work.store.plan(plan_of(calls[-1].id)):
        await resume(AgentActions(work, plan.intent, unsent=outside.as_drafted(work, calls)))
    await _bring_up_what_waited(work, message)


async def _bring_up_what_waited(work: UnitOfWork, message: int) -> None:
    focus = work.state.chat.focus
    latest = await work.store.sent(focus.seq) if focus and focus.seq > message else None
    if not (latest and latest.asks):
        await ordering.carry_on(work, after_a_call=True)


async def _request_to_resume(work: UnitOfWork) -> str | None:
    """Return the words behind our own model's last unseen result, unless another of their writes awaits its yes."""
    returned = await outside.returned_calls(work)
    unseen = [it for it in returned if not (work.state.chat.calls[it.id] or stale_calls.is_a_hosts(it))]
    plan = await work.store.plan(plan_of(unseen[-1].id)) if unseen else None
    if plan is None:
        return None
    siblings = (it for it in work.state.open_steps() if work.state.plans[plan_of(it.id)].intent == plan.intent)
    return None if any(_awaits_its_yes(work, it) for it in siblings) else plan.intent


def _awaits_its_yes(work: UnitOfWork, step: Step) -> bool:
    return step.is_a_tool_call and bool(step.live_card(work.now) or step.state is State.QUEUED)
