"""Whatever is typed gets a reply, and nothing but a yes to a card books."""

import random

import pytest

from sayso.core.yes_no import Reply, read_reply
from tests.agent.basic.talk import heard, say_all

PIECES = (  # noqa: SIM905
    "get me|home|to|from|JFK|the airport|cab|cancel|my ride|at 7|by 9pm|tomorrow|for|3|999|people|XL|no wait|but|if|"
    "make it|how much|the cheapest|options|work account|I'm at|5 Broadway|my name is|Ana Silva|212 555 0123|home is|"
    "not|don't ask me|try again|where is|the|one|Passengers:|time is|and|,|.|?|:|(|\\|'|"
    "flight|hotel|London|back|Friday|3-10 March|two nights|kids|aged|the 9:40 pm one|non-stop|born|female|change|"
    "always|never|cap|$50|a day|otherwise|remember|as|forget my|remove|rule|this once|"
    "\n|\u00a6|\u0130|\u017f|\u0663|\U0001f695"
).split("|")


@pytest.mark.parametrize("seed", range(4))
async def test_any_jumble_gets_a_reply_and_books_nothing(basic, seed):
    chance = random.Random(seed)
    user = await basic.user(sample=bool(seed % 2))
    if seed == 1:
        await user.say("Get me home at 9pm")
        await user.say("yes")
    if seed == 3:
        await say_all(user, "fly to London on Friday", "1", "yes")
    writes = await basic.writes()
    for _ in range(40):
        text = " ".join(chance.choices(PIECES, k=chance.choice([1, 2, 3, 5, 8, 40]))).strip()
        if text and Reply.ASSENT not in (read_reply(text), read_reply(text, "cancel")):
            assert await user.say(text), text
            assert "couldn't work that out" not in heard(user), text
    assert await basic.writes() == writes


@pytest.mark.parametrize(
    "unit",
    [
        "to ",
        "1",
        "a",
        "at 7 ",
        "hi ",
        "cancel ",
        ", ",
        "home is ",
        "a@b.",
        "kids 1, ",
        "the ",
        "always ",
        "remember as ",
        "cap $1 ",
        "never a or ",
    ],
)
async def test_a_long_repetitive_message_is_answered(ana, unit):
    for length in (499, 8000):
        assert await ana.say((unit * length)[: length - 1] + "x")
