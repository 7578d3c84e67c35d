"""The typed parts of a message. `scaffold/render` fills them in, and each channel lays them out in its own way."""

from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime

from sayso.core.request import Source
from sayso.core.text import one_line
from sayso.kit import Frozen, Mode, Money, Occasion, Term


class Section(StrEnum):
    """Where a row belongs on a card, and so how much weight it gets. Every row is shown, whatever its section."""

    LEAD = "lead"
    """What it is, and when."""
    TOTAL = "total"
    PRICE = "price"
    CAUTION = "caution"
    """What cannot be undone, or goes over a limit."""
    TERMS = "terms"
    SMALL_PRINT = "small_print"


MONEY = (Section.TOTAL, Section.PRICE)


class Row(Frozen):
    label: str
    text: str
    section: Section = Section.TERMS
    note: str = ""
    """Qualifies the text, as "at most $26" does a price."""
    name: str | None = None
    """Set on a row that shows one of the request's values."""
    value: str | None = None
    """For programs, where that is not the text: a time in ISO 8601."""
    amount: Money | None = None
    """For programs: the sum on a price line, if it is known."""
    source: Source | None = None
    basis: str = ""
    """What an assumed value came from, or which parts of it were assumed."""
    was: str = ""
    """What is booked now, where this would change it."""
    leg: Occasion | None = None
    """The journey that the text describes, for a channel that can draw it."""
    is_reference: bool = False
    """The user will want to copy the text."""

    @property
    def origin(self) -> str:
        """Say where a value came from, unless it was from the user."""
        return "" if self.source in (None, Source.SAID) else f"{self.source}{self.basis}"

    @property
    def mark(self) -> str:
        """Return the flags for a value that the user did not give, and for one that changes a booking."""
        return " ".join(filter(None, (self.origin and f"({self.origin})", self.was and f"(booked: {self.was})")))

    @property
    def line(self) -> str:
        label = self.label if self.label.endswith("?") else f"{self.label}:"
        return one_line(f"{label} {self.text} {self.note and f'({self.note})'} {self.mark}")


class Card(Frozen):
    """What a proposal's message tells programs."""

    provider: str
    operation: str
    price: Money | None
    ceiling: Money | None
    total: Money | None = None
    """The price and all that is due later. None if any of it is unknown."""
    press_only: bool = False
    over_cap: bool = False

    @property
    def is_destructive(self) -> bool:
        return self.operation in ("cancel", "delete")


class Option(Frozen):
    """One offer in a list."""

    number: int = 0
    """That of the action which picks it. A list of prices has none."""
    title: str
    price: Money | None
    total: Money | None
    cost: str
    """The all-in total, as it is shown."""
    cost_note: str = ""
    over_budget: bool = False
    facts: tuple[Term, ...] = ()
    legs: tuple[Occasion, ...] = ()
    is_slot: bool = False
    """It is a time at a business, and is known by when its first leg starts."""

    @property
    def journeys(self) -> tuple[Occasion, ...]:
        return () if self.is_slot else tuple(leg for leg in self.legs if leg.is_a_journey)


class Input(Frozen):
    """One part of an answer that has several, such as a person's date of birth."""

    name: str
    label: str
    type: Literal["text", "date", "tel", "email"] = "text"
    autofill: str = "off"
    """As HTML's `autocomplete` names it."""
    choices: tuple[str, ...] = ()
    hint: str = ""


class Asked(Frozen):
    """A field that a message asks for."""

    name: str
    type: str
    text: str = ""
    """The question, unless the message's body puts it."""
    choices: tuple[int, ...] = ()
    """The numbers of the actions that answer it."""
    inputs: tuple[Input, ...] = ()
    heading: str = ""
    """What a form puts over its inputs, where the text would only list them."""
    topic: str = ""
    """Which of its own questions basic mode has asked, for it to know when the answer comes."""
    phrase: str = ""
    """The user's words that such a question is about."""


ANY_ANSWER = Asked(name="answer", type="text")


class Standing(StrEnum):
    """How a step or a standing request stands. `label` is how that is put to the user."""

    NOT_BOOKED = "not_booked"
    AWAITING = "awaiting_your_yes"
    LATER = "to_be_booked_later"
    WATCHING = "watching"
    REMINDER = "reminder"
    LEFT_TO_YOU = "for_you_to_book"
    REQUESTED = "requested"
    BOOKED = "booked"
    UNDER_WAY = "under_way"
    UNKNOWN = "outcome_unknown"
    DONE = "done"
    CANCELLED = "cancelled"
    DROPPED = "dropped"
    FAILED = "failed"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def tone(self) -> Literal["good", "waiting", "off", "open"]:
        """Return which of four signs goes beside the label."""
        if self in (Standing.BOOKED, Standing.UNDER_WAY, Standing.DONE):
            return "good"
        if self in (Standing.CANCELLED, Standing.DROPPED, Standing.FAILED):
            return "off"
        return "waiting" if self in (Standing.AWAITING, Standing.REQUESTED, Standing.UNKNOWN) else "open"


class TrackedStep(Frozen):
    title: str
    standing: Standing
    cost: str = ""
    note: str = ""
    reference: str | None = None


class Tracker(Frozen):
    """Some steps and how each stands, with what they cost together."""

    title: str
    steps: tuple[TrackedStep, ...]
    left_out: int = 0
    totals: tuple[Term, ...] = ()


class AgendaItem(Frozen):
    """One stretch of the user's time: a visit, a stay, or one leg of a journey."""

    step: str
    domain: str
    title: str
    occasion: Occasion
    place: str
    """Where to be when it starts."""
    state: str
    """The step's public state, for programs."""
    standing: Standing
    reference: str | None
    mode: Mode | None


class Calendar(Frozen):
    """What a receipt's calendar file is made from."""

    id: str
    revision: int
    title: str
    notes: str
    stamped_at: AwareDatetime
    occasions: tuple[Occasion, ...]
    status: Literal["CONFIRMED", "TENTATIVE", "CANCELLED"]
