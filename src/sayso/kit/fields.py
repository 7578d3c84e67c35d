"""The typed fields of a request. Tools, questions, cards and basic mode are all drawn from these declarations."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar, Generic, Literal, TypeVar

from sayso.kit.values import Payment, Person, Place, When, Window

V = TypeVar("V")


@dataclass(frozen=True, kw_only=True)
class Field(Generic[V]):
    holds: ClassVar[type]
    type: ClassVar[str]

    name: str
    label: str
    """Its name on a card."""
    question: str
    """What the user is asked when it is missing."""
    description: str
    """What a model is told about it."""
    required: bool = True
    searched: bool = True
    """False if only booking needs it, so that a price can be had without it."""
    cues: tuple[str, ...] = ()
    """Words that lead up to it in a sentence, such as "from"."""


@dataclass(frozen=True, kw_only=True)
class PlaceField(Field[Place]):
    holds = Place
    type = "place"

    role: Literal["origin", "destination"] | None = None
    """Both need an exact spot. An origin defaults to where the user is; a destination becomes that at the end."""


@dataclass(frozen=True, kw_only=True)
class TimeField(Field[When]):
    holds = When
    type = "time"

    now_within: timedelta | None = None
    """If set, the field defaults to now, and any time sooner than this is taken as now."""
    arrival_buffer: timedelta | None = None
    """If set, the time may be an arrive-by, and this much is allowed on top of the journey."""


@dataclass(frozen=True, kw_only=True)
class WindowField(Field[Window]):
    holds = Window
    type = "window"


@dataclass(frozen=True, kw_only=True)
class PersonField(Field[Person]):
    holds = Person
    type = "person"

    parts: tuple[Literal["given_name", "family_name", "phone", "email"], ...] = ("given_name", "family_name", "phone")


@dataclass(frozen=True, kw_only=True)
class CountField(Field[int]):
    holds = int
    type = "count"

    most: int
    default: int | None = None
    units: tuple[str, ...] = ()
    """Words that follow the number, such as "people"."""


@dataclass(frozen=True, kw_only=True)
class ChoiceField(Field[str]):
    holds = str
    type = "choice"

    choices: Mapping[str, tuple[str, ...]]
    """Each choice, with other words for it."""


@dataclass(frozen=True, kw_only=True)
class TextField(Field[str]):
    holds = str
    type = "text"


@dataclass(frozen=True, kw_only=True)
class PaymentField(Field[Payment]):
    holds = Payment
    type = "payment"
