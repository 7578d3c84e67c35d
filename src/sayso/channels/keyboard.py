"""A keyboard has no buttons, so `/confirm` and the like stand for some. This keeps track of which those are."""

from collections.abc import Callable
from time import monotonic
from typing import get_args

from sayso.core.confirmation import READING_TIME
from sayso.core.entries import Received
from sayso.core.message_parts import Row
from sayso.core.messages import Action, Kind, Message, Shortcut
from sayso.core.text import one_line
from sayso.scaffold.inbound import inbox
from sayso.scaffold.inbound.inbox import BadMessageError

CONFIRM = "/confirm"
QUIT = "/quit"
OWN_COMMANDS = {CONFIRM: "Press the Confirm button of the last card", QUIT: "Leave. Bookings and plans are kept"}

_SHORTCUT_WORDS = {f"/{to}" for to in get_args(Shortcut.model_fields["to"].annotation)}


def is_quit(text: str) -> bool:
    return text.strip().casefold() == QUIT


def with_own_commands(message: Message) -> Message:
    """The scaffold's list of commands lacks ours, and a calendar file takes a command here."""
    typed = [f"{action.label}: {word}" for word, action in _shortcuts(message).items()]
    if message.calendar and message.calendar.status != "CANCELLED":
        typed.append("For your calendar: sayso calendar > sayso.ics")
    if typed:
        return message.but(footer="\n".join(filter(None, (message.footer, *typed))))
    if not message.lists_commands:
        return message
    return message.but(rows=(*message.rows, *(Row(label=name, text=does) for name, does in OWN_COMMANDS.items())))


def hints(message: Message) -> list[tuple[str, str]]:
    """For each button that has no number: what to type, and a note of its label if that says more."""
    if ways := [f'"{action.label.lower()}"' for action in message.actions if action.role == "browse"]:
        return [("a number", ""), (", ".join(ways), "")]
    if message.card is None:
        return []
    words = {"confirm": CONFIRM if message.card.press_only else "yes", "decline": "no"}
    buttons = ((words[action.role], one_line(action.label)) for action in message.actions if action.role in words)
    return [(word, "" if label.casefold() == word else f" ({label})") for word, label in buttons]


def _shortcuts(message: Message) -> dict[str, Action]:
    return {f"/{it.command.to}": it for it in message.actions if isinstance(it.command, Shortcut)}


class Keyboard:
    """The gate trusts a press to name the card that the user meant, so here we must be sure which that was."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._button: str | None = None  # the Confirm action of the last card shown
        self._button_at_first_key: str | None = None
        self._readable_at = 0.0
        self._settled = False
        self._shortcuts: dict[str, Action] = {}  # the last that was shown of each

    def shown(self, message: Message) -> None:
        """Call once the message is on the screen."""
        self._shortcuts |= _shortcuts(message)
        button = next((action.id for action in message.actions if action.role == "confirm"), None)
        if button:
            self._readable_at = self._clock() + (READING_TIME.total_seconds() if self._button else 0)
            self._button, self._settled = button, False
        elif message.kind is Kind.RECEIPT:
            self._settled = True

    def begin(self) -> None:
        """Call as the user begins a line."""
        self._button_at_first_key = self._button

    def enter(self, text: str) -> Received:
        """Return the message that a line stands for, going by the screen as it is now."""
        if text.strip().casefold() == CONFIRM:
            return inbox.press(self._button_meant())
        if shortcut := self._shortcuts.get(text.strip().casefold()):
            return inbox.press(shortcut.id)
        if text.strip().casefold() in _SHORTCUT_WORDS:
            raise BadMessageError(f"{text.strip()} works only after a message that offers it.")
        message = inbox.words(text)
        if self._settled:  # the user has moved on, so the next card replaces nothing
            self._button = None
        return message

    def _button_meant(self) -> str:
        if self._button is None:
            raise BadMessageError("There is no card here to confirm.")
        if self._button_at_first_key != self._button or self._clock() < self._readable_at:
            raise BadMessageError(f"That card has only just appeared. Check it, then type {CONFIRM} again.")
        return self._button
