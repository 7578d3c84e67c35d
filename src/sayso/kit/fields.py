"""The typed fields of a request. Tools, questions, cards and basic mode are all drawn from these declarations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import time, timedelta
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from sayso.kit.values import Part, Payment, Person, Place, Value, When, Window

V = TypeVar("V")


class Position(NamedTuple):
    """Where a field stands in the list that it was made from."""

    list: str
    number: int
    required: bool = False
    """The entry is not whole without it."""


@dataclass(frozen=True, kw_only=True)
class Field(Generic[V]):
    holds: ClassVar[type]
    type: ClassVar[str]

    name: str
    label: str
    """Its name on a card."""
    question: str
    """What the user is asked when it is missing."""
    description: str = ""
    """What a model is told about it, if its name does not say enough. Every word costs tokens on every call."""
    required: bool = True
    searched: bool = True
    """False if only booking needs it, so that a price can be had without it."""
    remember: bool = False
    """The user may save a value for it, which then fills it whenever they leave it out."""
    cues: tuple[str, ...] = ()
    """Words that lead up to it in a sentence, such as "from". A choice's hint at it, and prompt its question."""
    detail: bool = False
    """Not every provider can take it. With one whose adapter does not list it in `takes`, the card says so."""
    priced: bool = False
    """It may cost extra, so the offer picked is quoted with it before its card is drawn."""
    belongs_to: str | None = None
    """An earlier person field. A saved value is used only if that person is the user."""
    position: Position | None = None
    """Set by a `ListField`, on the fields that hold its entries."""

    @property
    def is_further(self) -> bool:
        """Say whether it holds an entry after the first of a list."""
        return self.position is not None and self.position.number > 1

    def flattened(self) -> "tuple[Field[Any], ...]":
        """Return the fields that hold its values, one each. Each is resolved, asked about and marked by itself."""
        return (self,)

    def value_in(self, values: Mapping[str, Value]) -> object:
        return values.get(self.name)


@dataclass(frozen=True, kw_only=True)
class PlaceField(Field[Place]):
    holds = Place
    type = "place"

    role: Literal["origin", "destination", "area"] | None = None
    """An origin or an area defaults to where the user is, and a destination becomes that. An area may be rough."""
    airport: bool = False
    """It resolves to an airport, or to all of a city's."""


@dataclass(frozen=True, kw_only=True)
class TimeField(Field[When]):
    holds = When
    type = "time"

    now_within: timedelta | None = None
    """If set, the field defaults to now, and any time sooner than this is taken as now."""
    arrival_buffer: timedelta | None = None
    """If set, the time may be an arrive-by, and this much is allowed on top of the journey."""
    usual: tuple[time, time] | None = None
    """The hours that settle whether "at 7" is morning or evening."""


@dataclass(frozen=True, kw_only=True)
class WindowField(Field[Window]):
    holds = Window
    type = "window"

    span: Literal["any", "day", "date"] = "any"
    """A "day" is one day or a part of it. A "date" is always the whole day."""
    after: str | None = None
    """An earlier window field, from which "Monday" and "two nights" are counted."""
    zone_of: str | None = None
    """The place field whose clock it goes by, if that is not the first."""
    usual: tuple[time, time] | None = None


@dataclass(frozen=True, kw_only=True)
class PersonField(Field[Person]):
    holds = Person
    type = "person"

    parts: tuple[Part, ...] = ("given_name", "family_name", "phone")
    """What must be known of them, unless the offer says otherwise."""
    most: int = 1
    """How many people it can name. Each after the first is asked for only if the offer needs them."""
    on_a_ticket: bool = False
    """The name must match an ID, so it is asked for in Latin letters, and a card shows its two parts apart."""

    def nth(self, number: int) -> "PersonField":
        """The field that holds one of those people, from 1."""
        if number == 1:
            return self
        name, label = f"{self.name}_{number}", f"{self.label} {number}"
        return replace(self, name=name, label=label, required=False, most=0, position=Position(self.name, number))

    def flattened(self) -> "tuple[PersonField, ...]":
        return tuple(map(self.nth, range(1, self.most + 1)))


@dataclass(frozen=True, kw_only=True)
class CountField(Field[int]):
    holds = int
    type = "count"

    most: int
    least: int = 1
    default: int | None = None
    units: tuple[str, ...] = ()
    """Words that follow the number, such as "people"."""


@dataclass(frozen=True, kw_only=True)
class ChoiceField(Field[str]):
    holds = str
    type = "choice"

    choices: Mapping[str, tuple[str, ...]]
    """Each choice, with other words for it."""
    open: bool = False
    """Any other words are taken as they are."""
    default: str | None = None


@dataclass(frozen=True, kw_only=True)
class TextField(Field[str]):
    holds = str
    type = "text"


@dataclass(frozen=True, kw_only=True)
class LinkField(Field[str]):
    """A web address, which the user can save under a name. Sayso never fetches it."""

    holds = str
    type = "link"


@dataclass(frozen=True, kw_only=True)
class PaymentField(Field[Payment]):
    holds = Payment
    type = "payment"
