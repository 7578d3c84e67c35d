"""What is left to say once the tools have run. No tool is called again, so a turn cannot loop."""

from typing import Any

from sayso.agent.reasoner import Round, Thought
from sayso.scaffold.situation import OfferView, Situation


def conclude(done: Round, situation: Situation) -> Thought:
    lines = [done.thought.text, *(_told(result, situation) for result in done.results)]
    return Thought("\n".join(filter(None, lines)))


def _told(result: dict[str, Any], situation: Situation) -> str:
    if "error" in result:
        cause = str(result["error"])
        for step in (step for plan in situation.plans for step in plan.steps):
            cause = cause.replace(step.id, f"Your {step.label}")
        return f"I couldn't do that. {cause}"
    if "offers" not in result:
        return ""
    offers = [OfferView.model_validate(offer) for offer in result["offers"]]
    terms = (f"{label}: {text}" for offer in offers for label, text in offer.terms.items())
    prices = " or ".join(offer.price for offer in offers) or "unknown"
    return "\n".join((f"The cost of cancelling now is {prices}.", *terms, 'To go ahead, say "cancel it".'))
