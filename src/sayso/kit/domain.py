"""A domain says what a request holds. It knows no provider."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple, cast

from sayso.kit.fields import Field, V
from sayso.kit.values import Value


@dataclass(frozen=True)
class Values:
    """A request's resolved values, read by field so that each has its type."""

    by_name: Mapping[str, Value] = field(default_factory=dict)

    def __getitem__(self, field: Field[V]) -> V:
        if (value := self.get(field)) is None:
            raise KeyError(field.name)
        return value

    def get(self, field: Field[V]) -> V | None:
        return cast(V | None, field.value_in(self.by_name))


class Issue(NamedTuple):
    """Why a field's value cannot stand, in a sentence for the user."""

    field: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Domain:
    name: str
    description: str
    """What a model is told it is for."""
    fields: tuple[Field[Any], ...]
    """Resolved in this order, so a place comes before the time that takes its zone."""
    examples: tuple[str, ...]
    """Things people say. Basic mode routes by them, and the greeting offers the first few."""
    nouns: tuple[str, ...] = ()
    """What people call the thing booked."""
    option: str = "option"
    """What a card calls the offer taken. A field of the same name narrows the offers."""
    later: str = "later"
    """Where or when an offer's `due_later` is paid, as in "at the clinic"."""
    seller: str | None = None
    """For a visit to one business: the field that names it. The offer picked then settles that, and the time."""
    called: Callable[[Values], str | None] = lambda values: None
    """What to call a request, such as "haircut", where that says more than the domain's name."""
    occupies: bool = True
    """Whether the user can be nowhere else meanwhile."""
    sample: Mapping[str, str] = field(default_factory=dict)
    """Words for the fields of a request that the sandbox can fill. The conformance checks book it."""
    propose_best: bool = False
    """Whether the first offer can be proposed without showing a list."""
    ask_ahead: timedelta = timedelta(days=7)
    """How far ahead a repeat asks about each time, if its times are far enough apart."""
    leave_before: timedelta = timedelta(hours=1)
    """How long before a booking starts it is time to leave, unless the user says."""
    events: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What can happen to a booking, each as a clause that follows "when", with other words for it."""
    check: Callable[[Values], list[Issue]] = lambda values: []
    """Finds values that are each fine but cannot stand together."""
