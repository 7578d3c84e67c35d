"""A keyboard has no buttons, so `/confirm` stands for one. This keeps track of which button that is."""

from collections.abc import Callable
from time import monotonic

from sayso.core.gate import READING_TIME
from sayso.core.messages import Kind, Message
from sayso.scaffold.line import BadMessageError, Line

CONFIRM = "/confirm"
QUIT = "/quit"
OWN_COMMANDS = {CONFIRM: "Press the Confirm button of the last card", QUIT: "Leave. Bookings and plans are kept"}


def is_quit(text: str) -> bool:
    return text.strip().casefold() == QUIT


def hints(message: Message) -> list[tuple[str, str]]:
    """For each button of a card: what to type, and its label."""
    if message.card is None:
        return []
    words = {"confirm": CONFIRM if message.card.press_only else "yes", "decline": "no"}
    return [(words[action.role], action.label) for action in message.actions if action.role in words]


class Keyboard:
    """The gate trusts a press to name the card that the user meant, so here we must be sure which that was."""

    def __init__(self, line: Line, clock: Callable[[], float] = monotonic) -> None:
        self.button: str | None = None
        """The Confirm action of the last card shown."""
        self._line = line
        self._clock = clock
        self._readable_at = 0.0
        self._settled = False

    def shown(self, message: Message) -> None:
        """Call once the message is on the screen."""
        button = next((action.id for action in message.actions if action.role == "confirm"), None)
        if button:
            self._readable_at = self._clock() + (READING_TIME.total_seconds() if self.button else 0)
            self.button, self._settled = button, False
        elif message.kind is Kind.RECEIPT:
            self._settled = True

    def enter(self, text: str, *, began_under: str | None) -> None:
        """`began_under` is what `button` was when the user began to type this."""
        if text.strip().casefold() == CONFIRM:
            self._line.press(self._button_meant(began_under))
            return
        self._line.send(text)
        if self._settled:  # the user has moved on, so the next card replaces nothing
            self.button = None

    def _button_meant(self, began_under: str | None) -> str:
        if self.button is None:
            raise BadMessageError("There is no card here to confirm.")
        if began_under != self.button or self._clock() < self._readable_at:
            raise BadMessageError(f"That card has only just appeared. Check it, then type {CONFIRM} again.")
        return self.button
