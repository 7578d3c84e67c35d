"""The line at the foot of the screen, which stays live while messages are printed above it."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle

from prompt_toolkit.application import Application, get_app_session
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import (
    BufferControl,
    CompletionsMenu,
    ConditionalContainer,
    FormattedTextControl,
    HSplit,
    Layout,
    Window,
)
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.styles import Style
from rich.console import Console, RenderableType

from sayso.channels.keyboard import QUIT
from sayso.channels.terminal.drawing import PROMPT
from sayso.scaffold.inbound.withholding import withhold

_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAME_SECONDS = 0.1
_STYLE = Style.from_dict(
    {
        "prompt": "bold ansicyan",
        "spinner": "ansicyan",
        "completion-menu": "bg:default fg:default",
        "completion-menu.completion.current": "bg:default fg:default reverse",
        "completion-menu.meta.completion": "bg:default fg:ansibrightblack",
        "completion-menu.meta.completion.current": "bg:default fg:default",
    }
)


class Prompt:
    def __init__(
        self,
        *,
        on_begin: Callable[[], None],
        on_enter: Callable[[str], None],
        commands: Mapping[str, str],
        history: Sequence[str],
    ) -> None:
        """`on_begin` is called at a line's first key, and `on_enter` at its last."""
        self.started = asyncio.Event()
        self._on_begin, self._on_enter = on_begin, on_enter
        self._typing = False
        self._spinner = ""
        self._console = Console(file=sys.stdout)  # the real one, even once it has been patched
        self._buffer = Buffer(
            multiline=False,
            history=InMemoryHistory(history),
            completer=_Commands(commands),
            complete_while_typing=True,
            on_text_changed=self._changed,
            accept_handler=self._accept,
        )
        if isinstance(output := get_app_session().output, Vt100_Output):
            output.enable_cpr = False  # we never need the cursor's row, and not every terminal answers
        self._app: Application[None] = Application(
            self._layout(), style=_STYLE, key_bindings=self._keys(), erase_when_done=True
        )

    async def run(self) -> None:
        """Until Ctrl-C, or the terminal goes."""
        with patch_stdout(), suppress(EOFError):  # patched for stray warnings only
            await self._app.run_async(pre_run=self.started.set, set_exception_handler=False)

    def print(self, renderable: RenderableType) -> None:
        """On the screen by the time it returns, which printing to the patched stdout would not be."""
        self._app.renderer.erase()
        self._console.print(renderable)
        self._app.invalidate()

    def take_keys(self) -> None:
        """Handle now whatever has been typed and not yet read."""
        while keys := self._app.input.read_keys():
            self._app.key_processor.feed_multiple(keys)
            self._app.key_processor.process_keys()

    async def spin_while(self, busy: Callable[[], bool]) -> None:
        for frame in cycle(_FRAMES):
            await asyncio.sleep(_FRAME_SECONDS)
            if (spinner := frame if busy() else "") != self._spinner:
                self._spinner = spinner
                self._app.invalidate()

    def _changed(self, buffer: Buffer) -> None:
        if buffer.text and not self._typing:
            self._on_begin()
        self._typing = bool(buffer.text)

    def _accept(self, buffer: Buffer) -> bool:
        if buffer.text.strip():
            self._on_enter(buffer.text)
            buffer.document = Document(withhold(buffer.text).text)  # which is what the history keeps
        self._typing = False
        return False  # do not keep the text

    def _layout(self) -> Layout:
        spinner = FormattedTextControl(lambda: [("class:spinner", self._spinner), ("", " Working…")])
        entry = Window(
            BufferControl(self._buffer),
            get_line_prefix=lambda line, wraps: [("class:prompt", " " * len(PROMPT) if line or wraps else PROMPT)],
            wrap_lines=True,
            dont_extend_height=True,
        )
        spinning = ConditionalContainer(Window(spinner, height=1), Condition(lambda: bool(self._spinner)))
        return Layout(HSplit([spinning, entry, CompletionsMenu()]), focused_element=entry)

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("c-c")(lambda event: event.app.exit())
        keys.add("<sigint>")(lambda event: event.app.exit())
        keys.add("c-d", filter=Condition(lambda: not self._buffer.text))(lambda _: self._on_enter(QUIT))
        return keys


class _Commands(Completer):
    def __init__(self, commands: Mapping[str, str]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        for name, does in self._commands.items():
            if typed and name.startswith(typed.lower()):
                yield Completion(name, -len(typed), display_meta=does)
