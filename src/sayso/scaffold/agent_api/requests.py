"""The things that one `find_` tool call may mean: a new request, a price, or a revision."""

from zoneinfo import ZoneInfo

from sayso.core import entries as facts
from sayso.core.conversation import IDLE_LIMIT
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.request import Goal, Source
from sayso.scaffold import fields
from sayso.scaffold.planning import ordering, transitions
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.unit_of_work import ActionError, UnitOfWork, UserError
from sayso.store import Transaction

MOST_OPEN_PLANS = 50


def asked_before(work: UnitOfWork, domain: str, changes: Changes, goal: Goal) -> Step | None:
    """Find an unbooked step made lately from these very words, so that asking twice does not leave two cards."""
    said = _as_asked(changes)
    now, zone = work.now, ZoneInfo(work.state.chat.local_zone)
    for step in work.state.open_steps():
        before = _as_asked({name: it for name, it in step.request.given.items() if it.source is not Source.DEFAULT})
        is_today = now.astimezone(zone).date() == step.moved_at.astimezone(zone).date()  # or the words mean another day
        is_fresh = step.unbooked and is_today and now - step.moved_at < IDLE_LIMIT
        if is_fresh and (step.domain, step.request.goal, before) == (domain, goal, said):
            return step
    return None


def _as_asked(given: Changes) -> dict[str, object]:
    return {name: (it.words.casefold(), it.unit, it.parts) for name, it in given.items() if it.words or it.parts}


async def create(work: UnitOfWork, domain: str, intent: str, plan_id: str | None, asked: Changes | None = None) -> Step:
    """Add a step to an open plan, or to a new one.

    A booking starts empty. A tool call starts with what was asked, since after a crash no question could fill it in.
    """

    def add(_: UnitOfWork, tx: Transaction) -> str:
        step_id = transitions.add(work, tx, domain, intent, plan_id)
        if asked and (step := tx.state.step(step_id)) and step.is_a_tool_call:
            tx.append(ordering.unresolved(work, step, asked, Goal.PROPOSE).as_revised())
        return step_id

    if plan_id:
        check_plan(work, plan_id)
    if sum(1 for _ in work.state.open_steps()) >= MOST_OPEN_PLANS:
        raise UserError(f"You have {MOST_OPEN_PLANS} open plans, which is the limit: drop one, or use /new.")
    return work.step(await work.edit(add))


async def take_quote(work: UnitOfWork, domain: str) -> Changes:
    """Return the request that was last only priced, for a booking to start from. It can be taken once."""
    session = work.state.chat.session
    if session.inquiry is None or session.inquiry.domain != domain:
        raise ActionError(f"There is no {domain} quote to start from.")
    await work.log(facts.SessionChanged(session=session.but(inquiry=None)))
    return session.inquiry.given


def must_queue(work: UnitOfWork, step: Step, changes: Changes, *, is_new: bool) -> bool:
    return work.state.must_wait(step.with_request(given=fields.merge(step.request.given, changes)), for_its_turn=is_new)


def check_plan(work: UnitOfWork, plan_id: str) -> None:
    if not any(plan_of(step.id) == plan_id for step in work.state.open_steps()):
        raise ActionError(f"There is no open plan {plan_id[:40]!r}.")
