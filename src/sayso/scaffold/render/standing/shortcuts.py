"""The buttons by which a search leads to a watch, and a receipt to a repeat or a reminder."""

from collections.abc import Iterator

from sayso.core import offers
from sayso.core.messages import Action, Message, RepeatBy, Shortcut
from sayso.core.plans import Step
from sayso.core.request import Goal, times_in
from sayso.core.standing_requests import schedule
from sayso.core.state import UserState
from sayso.kit import Failure
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.text import choice

_RULES = {
    "Every day": "FREQ=DAILY",
    "Every weekday": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "Every week": "FREQ=WEEKLY",
    "Every two weeks": "FREQ=WEEKLY;INTERVAL=2",
    "Every four weeks": "FREQ=WEEKLY;INTERVAL=4",
    "Every six months": "FREQ=WEEKLY;INTERVAL=26",
}


def on_a_step(deps: Deps, state: UserState, step: Step) -> Iterator[Action]:
    if not step.unbooked or step.request.goal not in (Goal.PROPOSE, Goal.LIST) or step.request.questions:
        return
    is_standing = any(step.id in progress.open for progress in state.chat.progress.values())
    if is_standing and step.proposal and len(step.search.offers) > 1:
        yield Action(label="Show the others", command=Shortcut(to="list", step=step.id))
    can_be_watched = step.domain in deps.domains and any(not it.adapter.hand_off for it in deps.serving(step.domain))
    if can_be_watched and _is_lacking(step) and (step.repeat or not is_standing):
        yield Action(label="Tell me if that changes", command=Shortcut(to="watch", step=step.id))


def on_a_receipt(deps: Deps, step: Step) -> Iterator[Action]:
    if step.ending or step.domain not in deps.domains:
        return
    if times_in(step.request.values) and not step.repeat:
        yield Action(label="Repeat this", command=Shortcut(to="repeat", step=step.id))
    now = deps.clock()
    if any(at > now for at, _ in schedule.reminders_for(step, deps.leave_before(step.domain), now)):
        yield Action(label="Remind me", command=Shortcut(to="remind", step=step.id))


def how_often(step: Step) -> Message:
    actions = (Action(label=label, command=RepeatBy(step=step.id, rule=rule)) for label, rule in _RULES.items())
    return choice("repeat", f"How often should I repeat your {step.label}?", actions)


def _is_lacking(step: Step) -> bool:
    """Say whether a search found nothing, nothing at the time asked for, or nothing within the budget."""
    if step.search.setback:
        return step.search.failure is Failure.UNAVAILABLE
    if any(news.kind == "diverted" for news in step.follow_up.news) and step.hand_off:
        return True
    is_too_dear = bool(step.search.offers) and all(offers.is_over_budget(step, it) for it in step.search.offers)
    return is_too_dear or offers.moment_is_taken(step)
