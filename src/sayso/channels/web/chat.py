"""The chat page, and what it posts."""

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.transcript import Transcript
from sayso.channels.web.visit import RefusedError, Visit


async def page(visit: Visit) -> Response:
    before, busy = visit.number("before"), visit.connection.busy
    transcript = Transcript(visit.deps, visit.user, before)
    return pages.page(
        visit,
        "chat.html",
        items=transcript.news(),
        transcript=transcript,
        zone=transcript.zone,
        past=bool(before),
        busy=busy,
        unread=next((entry.seq for entry in visit.deps.store.undelivered(visit.user)), 0),
    )


async def send(visit: Visit) -> Response:
    seen = _note_shown(visit)
    focus = visit.deps.store.state(visit.user).chat.focus
    # Another tab may have shown a card that this one has not. Words typed here do not answer it.
    visit.connection.send(visit.text("text"), _key(visit), direct=focus is not None and focus.seq <= seen)
    return visit.back_to_the_chat()


async def press(visit: Visit) -> Response:
    if not (action := visit.text("action")):
        raise RefusedError(400, "That press names no button.")
    _note_shown(visit)
    visit.connection.press(action, _key(visit))
    return visit.back_to_the_chat()


async def locate(visit: Visit) -> Response:
    try:
        latitude, longitude = float(visit.text("latitude")), float(visit.text("longitude"))
    except ValueError:
        raise RefusedError(400, "A location is a latitude and a longitude.") from None
    _note_shown(visit)
    visit.connection.locate(latitude, longitude, key=_key(visit))
    return visit.back_to_the_chat()


async def shown(visit: Visit) -> Response:
    _note_shown(visit)
    return visit.back_to_the_chat()


async def move(visit: Visit) -> Response:
    visit.connection.move_here()
    return visit.back_to_the_chat()


def _note_shown(visit: Visit) -> int:
    """Every form says how far its page has shown, which is all that a browser without scripts can tell us."""
    seen = visit.number("shown")
    if waiting := [entry.seq for entry in visit.deps.store.undelivered(visit.user) if entry.seq <= seen]:
        visit.connection.delivered(waiting[-1])
    return seen


def _key(visit: Visit) -> str:
    if not (key := visit.text("key")):
        raise RefusedError(400, "That message has no id.")
    return f"web {key}"
