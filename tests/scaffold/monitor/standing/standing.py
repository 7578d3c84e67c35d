"""What the tests of standing requests share."""

from datetime import UTC, datetime, timedelta

from tests.rig import NEW_YORK, call, ride

WEEKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"


def commute(repeat=WEEKDAYS, **fields):
    usual = {"pickup": "home", "dropoff": "work", "time": "2026-06-11T08:00", "time_means": "departure"}
    return ride(repeat=repeat, **usual | fields)


def finta(**fields):
    return call("find_table", **{"restaurant": "Trattoria Finta", "time": "2026-06-12T19:30", "party": 2} | fields)


def to_los_angeles(**fields):
    return call("find_flight", **{"origin": "JFK", "destination": "LAX", "depart": "2026-06-20"} | fields)


def meeting(**fields):
    return call("find_meeting", **({} if "step" in fields else {"link": "https://cal.com/sample/intro"}) | fields)


def saved(user):
    return user.rig.store.state(user.name).chat.profile.standing


async def save(user, answer, words="please"):
    """Make or change a standing request, and return its id."""
    card = await user.say(words, answer)
    assert card.confirm, card.text
    receipt = await user.press(card.actions[0])
    assert any(it.kind == "receipt" for it in user.heard), receipt.text
    return user.facts("profile.edited")[-1].edit.add[0].id


async def book(user, answer, option="1"):
    message = await user.say("book it for me", answer)
    card = message if message.confirm else await user.say(option)
    await user.press(card.actions[0])
    return next(it for it in user.heard if it.kind == "receipt")


async def confirm(user, card):
    """Press a card's button, and that of the fresh one that comes if it has expired."""
    answer = await user.press(card.actions[0])
    return await user.press(answer.actions[0]) if answer.confirm and answer.step == card.step else answer


def local(*moment):
    return datetime(*moment, tzinfo=NEW_YORK).astimezone(UTC)


async def run_until(user, *moment):
    """Run the monitor at each time that something is due, and return what the user hears on the way."""
    rig, end = user.rig, local(*moment)
    while True:
        while checks := await rig.scheduler.take():
            for check in checks:
                await rig.scheduler.run(check)
        if rig.now >= end:
            return await user.listen()
        now, rig.now = rig.now, end
        due = [check.due_at for check in rig.store.due_checks.due()]
        rig.now = max(min([end, *due]), now + timedelta(seconds=1))


def cards(messages):
    return [it for it in messages if it.card]


def sent_at(user, message):
    """When a message was sent, on the user's clock."""
    entries = (it for it in user.rig.store.log(user.name) if it.fact.kind == "message.sent")
    return next(it.at for it in entries if it.fact.message == message).astimezone(NEW_YORK).strftime("%a %d %H:%M")


def shortcut(message, label):
    return next(it for it in message.shortcuts if it.label == label)
