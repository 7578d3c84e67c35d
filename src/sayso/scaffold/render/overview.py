"""Messages that are about no one step: the greeting, help, and the list of plans."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from sayso.core.message_parts import Row
from sayso.core.messages import Kind, Message
from sayso.core.outside import linkable_for
from sayso.core.plans import Plan
from sayso.core.state import UserState
from sayso.kit import Domain, Mode
from sayso.reports.plans import real_plans
from sayso.scaffold.deps import Deps, is_assured
from sayso.scaffold.render import gaps, tracker
from sayso.scaffold.render.text import lines, plain

_PLANS_SHOWN = 10
_EXAMPLES_SHOWN = 3


def greeting(deps: Deps) -> Message:
    # Where a card comes at once there is most to see in a first minute, so those domains lead.
    assured = {it.venue.domain: it.adapter.domain for it in deps.providers if is_assured(it, deps.providers)}
    domains = sorted(assured.values(), key=lambda domain: not domain.propose_best)
    examples = (
        example
        for place, domain in enumerate(domains)
        for example in _examples(deps, domain)[: 1 if place else _EXAMPLES_SHOWN]
    )
    promise, first_steps = "Tell me what you need. I book nothing until you confirm the exact terms.", []
    invitation = "Try:"
    if deps.is_all_invented:
        invitation, first_steps = "This is the sandbox, so nothing is real. Be a sample person, then try:", ["/sample"]
    breaking = "/sandbox makes things go wrong on purpose. /help lists the rest."
    closing = breaking if deps.sandbox_url else "/help lists the commands."
    return plain(lines(promise, invitation)).but(examples=(*first_steps, *examples), footer=closing)


def _examples(deps: Deps, domain: Domain) -> list[str]:
    """Leave out an example with a link, unless it is for the sandbox, where alone that page exists."""
    is_sandboxed = any(provider.account.mode is Mode.SANDBOX for provider in deps.serving(domain.name))
    return [example for example in domain.examples if is_sandboxed or "://" not in example]


def help_message(deps: Deps, user: str, commands: Mapping[str, str], *, to_the_operator: bool) -> Message:
    is_of_use = {
        **dict.fromkeys(("/link", "/unlink"), bool(deps.linkable or linkable_for(deps.tool_servers, user))),
        "/key": any(provider.adapter.own_key for provider in deps.providers),
        "/sample": deps.is_all_invented,
        "/sandbox": deps.sandbox_url is not None,
    }
    rows = tuple(Row(label=name, text=does) for name, does in commands.items() if is_of_use.get(name, True))
    how_to_answer = "Answer a card with yes or no, or say what to change. Pick from a list by its number."
    footer = lines(how_to_answer, *gaps.every_gap(deps, to_the_operator=to_the_operator))
    if deps.geocoder and not deps.geocoder.invents:
        footer += "\nAddresses are © OpenStreetMap contributors."
    return greeting(deps).but(title="Commands", rows=rows, footer=footer, lists_commands=True)


def latest_plans(newest_first: Iterable[Plan]) -> Iterator[Plan]:
    return islice(real_plans(newest_first), _PLANS_SHOWN)


def plans_message(state: UserState, plans: Iterable[Plan]) -> Message:
    latest = tracker.of_plans(plans)
    footer = "" if any(step.booking or step.attempt for step in state.open_steps()) else tracker.NOTHING_BOOKED
    return Message(kind=Kind.TEXT, tracker=latest if latest.steps else None, footer=footer)
