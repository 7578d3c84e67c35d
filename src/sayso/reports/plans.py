"""Plans, for people and for programs."""

from collections.abc import Iterable, Iterator
from typing import Any

from sayso.core.lifecycle import State
from sayso.core.plans import Plan, Step


def real_plans(plans: Iterable[Plan]) -> Iterator[Plan]:
    """Without those that only asked for a price, or edited the profile."""
    return (plan for plan in plans if not plan.incidental)


def plan_as_json(plan: Plan) -> dict[str, Any]:
    steps = [
        {"domain": step.domain, "state": step.state.public, "reference": step.booking and step.booking.reference}
        for step in plan.steps.values()
    ]
    return {"id": plan.id, "state": plan.state, "intent": plan.intent, "steps": steps}


def describe_plan(plan: Plan) -> str:
    return "; ".join(describe_step(step) for step in plan.steps.values())


def describe_step(step: Step) -> str:
    if step.ending is State.CANCELLED and step.booking is None:
        return f"{step.label}: dropped, never booked"
    reference = f", reference {step.booking.reference}" if step.booking else ""
    return f"{step.label}: {_IN_PLAIN_WORDS.get(step.state.public, step.state.public)}{reference}"


_IN_PLAIN_WORDS: dict[str, str] = {
    "draft": "not booked",
    "proposed": "not booked, awaiting your yes",
    "executed": "booked",
    "in_progress": "under way",
    "recovery": "outcome unknown",
}
