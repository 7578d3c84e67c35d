"""Reads the value of a rule or a memory from words, as a request would."""

from typing import Any

from sayso.core.profile import Memory
from sayso.core.request import Given
from sayso.core.rules import conditions_of
from sayso.kit import Field, Place, PlaceField, Value
from sayso.scaffold import fields
from sayso.scaffold.planning import search
from sayso.scaffold.unit_of_work import UnitOfWork, UserError


async def value_of(work: UnitOfWork, domain: str | None, field: Field[Any], words: str, unit: str = "") -> Value:
    """Resolve words for a field. Where a request would ask a question, this raises it as a `UserError`."""
    if isinstance(field, PlaceField) and not unit and (held := _places_held(work).get(words)):
        return held
    providers = [it for it in work.deps.providers if domain in (None, it.adapter.domain.name)]
    payments = tuple(dict.fromkeys(payment for provider in providers for payment in provider.payments(work.user)))
    reading = await fields.read(
        field, Given(words=words, unit=unit, said_at=work.now), search.context_of(work, payments=payments)
    )
    if reading.value is None or not words.strip():
        asked = (" ".join((it.text, "; ".join(choice.label for choice in it.choices))) for it in reading.questions)
        raise UserError(" ".join(asked).strip() or field.question)
    return reading.value


def _places_held(work: UnitOfWork) -> dict[str, Place]:
    """Return the places in the user's memories and rules, by address. To look one up again could move it."""
    profile = work.state.chat.profile
    cards = (step.proposal.edit for step in work.state.open_steps() if step.proposal and step.proposal.edit)
    values: list[Value | None] = []
    for item in (*profile.held(work.now).values(), *(it for edit in cards for it in edit.add)):
        values += [item.value] if isinstance(item, Memory) else [it.equals for it in conditions_of(item)]
    return {value.address: value for value in values if isinstance(value, Place)}
