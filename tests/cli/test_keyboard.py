import pytest

from sayso.channels.keyboard import Keyboard, hints
from sayso.scaffold.inbound.inbox import BadMessageError
from tests.rig import ride


@pytest.fixture
async def ana(rig):
    return await rig.user()


@pytest.fixture
def keyboard(rig):
    return Keyboard(clock=lambda: rig.now.timestamp())


async def enter(keyboard, user, text, *answers):
    keyboard.begin()
    await user.connection.receive(keyboard.enter(text))
    await user.handled(*answers)
    for message in user.heard:
        keyboard.shown(message)


async def test_confirm_needs_a_card(keyboard, ana):
    with pytest.raises(BadMessageError, match="no card"):
        await enter(keyboard, ana, "/confirm")


async def test_a_confirm_begun_before_the_card_appeared_presses_nothing(keyboard, ana):
    keyboard.begin()
    keyboard.shown(await ana.say("Get me home", ride(dropoff="home")))
    with pytest.raises(BadMessageError, match="only just appeared"):
        keyboard.enter("/confirm")


async def test_a_card_that_replaces_another_takes_three_seconds_to_read(rig, keyboard, ana):
    await enter(keyboard, ana, "Get me home", ride(dropoff="home"))
    await rig.arm("surge")
    await enter(keyboard, ana, "/confirm")
    await rig.wait(2)
    with pytest.raises(BadMessageError, match="only just appeared"):
        await enter(keyboard, ana, "/confirm")
    assert await rig.bookings() == []
    await rig.wait(1)
    await enter(keyboard, ana, "/confirm")
    assert len(await rig.bookings()) == 1


async def test_a_double_confirm_does_not_take_the_card_that_waited_behind(rig, keyboard, ana):
    await enter(keyboard, ana, "Two rides", [ride(dropoff="home"), ride(dropoff="work")])
    await enter(keyboard, ana, "/confirm")
    assert ana.heard[-1].card
    with pytest.raises(BadMessageError, match="only just appeared"):
        await enter(keyboard, ana, "/confirm")


async def test_a_card_asked_for_after_a_receipt_replaces_nothing(rig, keyboard, ana):
    for place in ("home", "work"):
        await enter(keyboard, ana, f"To {place}", ride(dropoff=place))
        await enter(keyboard, ana, "/confirm")
    assert len(await rig.bookings()) == 2


async def test_the_hint_offers_yes_only_where_it_counts(ana):
    card = await ana.say("Get me home", ride(dropoff="home"))
    assert [word for word, _ in hints(card)] == ["yes", "no"]
    assert [word for word, _ in hints(card.but(card=card.card.but(press_only=True)))] == ["/confirm", "no"]


async def test_a_shortcut_is_typed_as_a_command_once_a_message_has_offered_it(keyboard, ana):
    with pytest.raises(BadMessageError, match="only after a message that offers it"):
        keyboard.enter("/repeat")
    await enter(keyboard, ana, "Get me home", ride(dropoff="home"))
    await enter(keyboard, ana, "yes")
    await enter(keyboard, ana, "/repeat")
    assert "How often" in ana.heard[-1].text
