"""Fits text to a platform's limits. A message is split, never cut."""

from datetime import datetime

from sayso.core.messages import Message
from sayso.core.text import one_line
from sayso.kit import describe_time

MORE_CHOICES = "More choices:"
_ROOM_FOR_A_COUNT = len("(999/999)\n")


def size(text: str) -> int:
    """In UTF-16 units, the strictest way that a platform counts characters."""
    return len(text.encode("utf-16-le")) // 2


def split(text: str, limit: int, last_limit: int | None = None) -> list[str]:
    """Parts are numbered, so that one which is missing or out of order shows."""
    last_limit = last_limit or limit
    if size(text) <= last_limit:
        return [text]
    parts = _pieces(text, limit - _ROOM_FOR_A_COUNT)
    if size(parts[-1]) > last_limit - _ROOM_FOR_A_COUNT:
        # Filled from the end, so that as much as fits stays beside the buttons.
        whole = parts.pop()
        tail = len(_head(whole[::-1], last_limit - _ROOM_FOR_A_COUNT))
        parts += whole[:-tail], whole[-tail:]
    parts = [part.strip("\n") for part in parts if part.strip()]
    return [f"({number}/{len(parts)})\n{part}" for number, part in enumerate(parts, start=1)]


def shortened(label: str, limit: int) -> str:
    """For a choice that the text spells out. It ends between words, so that no number loses a digit."""
    label = one_line(label)
    return label if size(label) <= limit else f"{_head(label, limit - 1).rstrip()}…"


def dated(message: Message, at: datetime, zone: str) -> Message:
    """For one that comes late, in which "in 4 minutes" would mislead."""
    if message.is_delayed:
        return message
    return message.but(body=f"Delayed, from {describe_time(at, zone)}:\n{message.body}".rstrip(), is_delayed=True)


def _pieces(text: str, limit: int) -> list[str]:
    pieces = []
    while text:
        pieces.append(_head(text, limit))
        text = text[len(pieces[-1]) :]
    return pieces


def _head(text: str, limit: int) -> str:
    """As much as fits, up to the end of a line if there is one, or else of a word."""
    head = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", errors="ignore")
    if head == text:
        return text
    return head[: head.rfind("\n") + 1 or head.rfind(" ") + 1 or None]
