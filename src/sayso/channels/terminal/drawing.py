"""Messages as Rich renderables. Every word goes in as `Text`, never as a string, which Rich would read as markup."""

import re
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from sayso.channels.keyboard import hints
from sayso.core.messages import Kind, Message, Row
from sayso.core.text import one_line, printable

PROMPT = "❯ "  # noqa: RUF001

_WIDEST = 88  # longer lines are hard to read, however wide the window
_WIDEST_LABEL = 16
# Each has its own sign as well as a colour, for when there is none.
_SIGNS = {Kind.NOTICE: ("•", "cyan"), Kind.ERROR: ("!", "bold red"), Kind.QUESTION: ("?", "bold cyan")}
_BORDERS = {Kind.PROPOSAL: "cyan", Kind.RECEIPT: "green"}
_LIST_ITEM = re.compile(r" {1,4}(?:[0-9]{1,3}\. )?")
_COMMAND = r"(?<!\S)/[a-z]+\b"


def draw(message: Message) -> RenderableType:
    return Constrain(Group(*_parts(message), Text()), _WIDEST)


def draw_typed(text: str) -> RenderableType:
    return Group(_hanging(Text(PROMPT, "bold cyan"), Text(printable(text), "bold")), Text())


def _parts(message: Message) -> Iterator[RenderableType]:
    tabled = bool(message.title or message.rows)
    prose = [*_body(message.body), *(() if tabled else _small_print(message))]
    if prose:
        sign, style = _SIGNS.get(message.kind, (" ", ""))
        yield _hanging(Text(f"{sign} ", style), Group(*prose))
    if tabled:
        yield _panel(message)
    if buttons := hints(message):
        choices = (Text.assemble((word, "bold cyan"), note) for word, note in buttons)
        yield Padding(Text.assemble("Type ", Text(" or ").join(choices)), (0, 0, 0, 2), expand=False)


def _body(body: str) -> Iterator[RenderableType]:
    for line in printable(body).splitlines():
        marker = item[0] if (item := _LIST_ITEM.match(line)) else ""
        words = Text(line.removeprefix(marker))
        words.highlight_regex(_COMMAND, "cyan")
        yield _hanging(Text(marker, "bold cyan"), words) if marker else words


def _small_print(message: Message) -> Iterator[Text]:
    if message.footer:
        yield Text(printable(message.footer), "dim" if message.body else "")
    if message.badge:
        yield _badge(message)


def _panel(message: Message) -> Panel:
    # The title goes inside, because on the border it would be cut short in a narrow window.
    parts: list[RenderableType] = [Text(one_line(message.title), "bold"), Text()] if message.title else []
    parts.append(_table(message.rows))
    if message.footer:
        parts += [Rule(style="dim"), Text(printable(message.footer))]
    border = _BORDERS.get(message.kind, "dim")
    return Panel(Group(*parts), title=_badge(message) or None, title_align="right", border_style=border)


def _table(rows: tuple[Row, ...]) -> Table:
    labels = Column(style="dim", max_width=_WIDEST_LABEL, overflow="fold")
    table = Table.grid(labels, Column(ratio=1, overflow="fold"), padding=(0, 2), expand=True)
    for row in rows:
        table.add_row(
            Text(one_line(row.label)), Text.assemble(one_line(row.text), (row.mark and f" {one_line(row.mark)}", "dim"))
        )
    return table


def _badge(message: Message) -> Text:
    return Text.assemble((message.badge, "bold yellow"))


def _hanging(marker: Text, content: RenderableType) -> Table:
    """What wraps stays clear of the marker."""
    table = Table.grid(Column(width=marker.cell_len, no_wrap=True), Column(overflow="fold"))
    table.add_row(marker, content)
    return table
