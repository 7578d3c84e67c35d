"""Plans, for people and for programs."""

from collections.abc import Iterable, Iterator
from typing import Any

from sayso.core.lifecycle import State
from sayso.core.plans import Plan, Step
from sayso.kit import Term


def real_plans(plans: Iterable[Plan]) -> Iterator[Plan]:
    """Leave out the plans that only looked, asked for a price or edited the profile."""
    return (plan for plan in plans if not plan.incidental)


def plan_as_json(plan: Plan) -> dict[str, Any]:
    steps = [
        {"domain": step.domain, "state": step.state.public, "reference": reference_of(step)}
        for step in plan.steps.values()
    ]
    return {"id": plan.id, "state": plan.state, "intent": plan.intent, "steps": steps}


def describe_step(step: Step) -> str:
    if step.ending is State.CANCELLED and step.booking is None:
        return f"{step.label}: dropped, never booked"
    if step.hand_off:
        return f"{step.label}: not booked, and left for you to book"
    if step.state is State.DEFERRED:
        return f"{step.label}: not booked, to be asked about when its time nears"
    if step.ending is State.FAILED:
        return f"{step.label}: failed ({step.reason.rstrip('.')})"
    reference = (
        ", on your word" if step.purchase.users_word else f", reference {reference_of(step)}" if step.booking else ""
    )
    if step.requested and step.state is State.EXECUTED:
        return f"{step.label}: requested, and not yet accepted{reference}"
    return f"{step.label}: {_IN_PLAIN_WORDS.get(step.state.public, step.state.public)}{reference}"


def reference_of(step: Step) -> str | None:
    """Return the provider's reference. A booking on the user's word has only one that they gave."""
    is_known = (not step.purchase.users_word or "reference" in step.request.values) and not step.is_a_tool_call
    return step.booking.reference if step.booking and is_known else None


def terms_of(step: Step) -> list[Term]:
    """List a booking's details, and then those of its offer's terms that they do not replace."""
    details = step.booking.details if step.booking else ()
    agreed = step.purchase.offer.terms if step.purchase.offer else ()
    reported = {term.label for term in details}
    return [*details, *(term for term in agreed if term.label not in reported)]


_IN_PLAIN_WORDS: dict[str, str] = {
    "draft": "not booked",
    "proposed": "not booked, awaiting your yes",
    "executed": "booked",
    "in_progress": "under way",
    "recovery": "outcome unknown",
}
