"""Handles a message that turns one thing down and asks for another: "not that, I need this"."""

import re
from dataclasses import replace

from sayso.agent.basic import multi_request, requests
from sayso.agent.basic.english import any_of, clauses, has, meaningful
from sayso.agent.basic.routing import Router
from sayso.agent.basic.turn import Turn, call
from sayso.agent.reasoner import Thought
from sayso.core.proposal import CANCEL
from sayso.scaffold.agent_api.snapshot import StepView

_TURNING_DOWN = (
    r"^(?:no )?(?:(?:i|we) )?(?:(?P<drop>forget(?: about)?|scrap|drop|cancel|skip|ditch|never mind)"
    r"|(?:don't|do not|no longer) (?:really )?(?:need|want)|not|no need for|instead of|rather than)"
    r" (?:it|that|(?:(?:an?|the|my|our|that) )?booking(?: booking)?)(?: any ?more| after all)?$"
)


async def respond(turn: Turn, router: Router) -> Thought | None:
    """Make the swap. A booking gets a card to cancel it only on a plain order. Anything less is left to `intents`."""
    text = re.sub(rf"(?i)({turn.nouns}) (?:but |(?=(?:i|we) (?:need|want)\b))| (?=instead of an? )", r"\1, ", turn.text)
    said = [(joint, replace(turn, text=clause.strip())) for joint, clause in clauses(text)]
    refusal = next((it for _, it in said if it.says(_TURNING_DOWN)), None)
    if refusal is None:
        return None
    rest = [(joint, it.text) for joint, it in said if it is not refusal and meaningful(it.text)]
    wanted = next(filter(None, (multi_request.asked_for(turn, clause, router) for _, clause in rest)), None)
    named = turn.named(turn.steps, _noun(refusal) or "it")
    unwanted = turn.latest(named)
    is_an_order = refusal.says("cancel")
    if wanted is None or (unwanted in turn.booked and (len(named) > 1 or not is_an_order)):
        return None
    request = "".join(f"{joint} {clause}" for joint, clause in rest).removeprefix(rest[0][0]).strip()
    if has(any_of(wanted.vocabulary.providers), refusal.text):  # the same thing, from somebody else
        return await requests.respond(replace(turn, text=f"{request} instead; not {_noun(refusal)}"), router)
    thought = await requests.respond(replace(_without(turn, unwanted), text=request), router)
    if unwanted is None:
        note = "I see nothing like that to cancel." if is_an_order else ""
        return replace(thought, text=f"{note}\n{thought.text}".strip())
    is_booked = unwanted in turn.booked
    undo = call("propose", step=unwanted.id, operation=CANCEL) if is_booked else call("plan", drop=unwanted.id)
    return replace(thought, calls=(undo, *thought.calls))


def _noun(clause: Turn) -> str:
    return " ".join(re.findall(f"(?i){clause.nouns}", clause.text))


def _without(turn: Turn, step: StepView | None) -> Turn:
    plans = (plan.but(steps=tuple(it for it in plan.steps if it is not step)) for plan in turn.snapshot.plans)
    return replace(turn, snapshot=turn.snapshot.but(plans=tuple(plans)))
