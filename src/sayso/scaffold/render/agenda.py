"""What is coming, as a message."""

from collections.abc import Sequence

from sayso.core.message_parts import AgendaItem
from sayso.core.messages import Kind, Message
from sayso.kit import Mode
from sayso.scaffold.render.text import plain

_MOST_ITEMS = 30


def message(items: Sequence[AgendaItem], period: str = "") -> Message:
    """Show the first items. A period, such as "from Mon 4 Jan to Sun 10 Jan", says what they were limited to."""
    if not items:
        return plain(f"Nothing is booked {period}." if period else "Nothing is coming up.").but(is_a_glance=True)
    shown, modes = items[:_MOST_ITEMS], {item.mode for item in items[:_MOST_ITEMS] if item.mode}
    mode = next(iter(modes)) if len(modes) == 1 else None
    if mode is None:  # real ones are among them, so each that is not says so itself
        shown = [
            it if it.mode in (None, Mode.LIVE) else it.but(title=f"{it.title} [{it.mode.upper()}]") for it in shown
        ]
    more = f"There are {len(items) - len(shown)} more after these." if len(items) > len(shown) else ""
    return Message(
        kind=Kind.TEXT,
        title=f"Coming up {period}".strip(),
        mode=mode,
        agenda=tuple(shown),
        is_a_glance=True,
        footer=f"Times are local. {more}".strip(),
    )
