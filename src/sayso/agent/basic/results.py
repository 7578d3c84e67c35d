"""Finishes a turn once the tools have run. It makes no further call, so a turn cannot loop."""

from typing import Any

from sayso.agent.reasoner import Round, Thought
from sayso.scaffold.agent_api.snapshot import OfferView, Snapshot, StepView

_COULD_NOT = 'I couldn\'t do that. Try it in other words, one thing at a time, or say "show my plans".'


def conclude(done: Round, snapshot: Snapshot) -> Thought:
    steps = {step.id: step for plan in snapshot.plans for step in plan.steps}
    lines = [done.thought.text]
    for made, result in zip(done.thought.calls, done.results, strict=True):
        step = steps.get(str(made.arguments.get("step"))) if isinstance(made.arguments, dict) else None
        if "error" in result:  # most are written for a model
            lines.append(str(result["error"]) if result.get("worded_for_the_user") else _COULD_NOT)
        elif "offers" in result and step:
            lines.append(_cost_of_cancelling(result, step))
        elif made.arguments == {"what": "spending"}:
            lines.append(_spent(result))
    return Thought("\n".join(dict.fromkeys(filter(None, lines))))


def _cost_of_cancelling(result: dict[str, Any], step: StepView) -> str:
    offers = [OfferView.model_validate(offer) for offer in result["offers"]]
    known = step.booking.details if step.booking else {}
    terms = [f"{label}: {text}" for offer in offers for label, text in offer.terms.items() if known.get(label) != text]
    return "\n".join((f"If you cancel your {step.label} now:", *terms, 'To go ahead, say "cancel it".'))


def _spent(result: dict[str, Any]) -> str:
    """Of the stretches of time that have the same totals, name only the last."""
    stretches = {"; ".join(totals) or "nothing": stretch for stretch, totals in result.items()}
    return "\n".join(f"Spent {stretch}, with any fees for cancelling: {it}." for it, stretch in stretches.items())
