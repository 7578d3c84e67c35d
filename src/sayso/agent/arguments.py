"""What each tool takes. The docstrings and descriptions here are all that a model knows of a tool."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from sayso import kit
from sayso.agent.reasoner import Tool
from sayso.kit import Domain, Field

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]

_HOW_TO_SAY = {
    "place": 'An address, landmark, airport or their own name for a place. If they give both: "home: 12 Elm Street".',
    "time": 'In their words, with the day if they gave or implied one: "7am tomorrow", "in 20 minutes".',
    "window": 'In their words: "Thursday morning".',
    "person": 'Details as given: "Ana Silva, +1 212 555 0123".',
    "payment": "One of user.payment_methods.",
}
_MEANS = 'departure for "at 7" or "leave at 7"; arrival for "by 7". Leave it out if unclear ("for 7"): Sayso asks.'


PARTICULARS = tuple(
    kit.TextField(name=name, label=name, question="", description="Only to answer the question of that name.")
    for name in ("booked_for", "cost")
)


def _arg(description: str, default: object = ...) -> Any:
    return pydantic.Field(default, description=description)


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Find(Arguments):
    then: Literal["propose", "cheapest", "list", "inspect", "quote"] | None = _arg(
        "propose: get it booked. cheapest: straight to the cheapest one's card. list: show the options. inspect: return"
        " them to you in full, to choose with `propose`. quote: only tell the price. With `step`, it may be left out.",
        None,
    )
    step: str | None = _arg('A step to answer or change. Its other fields are kept; "" clears one.', None)
    plan: str | None = _arg('An open plan that this is a part of, or "same" for that of your previous call.', None)
    ignore_rules: bool | None = _arg("Set aside their preferences and saved defaults this once, if they say to.", None)
    from_quote: bool | None = _arg("Start from the fields of last_quote.", None)


class Propose(Arguments):
    """Show the card for an operation on a step, or show its card again. Nothing happens until the user confirms it."""

    step: str
    operation: str = _arg('One of the step\'s operations, such as "book" or "cancel".')
    option: int | None = _arg("The number of one of the step's options.", None)


class Query(Arguments):
    """Ask the provider about a step, changing nothing. Shows the user its status now, and ends your turn."""

    step: str
    operation: str | None = _arg('Instead, return to you what this operation would cost, such as "cancel".', None)


class Look(Arguments):
    """Show the user their latest plans and bookings, their rules, or what is known of them. Ends your turn."""

    what: Literal["plans", "rules", "memory"] = "plans"


class Condition(Arguments):
    field: str
    value: Words = _arg('"an airport", a place, a choice, or the least count.')


class Rule(Arguments):
    """Show a card to save a standing rule that the user asks for. Use instruction only if no other kind fits."""

    kind: Literal["cap", "prefer", "rank", "provider", "never", "notices", "instruction"]
    value: Words = _arg(
        'cap: the amount as they typed it. prefer: a value for `field`. rank: "cheapest" or "fastest". provider: its'
        ' name. never: a word in the name of what they refuse, or "" for all of it. notices: "silent", "notify"'
        ' or "offer" (a next step too). instruction: their own words.'
    )
    domains: list[str] | None = _arg("As in the find_* tools' names. Leave it out for all. prefer takes one.", None)
    per: Literal["booking", "session", "day", "week", "month"] | None = None
    only: Words | None = _arg('For a cap that lapses: "today", "this week", "until Friday".', None)
    field: str | None = _arg(
        "For prefer: a choice, count or payment field of the find_* tool. For notices: the event, in their words.", None
    )
    when: list[Condition] | None = pydantic.Field(None, max_length=4)
    replaces: str | None = _arg("The id of a rule that this changes.", None)


class Remember(Arguments):
    """Show a card to save, or change, something about the user for later sessions, only when they ask."""

    what: Literal["details", "place", "person", "payment", "zone", "field", "session"] = _arg(
        "details: their own. person: someone they book for. session: all the places and details that they have given."
    )
    name: Words | None = _arg(
        'For a place or person: "home", "mum". For a field: one marked memorable, as domain.field.', None
    )
    value: Words | None = _arg("In their words. Leave it out to keep what they have already given.", None)


class Forget(Arguments):
    """Show a card to remove rules or memories. If it is unclear which they mean, ask."""

    ids: list[str] = pydantic.Field(min_length=1, max_length=150)


class ResolvePlace(Arguments):
    """Return the places that some words may mean. Only for questions about a place: find_* resolves its own."""

    text: Words


class NamedPlace(Arguments):
    name: Words
    address: Words


class Note(Arguments):
    """Keep what the user says of themselves for this session, when it is not part of a request. Sayso tells them."""

    details: Words | None = _arg("Their own name, phone or email.", None)
    location: Words | None = _arg("Where they are now.", None)
    places: list[NamedPlace] | None = pydantic.Field(None, max_length=10)


class Plan(Arguments):
    """Drop a step that the user no longer wants, which tells them and ends your turn. Or replace a plan's notes."""

    drop: str | None = _arg(
        "An unbooked step. On a booked step, this only withdraws its open card. "
        "Or a whole plan, whose bookings then get cards to cancel them.",
        None,
    )
    plan: str | None = None
    notes: Annotated[str, StringConstraints(max_length=1000)] | None = _arg("What a later turn must know.", None)


class Question(Arguments):
    text: Words = pydantic.Field(min_length=1)
    choices: list[Annotated[Words, StringConstraints(min_length=1)]] | None = pydantic.Field(None, max_length=8)


class Ask(Arguments):
    """Ask what the user meant, when that decides which call to make. Not for missing fields: find_* asks for those."""

    questions: list[Question] = pydantic.Field(min_length=1, max_length=4)
    step: str | None = _arg("A step that the user wants changed. Its card is withdrawn.", None)


def for_domain(domain: Domain, fields: Sequence[Field[Any]], providers: Sequence[str]) -> type[Find]:
    parameters: dict[str, Any] = {}
    for field in fields:
        description = (
            f"{field.description} {'' if getattr(field, 'airport', False) else _HOW_TO_SAY.get(field.type, '')}".strip()
        )
        description += " Memorable." * field.remember
        parameters[field.name] = (_annotation(field) | None, _arg(description, None))
        if isinstance(field, kit.TimeField) and field.arrival_buffer is not None:
            parameters[f"{field.name}_means"] = (Literal["departure", "arrival"] | None, _arg(_MEANS, None))
    if len(providers) > 1:
        parameters["provider"] = (Literal[(*providers,)] | None, _arg("Only if they name one.", None))
    then = "a card for the best option" if domain.propose_best else "a list to pick from"
    doc = f"{domain.description} Asks the user for what is missing, searches, and shows {then}. Books nothing."
    return create_model(f"find_{domain.name}", __base__=Find, __doc__=doc, **parameters)


def _annotation(field: Field[Any]) -> Any:
    if isinstance(field, kit.ChoiceField) and not field.open:
        return Literal[(*field.choices, "")]
    if isinstance(field, kit.PersonField) and field.most > 1:
        return Annotated[list[Words], pydantic.Field(max_length=field.most), BeforeValidator(_as_list)]
    return int if isinstance(field, kit.CountField) else Words


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


@cache
def as_tool(name: str, arguments: type[Arguments]) -> Tool:
    schema = arguments.model_json_schema(schema_generator=_Lean)
    return Tool(name, schema.pop("description"), schema)


class _Lean(GenerateJsonSchema):
    """Schemas without titles, nulls and limits, which cost tokens on every call and tell a model nothing."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}
