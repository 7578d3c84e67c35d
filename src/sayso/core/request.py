"""The stages of a request, from words to values: what was given, what it resolved to, and what must still be asked."""

from collections.abc import Mapping
from datetime import timedelta
from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime

from sayso.kit import Frozen, Person, Place, Value, Values, When, Window


class Source(StrEnum):
    """Where a field's value came from."""

    SAID = "said"
    SAVED = "saved"
    RULE = "rule"
    DEFAULT = "default"
    ASSUMED = "assumed"


class Origin(StrEnum):
    """Who chose the words of a `Given`."""

    USER = "user"
    REWORDED = "reworded"
    """A model did, from words of the user's, which are in `heard`."""
    MODEL = "model"
    HOST = "host"
    """Another assistant did, whose conversation with the user we cannot see."""


class Goal(StrEnum):
    """What is to be done with a request once it is resolved."""

    PROPOSE = "propose"
    LIST = "list"
    LOOK = "look"
    """The offers are for a model to read. Unless one is then proposed, the request is no plan of the user's."""
    QUOTE = "quote"
    EDIT = "edit"
    """The request changes the user's rules, memory or standing requests, and no provider is asked."""


Meaning = Literal["departure", "arrival"]


class Tie(Frozen):
    """A link by which a field takes its value from another step's booking."""

    step: str
    point: str
    offset: timedelta = timedelta()
    clock: str = ""
    """A time of day, on the point's date."""
    was: str | None = None
    """The value that the link gave when it was last applied."""
    is_ahead: bool = False
    """The field has been shifted with a change that the other step has yet to get. The link waits for that."""


class Given(Frozen):
    """The input for one field: the user's words, a value or a link to another step."""

    words: str = ""
    heard: str = ""
    """The user's own words, where `words` is a typed value that a model made of them."""
    origin: Origin = Origin.USER
    parts: dict[str, str] = {}
    """A person's details, as typed parts."""
    unsaid: tuple[str, ...] = ()
    """Those of a person's details that the user did not give."""
    unit: str = ""
    """A flat, a floor or a note on where to meet, given apart from an address."""
    said_at: AwareDatetime | None = None
    """When the words were said. "In 20 minutes" counts from then, so that it does not slide each time it is read."""
    means: Meaning | None = None
    value: Value | None = None
    """A value that is already resolved. Kept here, it outlives the session that it came from."""
    earlier: Value | None = None
    """What the field held before these words, which tells "make it 8" from 8 in the morning."""
    nickname: str | None = None
    """The user's own name for a place or a person, such as "home"."""
    source: Source = Source.SAID
    rule: str | None = None
    """The text of the rule that gave the value."""
    tie: Tie | None = None
    shift: timedelta | None = None
    """How far the value was moved, if it was given as a shift."""

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.parts or self.nickname or self.tie) and self.value is None


class Resolved(Frozen):
    """A field's final value, and where it came from."""

    value: Value
    source: Source
    heard: str = ""
    """The user's words, if the value was assumed from them."""
    unsaid: tuple[str, ...] = ()
    """The parts of a person that were assumed."""


def values_of(resolved: Mapping[str, Resolved]) -> Values:
    return Values({name: item.value for name, item in resolved.items()})


def times_in(values: Mapping[str, Resolved]) -> dict[str, When | Window]:
    return {name: it.value for name, it in values.items() if isinstance(it.value, When | Window)}


def places_in(values: Mapping[str, Resolved]) -> list[Place]:
    return [it.value for it in values.values() if isinstance(it.value, Place)]


class Choice(Frozen):
    """One answer that a question offers."""

    label: str
    given: Given


class Question(Frozen):
    """A question to the user about one field."""

    field: str
    type: str
    text: str
    choices: tuple[Choice, ...] = ()
    parts: tuple[str, ...] = ()
    """Those of a person's details that it asks for."""
    heading: str = ""
    """What stands over a form for those, in place of the text."""


class Inquiry(Frozen):
    """A request for which the user asked only the price."""

    domain: str
    given: dict[str, Given]


class Session(Frozen):
    """What the user has told us in this chat. It ends with the chat."""

    person: Person | None = None
    location: Place | None = None
    places: dict[str, Place] = {}
    assumed: tuple[Place, ...] = ()
    """Those of the places whose addresses came from a model."""
    inquiry: Inquiry | None = None
    knows_basic_mode: bool = False
