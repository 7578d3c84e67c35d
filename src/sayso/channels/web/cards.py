"""A card's own page, to which an assistant links. Looking and pressing here leave the conversation where it is."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from starlette.responses import RedirectResponse, Response

from sayso.channels.web import pages
from sayso.channels.web.button_state import ButtonState, button_state_of, supersedes
from sayso.channels.web.plan import own_step
from sayso.channels.web.sessions import CHANNEL
from sayso.channels.web.transcript import Item
from sayso.channels.web.visit import RefusedError, Visit, not_found, reading
from sayso.core.buttons import place_of
from sayso.core.entries import Entry, Received, Sent
from sayso.core.messages import Message, plan_of
from sayso.scaffold.inbound.connection import Connection
from sayso.scaffold.inbound.inbox import Route
from sayso.store import Store

_PATIENCE_SECONDS = 10
_ENTRIES_SEARCHED = 500


@reading
def page(store: Store, visit: Visit) -> Response:
    # Read first: a turn's messages commit no later than its end.
    busy = any(isinstance(it.fact, Received) and it.fact.press for it in store.unhandled(visit.user))
    step, state = own_step(store, visit), store.state(visit.user)
    response = pages.page(
        visit,
        "card.html",
        items=list(_items(store, visit, _since_the_card(store, visit.user, step.id))),
        step=step,
        busy=busy,
        channel=state.chat.channel,
        zone=state.chat.local_zone,
    )
    if busy:  # the address must differ from this one, or a browser only scrolls to the fragment
        response.headers["Refresh"] = f"1; url=/cards/{step.id}?fresh={visit.deps.new_id(8)}#latest"
    return response


async def press(visit: Visit) -> Response:
    """Take a press, and wait a little for what comes of it. The gate judges it as it does any other."""
    step = await visit.store.read(own_step, visit)
    if not (visit.text("action") and visit.text("key")):
        raise RefusedError(400, "That press names no button, or has no id.")
    connection = Connection(visit.store, visit.user, Route(CHANNEL, moves=False))
    await connection.press(visit.text("action"), f"card {visit.text('key')} {visit.text('action')}")
    with suppress(TimeoutError), connection.store.changes() as changed:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while await connection.store.unhandled():
                await changed()
    return RedirectResponse(f"/cards/{step.id}#latest", 303)


def _since_the_card(store: Store, user: str, step_id: str) -> list[tuple[Entry, Message]]:
    """Return the step's last card with whatever was sent in its turn, its plan's later news, and replies to presses."""
    entries = store.plan_entries(user, plan_of(step_id))
    of_the_plan = {it.seq: (it, it.fact) for it in entries if isinstance(it.fact, Sent)}
    cards = [it for it in of_the_plan.values() if it[1].message.step == step_id and it[1].message.needs_the_user]
    if not cards:
        raise not_found()
    card, sent = cards[-1]
    shown = {seq: (entry, fact.message) for seq, (entry, fact) in of_the_plan.items() if seq >= card.seq}
    presses = set()
    for entry in islice(store.log(user, sent.answers or card.seq), _ENTRIES_SEARCHED):
        match entry.fact:
            case Received(press=str(action)) if place_of(action) in shown or place_of(action) in of_the_plan:
                presses.add(entry.seq)
            case Sent(answers=int(turn), message=message) if turn in presses or turn == sent.answers:
                shown[entry.seq] = entry, message
    return [shown[seq] for seq in sorted(shown)]


def _items(store: Store, visit: Visit, sent: list[tuple[Entry, Message]]) -> Iterator[Item]:
    state = store.state(visit.user)
    for place, (entry, message) in enumerate(sent):
        superseded = any(supersedes(later, message) for _, later in sent[place + 1 :])
        standing: ButtonState | None = None
        if message.actions or message.calendar:
            standing = button_state_of(
                store, visit.deps, visit.user, state, entry.seq, message, superseded, on_any_channel=True
            )
        # Typed words belong to the conversation, so the page offers nothing that would send any.
        typeless = message.but(examples=(), fields=tuple(asked.but(inputs=()) for asked in message.fields))
        yield Item(entry.seq, entry.at, message=typeless, standing=standing)
