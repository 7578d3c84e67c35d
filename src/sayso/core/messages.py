"""Messages to the user, and what their buttons do. Channels render these and decide nothing."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Discriminator

from sayso.core import message_text
from sayso.core.message_parts import AgendaItem, Asked, Calendar, Card, Option, Row, Tracker
from sayso.core.message_text import GAP, Line
from sayso.core.request import Given
from sayso.core.text import one_line, printable
from sayso.kit import Frozen, Mode

Order = Literal["price", "start", "duration", "distance"]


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


class Browse(Frozen):
    """Show a list again: longer, or in another order. The provider is not asked."""

    do: Literal["browse"] = "browse"
    step: str
    operation: str
    by: Order | None = None
    in_full: bool = False
    lengthens: bool = False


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


class Shortcut(Frozen):
    """A further thing that the user may want done with a step. It has no number, and its message waits for nothing."""

    do: Literal["shortcut"] = "shortcut"
    to: Literal["watch", "repeat", "remind", "list"]
    step: str


class RepeatBy(Frozen):
    """Show the card for repeating a booking by this rule."""

    do: Literal["repeat"] = "repeat"
    step: str
    rule: str


class Keep(Frozen):
    """Have a standing request go on or, if it is not wanted, show the card that removes it."""

    do: Literal["keep"] = "keep"
    request: str
    wanted: bool


class Say(Frozen):
    """Stands for typing these words to the agent."""

    do: Literal["say"] = "say"
    words: str


Command = Confirm | Decline | Answer | Pick | Browse | Retry | Settle | Link | Shortcut | RepeatBy | Keep | Say


class Action(Frozen):
    id: str = ""
    """Given when the message is sent. It goes to the channel and never to a model."""
    label: str
    command: Annotated[Command, Discriminator("do")]
    number: int = 0
    """Its place among the choices. It has none in a message from release 0.1, whose body lists them."""
    detail: str = ""

    @property
    def role(self) -> str:
        return self.command.do if isinstance(self.command, Confirm | Decline | Browse | Shortcut) else "choice"

    @property
    def line(self) -> Line:
        return Line(one_line(f"{self.number}. {self.label}{self.detail and f': {self.detail}'}"), 2)


class Kind(StrEnum):
    TEXT = "text"
    QUESTION = "question"
    OPTIONS = "options"
    PROPOSAL = "proposal"
    RECEIPT = "receipt"
    NOTICE = "notice"
    ERROR = "error"


class Message(Frozen):
    """A message to the user. `lines` gives the order in which its parts are read."""

    kind: Kind
    body: str = ""
    examples: tuple[str, ...] = ()
    """Things that the user might type."""
    title: str = ""
    mode: Mode | None = None
    rows: tuple[Row, ...] = ()
    options: tuple[Option, ...] = ()
    agenda: tuple[AgendaItem, ...] = ()
    fields: tuple[Asked, ...] = ()
    tracker: Tracker | None = None
    warnings: tuple[str, ...] = ()
    footer: str = ""
    step: str | None = None
    domain: str | None = None
    card: Card | None = None
    actions: tuple[Action, ...] = ()
    calendar: Calendar | None = None
    links: tuple[str, ...] = ()
    """The web addresses in it that an adapter gave. Only these may be made clickable."""
    lists_commands: bool = False
    is_a_glance: bool = False
    """It only shows what is so, and leaves open whatever was asked before it."""
    is_delayed: bool = False
    """Its body says that it comes late."""
    signs_in: bool = False
    """A messaging app adds a sign-in link to it on the way out, so that the link is never in the log."""

    @property
    def badge(self) -> str:
        """Return the word that shows that no real money moves, if none does."""
        return "" if self.mode in (None, Mode.LIVE) else str(self.mode).upper()

    @property
    def text(self) -> str:
        """Return the whole message as text, for a channel that shows nothing else."""
        return "\n".join(map(str, self.lines()))

    def lines(self, row_indent: int = 0) -> list[Line]:
        """Lay the whole message out as text. A card's tracker comes before it, so that its terms end at its buttons."""
        tracker = [GAP, *message_text.of_tracker(self.tracker), GAP] if self.tracker else []
        badge = self.badge and f" [{self.badge}]"
        lines = [*map(Line, printable(self.body if self.title else self.body + badge).splitlines())]
        lines += (Line(example, 2) for example in self.examples)
        lines += tracker if self.card else ()
        lines += [Line(one_line(self.title + badge), is_strong=True)] if self.title else []
        lines += (line._replace(indent=row_indent) for line in message_text.of_rows(self.rows))
        lines += [GAP] if self.card or self.calendar else []
        lines += message_text.of_options(self.options) if self.options else ()
        lines += [*message_text.of_agenda(self.agenda), GAP] if self.agenda else ()
        for asked in self.fields:
            lines += map(Line, printable(asked.text).splitlines())
            lines += (action.line for action in self.answers_to(asked))
        lines += (action.line for action in self.other_choices)
        lines += () if self.card else tracker
        lines += (Line(one_line(warning), is_strong=True) for warning in self.warnings)
        lines += (Line(one_line(line)) for line in self.footer.splitlines())
        return message_text.tidied(lines)

    @property
    def confirm(self) -> Confirm | None:
        return next((action.command for action in self.actions if isinstance(action.command, Confirm)), None)

    @property
    def needs_the_user(self) -> bool:
        """Say whether only the user may answer it, and no assistant on their behalf."""
        return any(isinstance(action.command, Confirm | Settle | Link) for action in self.actions)

    @property
    def choices(self) -> tuple[Action, ...]:
        """Return the choices, in the order that they are numbered."""
        return tuple(action for action in self.actions if action.role == "choice")

    def action_for(self, option: Option) -> Action | None:
        return self.choices[option.number - 1] if option.number else None

    def answers_to(self, asked: Asked) -> list[Action]:
        return [self.choices[number - 1] for number in asked.choices]

    @property
    def other_choices(self) -> list[Action]:
        """Return the numbered choices that belong to no option or question."""
        placed = {it.number for it in self.options} | {number for asked in self.fields for number in asked.choices}
        return [action for action in self.actions if action.number and action.number not in placed]

    @property
    def has_a_form(self) -> bool:
        return any(asked.inputs for asked in self.fields)

    @property
    def is_aside(self) -> bool:
        """Say whether it only gives news, and leaves open whatever was asked before it."""
        return (self.kind in (Kind.NOTICE, Kind.RECEIPT) or self.is_a_glance) and not self._has_answers

    @property
    def asks(self) -> bool:
        """Say whether it waits for an answer."""
        return self._has_answers or bool(self.fields) or self.kind is Kind.QUESTION

    @property
    def shortcuts(self) -> list[Action]:
        return [action for action in self.actions if action.role == "shortcut"]

    @property
    def _has_answers(self) -> bool:
        return len(self.actions) > len(self.shortcuts)


def plan_of(step: str) -> str:
    """Return the id of a step's plan. A step's id is that and its number, such as "pl_7Q2K.1"."""
    return step.partition(".")[0]
