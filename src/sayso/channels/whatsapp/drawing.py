"""A message, as WhatsApp takes it: text, then up to three buttons or a list."""

import math
import re
from collections.abc import Sequence
from typing import Any

from sayso.channels.chats import layout
from sayso.core.message_parts import Row, Section
from sayso.core.message_text import Line
from sayso.core.messages import Action, Message
from sayso.core.outside import DOMAIN_PREFIX
from sayso.core.text import one_line, printable

_LONGEST_TEXT = 4096
_LONGEST_BESIDE_BUTTONS = 1024
_MOST_BUTTONS, _LONGEST_BUTTON = 3, 20
_MOST_ROWS, _LONGEST_ROW, _LONGEST_DESCRIPTION = 10, 24, 72

# WhatsApp has no way to escape a mark, so each is swapped for one that looks like it. An underscore inside a word
# opens nothing, and is kept because ids and addresses hold them.
_MARK = re.compile(r"[*~`]|(?<![A-Za-z0-9])_")
_LINK_OR_MARK = re.compile(rf"(https?://\S+)|{_MARK.pattern}")
_LOOKALIKES = {"*": "\u2217", "~": "\u223c", "`": "\u02cb", "_": "\u02cd"}
_LINE_MARK = re.compile(r"(?m)^( *(?:[->]|[0-9]+\.)) ")


def draw(message: Message) -> list[dict[str, Any]]:
    if message.card and (message.domain or "").startswith(DOMAIN_PREFIX):
        message = message.but(rows=tuple(map(_exactly, message.rows)))
    text, actions = "\n".join(map(_marked_up, message.lines())).strip() or "…", message.actions
    if not actions:
        return [as_text(part) for part in _parts(text)]
    titles = [_button_title(action) for action in actions]
    fit = all(0 < layout.size(title) <= _LONGEST_BUTTON for title in titles)
    if fit and len(set(titles)) == len(actions) <= _MOST_BUTTONS:
        return _with_buttons(text, actions, titles)
    *leading, last = _parts(text)
    # A way to browse can be typed, so none is worth a further list.
    needed = sum(action.role != "browse" for action in actions)
    in_order = sorted(actions, key=lambda action: action.role == "browse")
    rows = [_row(message, action) for action in in_order[: math.ceil(needed / _MOST_ROWS) * _MOST_ROWS]]
    lists = [
        _interactive(
            "list",
            layout.MORE_CHOICES if start else last,
            {"button": "Choose", "sections": [{"rows": rows[start : start + _MOST_ROWS]}]},
        )
        for start in range(0, len(rows), _MOST_ROWS)
    ]
    return [*map(as_text, leading), *lists]


def as_text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": {"body": text, "preview_url": False}}


def _with_buttons(text: str, actions: Sequence[Action], titles: Sequence[str]) -> list[dict[str, Any]]:
    pairs = list(zip(actions, titles, strict=True))
    meanings = (f"{title} means: {one_line(it.label)}" for it, title in pairs if title != one_line(it.label))
    *leading, last = _parts("\n".join((text, *map(_without_marks, meanings))), _LONGEST_BESIDE_BUTTONS)
    buttons = [{"type": "reply", "reply": {"id": action.id, "title": title}} for action, title in pairs]
    return [*map(as_text, leading), _interactive("button", last, {"buttons": buttons})]


def _button_title(action: Action) -> str:
    """A card's button is never clipped, since half a price is another price."""
    label = one_line(action.label)
    return (
        label
        if action.role in ("choice", "browse", "shortcut") or layout.size(label) <= _LONGEST_BUTTON
        else action.role.capitalize()
    )


def _row(message: Message, action: Action) -> dict[str, str]:
    label = one_line(action.label)
    full = f"{message.choices.index(action) + 1}. {label}" if action in message.choices else _button_title(action)
    row = {"id": action.id, "title": layout.shortened(full, _LONGEST_ROW)}
    return row if row["title"].endswith(label) else row | {"description": layout.shortened(label, _LONGEST_DESCRIPTION)}


def _interactive(kind: str, text: str, action: dict[str, Any]) -> dict[str, Any]:
    return {"type": "interactive", "interactive": {"type": kind, "body": {"text": text}, "action": action}}


def _parts(text: str, last_limit: int | None = None) -> list[str]:
    return layout.split(text, _LONGEST_TEXT, last_limit)


def _exactly(row: Row) -> Row:
    """Escape the marks in an argument as JSON would, since a lookalike would show another value than is sent."""
    is_quoted = row.section is Section.LEAD and row.text.startswith('"')
    return row.but(text=_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", row.text)) if is_quoted else row


def _marked_up(line: Line) -> str:
    plain = _without_marks(line.text)
    return str(line._replace(text=f"*{plain}*" if line.is_strong else plain))


def _without_marks(text: str) -> str:
    return _LINE_MARK.sub("\\1\u00a0", _LINK_OR_MARK.sub(_without_effect, printable(text)))


def _without_effect(found: re.Match[str]) -> str:
    if link := found[1]:  # which must still lead where it did
        return _MARK.sub(lambda mark: f"%{ord(mark[0]):02X}", link)
    return _LOOKALIKES[found[0]]
