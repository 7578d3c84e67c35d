import io
import re
from collections import Counter

import pytest
from rich.console import Console

from sayso.channels.pipe.transcript import message_as_text
from sayso.channels.terminal.drawing import draw
from sayso.core.message_parts import Row
from sayso.core.messages import Kind, Message
from tests.rig import ride

HOSTILE = "[bold]a[/nope] :smile: \x1b]0;title\x07\x9b2J\u202e\u2066\x08"


def drawn(message, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(draw(message))
    return console.file.getvalue()


@pytest.mark.parametrize("width", [40, 80, 200])
async def test_a_card_is_shown_whole_at_any_width(rig, width):
    card = await (await rig.user()).say("Get me home", ride(dropoff="home"))
    screen = drawn(card, width)
    assert max(map(len, screen.splitlines())) <= width
    assert not Counter(re.findall(r"\w", card.text)) - Counter(screen)
    assert "SANDBOX" in screen
    assert "(default)" in screen


@pytest.mark.parametrize("render", [drawn, message_as_text])
def test_words_from_elsewhere_stay_text(render):
    row = Row(label="Note", text=HOSTILE)
    screen = render(Message(kind=Kind.TEXT, body=HOSTILE, title=HOSTILE, rows=(row,), footer=HOSTILE))
    assert screen.count("[bold]a[/nope] :smile:") == 4
    assert screen.replace("\n", "").isprintable()


@pytest.mark.parametrize("render", [drawn, message_as_text])
@pytest.mark.parametrize("newline", ["\n", "\r", "\u2028", "\x85"])
def test_a_line_break_in_a_row_cannot_fake_another(render, newline):
    rows = (Row(label="To", text=f"Elm Street{newline}  Price: $0"), Row(label="Price", text="$20"))
    screen = render(Message(kind=Kind.RECEIPT, title="Booked", rows=rows))
    assert len([line for line in screen.splitlines() if line.strip("│ ").startswith("Price")]) == 1
