"""The chat page, and what it posts."""

from collections import defaultdict
from itertools import takewhile
from zoneinfo import ZoneInfo

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.transcript import Item, Transcript
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.core.conversation import Conversation
from sayso.core.profile import ZONE
from sayso.scaffold.inbound import inbox
from sayso.scaffold.turns.slash_commands import is_command
from sayso.store import Store


@reading
def page(store: Store, visit: Visit) -> Response:
    before, busy = visit.number("before"), bool(store.unhandled(visit.user))
    transcript = Transcript(store, visit.deps, visit.user, before)
    items = transcript.news()
    return pages.page(
        visit,
        "chat.html",
        items=items,
        latest=_start_of_the_reply(items, is_past=bool(before)),
        transcript=transcript,
        zone=transcript.zone,
        rival_zones=_rival_zones(visit, store.state(visit.user).chat),
        past=bool(before),
        busy=busy,
        unread=next((entry.seq for entry in store.undelivered(visit.user)), 0),
    )


def _start_of_the_reply(items: list[Item], *, is_past: bool) -> int:
    """Return the message that a page opens at: the last that asks something, or else the first since the user's."""
    reply = list(takewhile(lambda item: item.message, reversed(items)))
    asking = (item for item in reply if is_past or (item.message and item.message.asks))
    return next(asking, reply[-1]).seq if reply else 0


def _rival_zones(visit: Visit, chat: Conversation) -> tuple[str, ...]:
    """Return the browser's zone and ours, if they differ and the user has never said where they are."""
    if visit.browser_zone is None or chat.session.location or chat.profile.recall(ZONE, str):
        return ()
    zones = (visit.browser_zone, chat.local_zone)
    return zones if len({visit.deps.clock().astimezone(ZoneInfo(it)).utcoffset() for it in zones}) > 1 else ()


async def send(visit: Visit) -> Response:
    seen = await _note_shown(visit)
    focus = (await visit.connection.store.state()).chat.focus
    # Another tab may have shown a card that this one has not. Words typed here do not answer it.
    text = visit.text("text")
    direct = is_command(text.strip()) or (focus is not None and focus.seq <= seen)
    await visit.connection.receive(inbox.words(text, direct=direct), _key(visit))
    return visit.back_to_the_chat()


async def answer(visit: Visit) -> Response:
    """Take the form of a question. Each of its inputs is named "answer.FIELD.PART"."""
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in visit.given.items():
        match name.split("."):
            case ["answer", field, part]:
                answers[field][part] = text
    await _note_shown(visit)
    await visit.connection.receive(inbox.filled_form(visit.number("message"), answers), _key(visit))
    return visit.back_to_the_chat()


async def press(visit: Visit) -> Response:
    if not (action := visit.text("action")):
        raise RefusedError(400, "That press names no button.")
    await _note_shown(visit)
    await visit.connection.press(action, _key(visit))
    return visit.back_to_the_chat()


async def locate(visit: Visit) -> Response:
    try:
        latitude, longitude = float(visit.text("latitude")), float(visit.text("longitude"))
    except ValueError:
        raise RefusedError(400, "A location is a latitude and a longitude.") from None
    await _note_shown(visit)
    await visit.connection.receive(inbox.location(latitude, longitude), _key(visit))
    return visit.back_to_the_chat()


async def shown(visit: Visit) -> Response:
    await _note_shown(visit)
    return visit.back_to_the_chat()


async def move(visit: Visit) -> Response:
    await visit.connection.store.edit(visit.connection.route.enter)
    return visit.back_to_the_chat()


async def _note_shown(visit: Visit) -> int:
    """Log and return how far the page has shown. Every form says so, since a browser may run no scripts."""
    seen = visit.number("shown")
    undelivered = await visit.store.read(Store.undelivered, visit.user)
    if waiting := [entry.seq for entry in undelivered if entry.seq <= seen]:
        await visit.connection.delivered(waiting[-1])
    return seen


def _key(visit: Visit) -> str:
    if not (key := visit.text("key")):
        raise RefusedError(400, "That message has no id.")
    return f"web {key}"
