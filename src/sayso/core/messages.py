"""Messages to the user, and what their buttons do. Channels render these and decide nothing."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AwareDatetime, Discriminator

from sayso.core.request import Given, Source
from sayso.core.text import one_line
from sayso.kit import Frozen, Mode, Money, Occasion


class Confirm(Frozen):
    do: Literal["confirm"] = "confirm"
    step: str
    proposal: str
    operation: str
    digest: str
    despite: tuple[str, ...] = ()
    """Unresolved steps that the card warned of. With any, only a press confirms."""
    returned: bool = False
    """The card has come back, so that of typed words only an outright yes confirms."""


class Decline(Frozen):
    """Turn down a card or, with no proposal named, give up the request."""

    do: Literal["decline"] = "decline"
    step: str
    proposal: str | None = None


class Answer(Frozen):
    do: Literal["answer"] = "answer"
    step: str
    field: str
    given: Given
    others: dict[str, Given] = {}
    """More fields that the same answer sets."""


class Pick(Frozen):
    do: Literal["pick"] = "pick"
    step: str
    operation: str
    key: str


class Retry(Frozen):
    """Ask the provider again. It leads to a new card or list, never to a write."""

    do: Literal["retry"] = "retry"
    step: str
    operation: str
    provider: str | None = None
    """Another provider to go back to."""


class Settle(Frozen):
    """The user's word on a write or a booking, where the provider's cannot be had."""

    do: Literal["settle"] = "settle"
    step: str
    key: str
    """The attempt's key, or the booking's reference."""
    outcome: Literal["unknown", "done", "absent", "cancelled"]


class Link(Frozen):
    """Start linking the user's own account at a provider."""

    do: Literal["link"] = "link"
    provider: str


class Say(Frozen):
    """Stands for typing these words to the agent."""

    do: Literal["say"] = "say"
    words: str


Command = Confirm | Decline | Answer | Pick | Retry | Settle | Link | Say


class Action(Frozen):
    id: str = ""
    """Given when the message is sent. It goes to the channel and never to a model."""
    label: str
    command: Annotated[Command, Discriminator("do")]

    @property
    def role(self) -> str:
        return self.command.do if isinstance(self.command, Confirm | Decline) else "choice"


class Kind(StrEnum):
    TEXT = "text"
    QUESTION = "question"
    OPTIONS = "options"
    PROPOSAL = "proposal"
    RECEIPT = "receipt"
    NOTICE = "notice"
    ERROR = "error"


class Row(Frozen):
    label: str
    text: str
    name: str | None = None
    """Set on a row that shows one of the request's values."""
    value: str | None = None
    """For programs, where that is not the text: a time in ISO 8601."""
    source: Source | None = None
    basis: str = ""
    """What an assumed value came from, or which parts of it were assumed."""
    was: str = ""
    """What is booked now, where this would change it."""

    @property
    def mark(self) -> str:
        """Return the flags for a value that the user did not give, and for one that changes a booking."""
        source = "" if self.source in (None, Source.SAID) else f"({self.source}{self.basis})"
        return " ".join(filter(None, (source, self.was and f"(booked: {self.was})")))


class Card(Frozen):
    """What a proposal's message tells programs."""

    provider: str
    operation: str
    price: Money | None
    ceiling: Money | None
    press_only: bool = False
    over_cap: bool = False


class Asked(Frozen):
    """A field that a message asks for."""

    name: str
    type: str


ANY_ANSWER = Asked(name="answer", type="text")


class Calendar(Frozen):
    """What a receipt's calendar file is made from."""

    id: str
    revision: int
    title: str
    notes: str
    stamped_at: AwareDatetime
    occasions: tuple[Occasion, ...]
    status: Literal["CONFIRMED", "TENTATIVE", "CANCELLED"]


class Message(Frozen):
    """A message to the user, drawn in this order: the body, a titled table of rows, the footer."""

    kind: Kind
    body: str = ""
    title: str = ""
    mode: Mode | None = None
    rows: tuple[Row, ...] = ()
    footer: str = ""
    step: str | None = None
    domain: str | None = None
    card: Card | None = None
    fields: tuple[Asked, ...] = ()
    actions: tuple[Action, ...] = ()
    calendar: Calendar | None = None

    @property
    def badge(self) -> str:
        """Return the word that shows that no real money moves, if none does."""
        return "" if self.mode in (None, Mode.LIVE) else str(self.mode).upper()

    @property
    def text(self) -> str:
        """Return the whole message as text, for a channel that shows nothing else."""
        heading = " ".join(filter(None, (self.title, self.badge and f"[{self.badge}]")))
        rows = (one_line(f"{row.label}: {row.text} {row.mark}") for row in self.rows)
        return "\n".join(filter(None, (self.body, one_line(heading), *rows, self.footer)))

    @property
    def confirm(self) -> Confirm | None:
        return next((action.command for action in self.actions if isinstance(action.command, Confirm)), None)

    @property
    def choices(self) -> tuple[Action, ...]:
        """Return the choices, in the order that the body numbers them."""
        return tuple(action for action in self.actions if action.role == "choice")

    @property
    def is_aside(self) -> bool:
        """Say whether it only gives news, and leaves open whatever was asked before it."""
        return self.kind in (Kind.NOTICE, Kind.RECEIPT) and not self.actions

    @property
    def asks(self) -> bool:
        """Say whether it waits for an answer."""
        return bool(self.actions or self.fields) or self.kind is Kind.QUESTION


def plan_of(step: str) -> str:
    """Return the id of a step's plan. A step's id is that and its number, such as "pl_7Q2K.1"."""
    return step.partition(".")[0]
