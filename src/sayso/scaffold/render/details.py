"""What the user asked for that will not reach the provider, or is not yet in a price. It is said before the yes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sayso.core.message_parts import Row, Section
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, Proposal
from sayso.core.request import Source
from sayso.core.state import UserState
from sayso.kit import Field
from sayso.scaffold.deps import Deps
from sayso.scaffold.render.providers import title_of
from sayso.scaffold.render.text import listed

LEFT_OUT = ", left out"


def with_what_is_left_out(deps: Deps, step: Step, proposal: Proposal, row: Row) -> Row:
    """Set off a card's value that the booking will go without. One that was only remembered is small print."""
    booked = step.purchase.offer.unmet if step.purchase.offer and proposal.operation != BOOK else {}
    adapter = deps.adapter_at(step.venue)
    is_untaken = adapter is not None and any(it.name == row.name for it in adapter.untaken)
    if not (reason := _cannot_take(deps, step) if is_untaken else (booked | proposal.offer.unmet).get(row.name or "")):
        return row
    is_known = proposal.operation != BOOK and row.name not in proposal.offer.unmet
    if is_known and not is_untaken:  # the reason was for the card on which it was left out
        reason = "the booking is without it"
    is_quiet = row.source is Source.SAVED or is_known
    section = Section.SMALL_PRINT if is_quiet else Section.CAUTION
    return row.but(label=f"{row.label}{LEFT_OUT}", note=reason.rstrip("."), section=section)


def of_words_left_out(state: UserState, step: Step, proposal: Proposal, rows: Iterable[Row]) -> Iterator[str]:
    """Warn of the words that basic mode did not act on, unless the card has come to show them anyway."""
    plan = state.plans.get(plan_of(step.id))
    phrases = plan.left_out.get(step.request_key, ()) if plan and proposal.operation != CANCEL else ()
    shown = [_words(f"{row.label} {row.text}") for row in rows]
    if lacking := [f'"{phrase}"' for phrase in phrases if not any(_words(phrase) <= row for row in shown)]:
        warning = f"I left out {listed(lacking)}, so check that this is what you want."
        yield state.chat.profile.without_forgotten(warning)


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.casefold().replace("-", ""))}


def before_the_card(deps: Deps, step: Step) -> Iterator[str]:
    """Yield the same for a list or a hand-off, which shows no values."""
    adapter, given = deps.adapter_at(step.venue), step.request.given
    is_on_show = (step.search.offers or step.hand_off) and not (step.proposal or step.request.questions)
    if not (adapter and step.unbooked and is_on_show):
        return
    said = [it for it in adapter.fields if it.name in given and given[it.name].source is not Source.SAVED]
    if step.hand_off:
        told = (f"{it.label}: {given[it.name].words or given[it.name].value}" for it in said if it.detail)
        yield from (f"Pass this on yourself. {it}" for it in told)
        return
    if searched := [it for it in said if it.searched and it in adapter.untaken]:
        yield f"{_cannot_take(deps, step, _names(searched))}, so these options go without."
    if priced := [it for it in said if it.priced and it not in adapter.untaken]:
        yield f"These prices are without the {_names(priced)}. The card will show any extra cost."


def only_when_booking(deps: Deps, step: Step, names: Iterable[str]) -> str:
    """Turn down a change to a booking's details."""
    fields = deps.fields(step.domain, step.purchase.offer)
    what = _names([fields[name] for name in names]) or "extras"
    return f"I can't add or change the {what} of your {step.label}, so ask the company directly."


def _cannot_take(deps: Deps, step: Step, what: str = "") -> str:
    return f"I can't pass {f'the {what}' if what else 'this'} on to {title_of(deps, step.venue)}"


def _names(fields: list[Field[Any]]) -> str:
    first = (it for it in fields if not it.is_further)
    return listed(list(dict.fromkeys(re.split(r",| \(", it.label)[0].lower() for it in first)))
