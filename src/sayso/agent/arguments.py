"""What each tool takes. The docstrings and descriptions here are all that a model knows of a tool."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal

import pydantic
from pydantic import AliasChoices, BeforeValidator, StringConstraints, WithJsonSchema, create_model
from pydantic.json_schema import SkipJsonSchema

from sayso import kit
from sayso.agent import values
from sayso.agent.values import AnyMoney, AnyPerson, AnyPlace, Arguments, BriefMoney, BriefTime, Words, or_words
from sayso.kit import Domain, Field

_COST = kit.TextField(name="cost", label="cost", question="")
PARTICULARS = (kit.TextField(name="booked_for", label="booked_for", question=""), _COST)
_AnyCount: Any = Annotated[Words, WithJsonSchema({"type": "integer"})]  # other words get the user a question
_WORDS_FOR_A_TIME = frozenset({"time", "when"})  # domains use both, so a model that mixes them up is understood


def _arg(description: str | None, default: object = ...) -> Any:
    return pydantic.Field(default, description=description)


class Find(Arguments):
    """`guide` explains these."""

    then: Literal["propose", "cheapest", "list", "inspect", "quote", "watch"] | None = None
    step: str | None = None
    clear: list[str] | None = pydantic.Field(None, max_length=30)
    plan: str | None = None
    max_price: BriefMoney | None = None
    repeat: Words | None = None
    # Still taken, though `clear` and `step` now say the same in fewer tokens.
    ignore_rules: SkipJsonSchema[bool | None] = None
    from_quote: SkipJsonSchema[bool | None] = None
    # The words that basic mode could not act on. No model is told of this.
    left_out: SkipJsonSchema[list[Words] | None] = None


class Propose(Arguments):
    """Show a step's card to "book", "cancel", or "accept" its provider's change."""

    step: str
    operation: str
    option: int | None = _arg("Its number.", None)


class Answer(Arguments):
    """Give or correct a step's field that find_* lacks."""

    step: str
    field: str
    value: Words


class Query(Arguments):
    """Show the user a step's status, read afresh."""

    step: str
    operation: str | None = _arg("Instead, return to you what this would cost.", None)


class Look(Arguments):
    """Show it to them. The agenda is what is coming. Spending is returned to you instead."""

    what: Literal["agenda", "plans", "rules", "memory", "standing", "spending"] = "plans"
    first: date | None = _arg("ISO, to limit the agenda.", None)
    last: date | None = None


class Recall(Arguments):
    """Return to you all their bookings with what was paid, open plans in full, or profile."""

    what: Literal["bookings", "plans", "profile"]
    about: Words | None = _arg("An id, or an English word or two in it.", None)


class Condition(Arguments):
    field: str
    value: Words = _arg('"an airport", a place, a choice, or the least count.')


class Rule(Arguments):
    """Show a card to save a rule. Use instruction only if no other kind fits."""

    kind: Literal["cap", "prefer", "rank", "provider", "never", "notices", "quiet", "instruction"]
    value: AnyMoney = _arg(
        "cap: the amount. prefer: a value for `field`. rank: cheapest or fastest. never: a word in the name"
        " of what they refuse. notices: silent, notify or offer. quiet: hours like 23:00-08:00, or none."
        " instruction: their words."
    )
    domains: list[str] | None = _arg("As in find_*. Omit for all.", None)
    per: Literal["booking", "session", "day", "week", "month"] | None = None
    only: Words | None = _arg('For a cap that lapses: "today". With no `per`, it is on the total.', None)
    field: str | None = _arg("prefer: a field of find_*. notices: the event, in their words.", None)
    when: list[Condition] | None = pydantic.Field(None, max_length=4)
    replaces: str | None = _arg("A rule's id, saved or on a card.", None)


class Remember(Arguments):
    """Show a card to save something about them. `session` is all they have given in this one."""

    what: Literal["details", "place", "person", "link", "payment", "zone", "field", "session"]
    name: Words | None = _arg('"home", "mum", or a memorable field as domain.field.', None)
    value: Words | None = _arg("Omit it and `person` to keep what they gave.", None)
    person: AnyPerson | None = None


class Forget(Arguments):
    """Show a card to remove rules, memories or standing requests."""

    ids: list[str] = pydantic.Field(min_length=1, max_length=150)


class Remind(Arguments):
    """Remind them of a booked step."""

    step: str
    minutes_before: int | None = pydantic.Field(None, description="Omit for time to leave.", ge=0, le=525_600)


class Schedule(Arguments):
    """Change a repeat's days, or a watch's end. Dates are ISO."""

    id: str
    skip: tuple[date, ...] | None = pydantic.Field(None, max_length=100)
    resume_on: date | None = None
    until: date | None = None


