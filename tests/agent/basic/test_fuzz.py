"""Whatever is typed gets a reply, and nothing but a yes to a card books."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.yes_no import Reply, read_reply
from tests.agent.basic.talk import heard, say_all
from tests.properties import examples, jumbles
from tests.rig import Rig

PIECES = (  # noqa: SIM905
    "get me|home|to|from|JFK|the airport|cab|cancel|my ride|at 7|by 9pm|tomorrow|for|3|999|people|XL|no wait|but|if|"
    "make it|how much|the cheapest|options|work account|I'm at|5 Broadway|my name is|Ana Silva|212 555 0123|home is|"
    "not|don't ask me|try again|where is|the|one|Passengers:|time is|and|,|.|?|:|(|\\|'|"
    "flight|hotel|London|back|Friday|3-10 March|two nights|kids|aged|the 9:40 pm one|non-stop|born|female|change|"
    "always|never|cap|$50|a day|otherwise|remember|as|forget my|remove|rule|this once|"
    "\n|\u00a6|\u0130|\u017f|\u0663|\U0001f695"
).split("|")


@pytest.mark.parametrize(
    ("sample", "booking"),
    [(False, ()), (True, ()), (True, ("Get me home at 9pm", "yes")), (True, ("fly to London on Friday", "1", "yes"))],
    ids=["new user", "known user", "ride booked", "flight booked"],
)
@examples(4)
@given(texts=st.lists(jumbles(PIECES, at_most=40, between=" ").map(str.strip), min_size=9, max_size=9, unique=True))
async def test_any_jumble_gets_a_reply_and_books_nothing(tmp_path_factory, sample, booking, texts):
    async with Rig(tmp_path_factory.mktemp("home"), scripted=False) as rig:
        user = await rig.user(sample=sample)
        if booking:
            await say_all(user, *booking)
        writes = await rig.writes()
        for text in texts:
            if text and Reply.ASSENT not in (read_reply(text), read_reply(text, "cancel")):
                assert await user.say(text), text
                assert "couldn't work that out" not in heard(user), text
        assert await rig.writes() == writes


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
