"""What a host cannot see for itself, being outside the conversation: where the user answers, and how things ended."""

from collections.abc import Iterator
from itertools import islice

from pydantic import JsonValue

from sayso.agent.tools import Result
from sayso.core import entries as facts
from sayso.core.messages import plan_of
from sayso.core.request import Goal
from sayso.scaffold.deps import Deps
from sayso.store import Store

_ENDINGS_SHOWN = 10
_MESSAGES_READ = 50
_ENDINGS_READ = 100  # each look and each request for a price leaves one, which is not shown


def awaiting(store: Store, deps: Deps, user: str, site: str | None) -> Result:
    where = _where(store, deps, user)
    step_id = _last_put_to(store, user) if site else None
    link: Result = {"url": f"{site}/cards/{step_id}"} if step_id else {}
    tell = "Give the user `url` to open themselves, or tell them to answer" if link else "Tell the user to answer"
    advice = f"{tell} Sayso {where}. You cannot answer for them. Read `status` to learn what they did."
    return {"awaiting_user": {"where": where, **link, "next": advice}}


def beyond_open_plans(store: Store, deps: Deps, user: str, site: str | None) -> Result:
    state, now = store.state(user), deps.clock()
    ended: list[JsonValue] = list(islice(_ended(store, user), _ENDINGS_SHOWN))
    has_a_card = any(step.proposal and step.proposal.expires_at > now for step in state.open_steps())
    return ({"ended": ended} if ended else {}) | (awaiting(store, deps, user, site) if has_a_card else {})


def _last_put_to(store: Store, user: str) -> str | None:
    """Return the step of the last message that still waits for the user, or else any step that has a card."""
    steps = {step.id: step for step in store.state(user).open_steps()}
    for entry in store.latest(user, _MESSAGES_READ, kinds=(facts.Sent.kind,)):
        if isinstance(entry.fact, facts.Sent) and entry.fact.message.needs_the_user:
            step = steps.get(entry.fact.message.step or "")
            if step and (step.proposal or not entry.fact.message.confirm):
                return step.id
    return next((step.id for step in steps.values() if step.proposal), None)


def _where(store: Store, deps: Deps, user: str) -> str:
    """One place only, since moving the conversation to another closes its cards."""
    channel = store.state(user).chat.channel
    if channel in ("web", None) and deps.public_url:
        return f"at {deps.public_url}/, signed in"
    if channel in ("terminal", None):
        return f"in a terminal, with `sayso chat --user {user}`"
    return f"in their {channel} conversation"


def _ended(store: Store, user: str) -> Iterator[Result]:
    """The last to end comes first, however old its plan."""
    told = store.state(user).chat.profile.without_forgotten
    for entry in store.latest(user, _ENDINGS_READ, kinds=(facts.Ended.kind, facts.Edited.kind)):
        step_id = entry.fact.step_id() or ""
        plan = store.plan(user, plan_of(step_id))
        step = plan.steps.get(step_id) if plan else None
        if step is None or step.request.goal in (Goal.QUOTE, Goal.LOOK):
            continue
        yield {
            "id": step.id,
            "domain": step.domain,
            "label": told(step.label),
            "state": step.state.value,
            "reason": told(step.reason),
            "reference": step.booking.reference if step.booking and not step.purchase.users_word else None,
            "at": entry.at.isoformat(timespec="seconds"),
        }
