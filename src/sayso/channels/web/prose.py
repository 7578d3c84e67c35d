"""A message's body, cut into what the template draws: lines of text, and choices in the places that number them."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sayso.core.messages import Action, Message
from sayso.core.text import one_line, printable
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import overview
from sayso.scaffold.turns import slash_commands

_NUMBERED = re.compile(r"  ([0-9]{1,3})\. (.*)")
_FIRST_STEP = "/sample"


class Span(NamedTuple):
    kind: Literal["text", "command", "link"]
    text: str


@dataclass(frozen=True)
class Line:
    spans: tuple[Span, ...] = ()
    choice: Action | None = None
    number: int = 0
    detail: str = ""
    example: str = ""
    """Words that a button sends as if they were typed."""


@dataclass(frozen=True)
class Body:
    lines: tuple[Line, ...]
    other_actions: tuple[Action, ...]
    """Those that the body does not number."""


def read(deps: Deps, message: Message, links: frozenset[str]) -> Body:
    greets = message.body == overview.greeting(deps).body
    unplaced = dict(enumerate(message.choices, start=1))
    lines = []
    for text in printable(message.body).splitlines():
        if greets and text.startswith("  "):
            lines.append(Line(example=text.strip()))
            continue
        lines.append(_choice(text, unplaced) or Line(spans=tuple(_span(it, links) for it in re.split(r"( +)", text))))
        if greets and _FIRST_STEP in text.split():
            lines.append(Line(example=_FIRST_STEP))
    placed = [line.choice for line in lines]
    return Body(tuple(lines), tuple(action for action in message.actions if action not in placed))


def _choice(text: str, unplaced: dict[int, Action]) -> Line | None:
    if not (item := _NUMBERED.fullmatch(text)) or (number := int(item[1])) not in unplaced:
        return None
    label, listed = one_line(unplaced[number].label), one_line(item[2])
    # A label goes on past the name that is listed, where two choices share that.
    name = label if listed.startswith(label) else listed.partition(": ")[0]
    if not label.startswith(name):
        return None
    detail = listed.removeprefix(name).removeprefix(":").strip()
    said_twice = f"{label.removeprefix(name).removeprefix(', ')} · "
    return Line(choice=unplaced.pop(number), number=number, detail=detail.removeprefix(said_twice))


def _span(word: str, links: frozenset[str]) -> Span:
    return Span("link" if word in links else "command" if word in slash_commands.COMMANDS else "text", word)