class ResolvePlace(Arguments):
    """Only to answer a question about a place."""

    text: Words


class NamedPlace(Arguments):
    name: Words
    address: Words


class Note(Arguments):
    """Keep for now what they say of themselves."""

    details: AnyPerson | None = None
    location: Words | None = None
    places: list[NamedPlace] | None = pydantic.Field(None, max_length=10)


class Plan(Arguments):
    """Drop an unbooked step, a booking's card, or a plan to cancel it all. Or shift a whole plan, or set its notes."""

    drop: str | None = None
    plan: str | None = None
    shift: Words | None = _arg('"+1d", "-2h".', None)
    notes: Annotated[str, StringConstraints(max_length=1000)] | None = None


ShortWords = Annotated[Words, StringConstraints(max_length=120)]


class Elsewhere(Arguments):
    """Track something they booked without Sayso. `step` corrects one. Drop it to remove it."""

    what: ShortWords | None = _arg('"train to Boston".', None)
    starts: BriefTime | None = _arg("Local ISO.", None)
    ends: BriefTime | None = None
    zone: ShortWords | None = _arg("IANA, if not theirs.", None)
    end_zone: ShortWords | None = None
    origin: ShortWords | None = None
    destination: ShortWords | None = None
    reference: ShortWords | None = None
    cost: BriefMoney | None = None
    plan: str | None = None
    step: str | None = None


class Question(Arguments):
    text: Words = pydantic.Field(min_length=1)
    choices: list[Annotated[Words, StringConstraints(min_length=1)]] | None = pydantic.Field(None, max_length=8)
    # Basic mode's notes to itself, which no model is told of.
    topic: SkipJsonSchema[Words] = ""
    phrase: SkipJsonSchema[Words] = ""


class Ask(Arguments):
    """Ask what the user meant. Not for missing fields."""

    questions: list[Question] = pydantic.Field(min_length=1, max_length=4)
    step: str | None = _arg("One they want changed. Its card is withdrawn.", None)


def for_domain(domain: Domain, fields: Sequence[Field[Any]], providers: Sequence[str]) -> type[Find]:
    parameters: dict[str, Any] = {}
    spare = _WORDS_FOR_A_TIME - {field.name for field in fields}
    for field in fields:
        description = (f"{field.description} Memorable." if field.remember else field.description).strip()
        names = AliasChoices(field.name, *(spare if field.name in _WORDS_FOR_A_TIME else ()))
        parameter = pydantic.Field(None, description=description or None, validation_alias=names)
        parameters[field.name] = (_annotation(field) | None, parameter)
        if isinstance(field, kit.TimeField) and field.arrival_buffer is not None:
            parameters[f"{field.name}_means"] = (Literal["departure", "arrival"] | None, None)
    if len(providers) > 1:
        parameters["provider"] = (Literal[(*providers,)] | None, None)
    return create_model(f"find_{domain.name}", __base__=Find, __doc__=domain.description, **parameters)


def _annotation(field: Field[Any]) -> Any:
    match field:
        case kit.ChoiceField(open=False):
            return Literal[(*field.choices, "")]
        case kit.PersonField() if field.most > 1:
            return _list_of(field.nth(2), field.most)
        case kit.PersonField():
            return AnyPerson
        case kit.PlaceField(role="area"):
            return Annotated[AnyPlace, WithJsonSchema({"type": "string"})]
        case kit.PlaceField():
            return or_words(values.Airport) if field.airport else AnyPlace
        case kit.TimeField() | kit.WindowField():
            return or_words(values.Time)
        case kit.CountField():
            return int
        case kit.RecordField():
            parts: dict[str, Any] = {part.name: (_annotation(part) | None, None) for part in field.parts}
            return create_model(field.name, __base__=Arguments, **parts)
        case kit.ListField():
            return _list_of(field.item, field.most)
    return BriefMoney if field is _COST else Annotated[Words, BeforeValidator(_as_text)]


def _list_of(item: Field[Any], most: int) -> Any:
    entry, read = (_AnyCount, _as_counts) if isinstance(item, kit.CountField) else (_annotation(item), _as_list)
    return Annotated[list[entry], pydantic.Field(max_length=most), BeforeValidator(read)]  # type: ignore[valid-type]


def _as_counts(value: object) -> object:
    if isinstance(value, str):
        return [it for it in re.split(r"[,;&\[\]]| and ", value) if it.strip()]
    return [value] if isinstance(value, int) else value


def _as_text(value: object) -> object:
    if isinstance(value, list) and all(isinstance(it, str | int) for it in value):
        return ", ".join(map(str, value))
    return value


def _as_list(value: object) -> object:
    value = values.unquoted(value)
    return [value] if isinstance(value, str | dict) else value
