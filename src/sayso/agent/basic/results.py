"""Finishes a turn once the tools have run. Only a search leads to another call, so a turn cannot loop."""

from typing import Any

from sayso.agent.basic.picks import by_time, cheapest, soonest
from sayso.agent.basic.turn import call
from sayso.agent.reasoner import Round, Thought
from sayso.core.proposal import BOOK
from sayso.scaffold.agent_api.snapshot import OfferView, Snapshot, StepView


def conclude(done: Round, snapshot: Snapshot, message: str) -> Thought:
    steps = {step.id: step for plan in snapshot.plans for step in plan.steps}
    lines, calls, word = [done.thought.text], [], by_time(message)
    for made, result in zip(done.thought.calls, done.results, strict=True):
        arguments = made.arguments if isinstance(made.arguments, dict) else {}
        if arguments.get("then") == "inspect" and "options" in result:
            found = StepView.model_validate(result)
            if best := soonest(found.options, word, snapshot.now.date()) if word else cheapest(found.options):
                calls.append(call("propose", step=found.id, operation=BOOK, option=best.number))
            else:
                lines.append(f"I can't tell which is {word}.")
                calls.append(call(made.name, step=found.id, then="list"))
        elif arguments.get("then") == "inspect" and done.thought.text:  # our text would hide a failed search
            lines.append(str(result.get("setback", "")))
        if made.name in ("rule", "remember"):  # their refusals are worded for the user, and may be questions
            lines.append(str(result.get("error", "")))
        else:
            lines.append(_describe_result(result, steps.get(str(arguments.get("step")))))
    return Thought("\n".join(filter(None, lines)), tuple(calls))


def _describe_result(result: dict[str, Any], step: StepView | None) -> str:
    if "error" in result:
        cause = str(result["error"])
        return f"I couldn't do that. {cause.replace(step.id, f'Your {step.label}') if step else cause}"
    if "offers" not in result or step is None:
        return ""
    offers = [OfferView.model_validate(offer) for offer in result["offers"]]
    known = step.booking.details if step.booking else {}
    terms = [f"{label}: {text}" for offer in offers for label, text in offer.terms.items() if known.get(label) != text]
    # Beside a refund, a price of nothing would read as if nothing were lost.
    prices = [it.price for it in offers if "Refund" not in it.terms or any(n in it.price for n in "123456789")]
    cost = [f"Cost: {' or '.join(prices) or 'unknown'}"] if prices or not offers else []
    return "\n".join((f"If you cancel your {step.label} now:", *cost, *terms, 'To go ahead, say "cancel it".'))
