"""What `sayso.api` hands to a program. These are kept working from release to release."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal


@dataclass(frozen=True, kw_only=True)
class Action:
    """A button. Pressing its `id` stands for the user's own choice, so never give that to a model."""

    id: str
    label: str
    role: str
    """confirm, decline, choice, browse or shortcut."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """One of a person's details. The answer to it goes in a message, as words."""

    name: str
    label: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Question:
    """A field that the user is asked for."""

    name: str
    type: str
    text: str = ""
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Price:
    amount: Decimal
    currency: str


@dataclass(frozen=True, kw_only=True)
class Value:
    """One of a request's values, and where it came from."""

    name: str
    value: str
    source: str | None


@dataclass(frozen=True, kw_only=True)
class Fact:
    label: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Leg:
    """A journey, a visit or a stay. Each time is on the clock of its place."""

    origin: str | None
    destination: str | None
    starts_at: datetime
    ends_at: datetime
    note: str


@dataclass(frozen=True, kw_only=True)
class Option:
    """One offer in a list."""

    action: str | None
    """The id that picks it. A list that only gives prices has none."""
    title: str
    price: Price | None
    total: Price | None
    facts: tuple[Fact, ...]
    legs: tuple[Leg, ...]


@dataclass(frozen=True, kw_only=True)
class Step:
    title: str
    standing: str


@dataclass(frozen=True, kw_only=True)
class AgendaItem:
    plan: str
    domain: str
    title: str
    starts_at: datetime
    ends_at: datetime
    place: str | None
    state: str
    standing: str
    reference: str | None


@dataclass(frozen=True, kw_only=True)
class PriceLine:
    label: str
    text: str
    amount: Price | None
    """The most that it may be. None if that is unknown."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A card's main terms, for programs. The user must be shown the message's whole text."""

    provider: str
    operation: str
    price: Price | None
    ceiling: Price | None
    """The most that may be charged."""
    over_cap: bool
    fields: tuple[Value, ...]
    total: Price | None = None
    """The price and all that is due later. None if any of that is unknown."""
    price_lines: tuple[PriceLine, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Message:
    """From Sayso to the user. Its names are those of `sayso chat --json`."""

    kind: str
    """text, question, options, proposal, receipt, notice or error."""
    text: str
    plan: str | None = None
    domain: str | None = None
    fields: tuple[Question, ...] = ()
    proposal: Proposal | None = None
    actions: tuple[Action, ...] = ()
    calendar: str | None = None
    """An iCalendar file."""
    options: tuple[Option, ...] = ()
    steps: tuple[Step, ...] = ()
    agenda: tuple[AgendaItem, ...] = ()
