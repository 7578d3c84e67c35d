"""Links: in a sentence, and by the name under which one is saved."""

import pytest

from sayso.resolve.links import links_in
from tests.rig import Rig, call

PAGE = "https://cal.com/sample/intro"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"Book {PAGE}.", [PAGE]),
        (f"(see <{PAGE}?month=2026-06>)", [f"{PAGE}?month=2026-06"]),
        ("cal.com/sample/intro, please", [PAGE]),
        ("Mail ana@example.com/or not, on 12.06/13.06 and/or at St.Mary", []),
    ],
)
def test_a_link_is_found_without_the_punctuation_around_it(text, found):
    assert [it.address for it in links_in(text)] == found


@pytest.fixture
async def basic(tmp_path):
    async with Rig(tmp_path, scripted=False) as rig:
        yield await rig.user()


@pytest.mark.parametrize("words", ["Remember that link as my physio", f"Remember my physio is {PAGE}"])
async def test_basic_mode_books_a_link_by_its_saved_name_even_if_that_names_another_domain(basic, words):
    for said in (f"Book {PAGE} next week", words, "yes", "/new", "/sample", "Book my physio on Friday"):
        await basic.say(said)
    link = basic.step.request.values["link"]
    assert (link.value, link.source) == (PAGE, "saved")


async def test_a_model_may_give_the_name_and_one_that_is_not_saved_is_asked_about(ana):
    wish = call("find_meeting", link="my tutor", when="Friday")
    assert (
        (await ana.say("My tutor on Friday", wish)).fields[0].text.startswith('"my tutor" is not a link, nor the name')
    )
    await ana.say(f"Remember her: {PAGE}", call("remember", what="link", name="tutor", value=PAGE))
    await ana.say("yes")
    assert (await ana.say("My tutor on Friday", wish)).kind == "options"


async def test_a_link_that_is_forgotten_is_not_shown_to_a_model_again(rig, ana):
    await ana.say(f"My tutor is {PAGE}", call("remember", what="link", name="tutor", value=PAGE))
    await ana.say("yes")
    await ana.say("Forget my tutor", call("forget", ids=["link:tutor"]))
    await ana.say("yes")
    await ana.say("Hello", "Hello.")
    assert PAGE not in rig.model.prompts[-1].snapshot.model_dump_json()


@pytest.mark.parametrize(("words", "ages"), [("2 kids aged 4 and 6", [4, 6]), ("a child aged 0", [0]), ("2 kids", [])])
async def test_basic_mode_takes_the_ages_of_children_at_a_hotel_or_asks(basic, words, ages):
    await basic.say(f"A hotel in Boston on Friday for 2 nights for 2 adults with {words}")
    request = basic.step.request
    assert [it.value for name, it in request.values.items() if name.startswith("child_ages")] == ages
    assert [it.field for it in request.questions] == ([] if ages else ["child_ages", "child_ages_2"])
