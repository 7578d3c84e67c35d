"""Messages that are about no one step: the greeting, and the list of plans."""

from collections.abc import Iterable
from itertools import islice

from sayso.core.messages import Kind, Message, Row
from sayso.core.plans import Plan
from sayso.core.state import UserState
from sayso.reports.plans import describe_plan, real_plans
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import steps

_PLANS_SHOWN = 10
_EXAMPLES_SHOWN = 3


def greeting(deps: Deps) -> Message:
    # Where a card comes at once there is most to see in a first minute, so those domains lead.
    domains = sorted(deps.domains.values(), key=lambda domain: not domain.propose_best)
    examples = (e for place, domain in enumerate(domains) for e in domain.examples[: 1 if place else _EXAMPLES_SHOWN])
    opening = ["Tell me what you need. I book nothing until you confirm the exact terms."]
    if deps.is_all_invented:
        opening.append("This is the sandbox, so nothing is real. Type /sample to be a sample person, then try:")
    else:
        opening.append("Try:")
    closing = (
        "/sandbox makes things go wrong on purpose. /help lists the rest."
        if deps.sandbox_url
        else "/help lists the commands."
    )
    return Message(kind=Kind.TEXT, body=steps.lines(*opening, *(f"  {example}" for example in examples), closing))


def plans_message(state: UserState, newest_first: Iterable[Plan]) -> Message:
    plans = list(islice(real_plans(newest_first), _PLANS_SHOWN))
    rows = tuple(Row(label=plan.id, text=describe_plan(plan)) for plan in plans)
    return Message(
        kind=Kind.TEXT, title="Your latest plans" if rows else "", rows=rows, footer=steps.status_line(state)
    )
