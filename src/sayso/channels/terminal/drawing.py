"""Messages as Rich renderables. Every word goes in as `Text`, never as a string, which Rich would read as markup."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from sayso.channels.keyboard import hints
from sayso.channels.terminal import tables
from sayso.core.messages import Action, Kind, Message
from sayso.core.text import one_line, printable

PROMPT = "❯ "  # noqa: RUF001

_WIDEST = 88  # longer lines are hard to read, however wide the window
# Each has its own sign as well as a colour, for when there is none.
_SIGNS = {Kind.NOTICE: ("•", "cyan"), Kind.ERROR: ("!", "bold red"), Kind.QUESTION: ("?", "bold cyan")}
_BORDERS = {Kind.PROPOSAL: "cyan", Kind.RECEIPT: "green"}
_COMMAND = r"(?<!\S)/[a-z]+\b"


def draw(message: Message) -> RenderableType:
    return Constrain(Group(*_parts(message), Text()), _WIDEST)


def draw_typed(text: str) -> RenderableType:
    return Group(_hanging(Text(PROMPT, "bold cyan"), Text(printable(text), "bold")), Text())


def _parts(message: Message) -> Iterator[RenderableType]:
    prose: list[RenderableType] = [*_prose(message.body)]
    prose += (_hanging(Text("  "), Group(*_prose(example))) for example in message.examples)
    if not message.title:
        prose += (*_contents(message), *_tracker(message), *_small_print(message))
        prose += [_badge(message)] if message.badge else []
    elif message.card:
        prose += _tracker(message)
    if prose:
        sign, style = _SIGNS.get(message.kind, (" ", ""))
        yield _hanging(Text(f"{sign} ", style), Group(*prose))
    if message.title:
        yield _panel(message)
        yield from () if message.card else (_hanging(Text("  "), tracker) for tracker in _tracker(message))
    if buttons := hints(message):
        choices = (Text.assemble((word, "bold cyan"), note) for word, note in buttons)
        yield Padding(Text.assemble("Type ", Text(" or ").join(choices)), (0, 0, 0, 2), expand=False)


def _prose(text: str) -> Iterator[Text]:
    for line in printable(text).splitlines():
        words = Text(line)
        words.highlight_regex(_COMMAND, "cyan")
        yield words


def _contents(message: Message) -> Iterator[RenderableType]:
    if message.rows:
        yield tables.of_rows(message.rows)
    if message.options:
        yield tables.of_options(message.options)
    if message.agenda:
        yield tables.of_agenda(message.agenda)
    for asked in message.fields:
        yield from _prose(asked.text)
        yield from _choices(message.answers_to(asked))
    yield from _choices(message.other_choices)


def _choices(actions: Iterable[Action]) -> Iterator[RenderableType]:
    for action in actions:
        words = Text.assemble(one_line(action.label), (action.detail and f": {one_line(action.detail)}", "dim"))
        yield _hanging(Text(f"  {action.number}. ", "bold cyan"), words)


def _tracker(message: Message) -> list[RenderableType]:
    return [tables.of_tracker(message.tracker)] if message.tracker else []


def _small_print(message: Message) -> Iterator[Text]:
    yield from (Text(one_line(warning), "bold yellow") for warning in message.warnings)
    if message.footer:
        yield Text(printable(message.footer), "dim" if message.body and not message.title else "")


def _panel(message: Message) -> Panel:
    # The title goes inside, because on the border it would be cut short in a narrow window.
    parts: list[RenderableType] = [Text(one_line(message.title), "bold"), Text(), *_contents(message)]
    if small_print := list(_small_print(message)):
        parts += [Rule(style="dim"), *small_print]
    border = "red" if message.card and message.card.is_destructive else _BORDERS.get(message.kind, "dim")
    return Panel(Group(*parts), title=_badge(message) or None, title_align="right", border_style=border)


def _badge(message: Message) -> Text:
    return Text.assemble((message.badge, "bold yellow"))


def _hanging(marker: Text, content: RenderableType) -> Table:
    """What wraps stays clear of the marker."""
    table = Table.grid(Column(width=marker.cell_len, no_wrap=True), Column(overflow="fold"))
    table.add_row(marker, content)
    return table
