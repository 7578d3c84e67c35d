"""Live updates, as server-sent events. A stream only reads, so any number of tabs can follow one conversation."""

import json
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.responses import Response, StreamingResponse

from sayso.channels.web import pages, sessions
from sayso.channels.web.transcript import Item, Transcript
from sayso.channels.web.visit import RefusedError, Visit
from sayso.store import Store, StoreError

MOST_STREAMS = 16
_TICK_SECONDS = 0.5
_HEARTBEAT_SECONDS = 15  # proxies close a silent connection


class Streams:
    def __init__(self) -> None:
        self._open: Counter[str] = Counter()

    async def open(self, visit: Visit) -> Response:
        if self._open[visit.user] >= MOST_STREAMS:
            raise RefusedError(429, f"You have {MOST_STREAMS} windows open, which is the limit.")
        events = self._counted(visit, visit.number("after"))
        return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def _counted(self, visit: Visit, after: int) -> AsyncIterator[str]:
        self._open[visit.user] += 1
        try:
            with suppress(StoreError):  # the page reconnects, and is then told
                async for event in _events(visit, after):
                    yield event
        finally:
            self._open -= Counter([visit.user])


async def _events(visit: Visit, after: int) -> AsyncIterator[str]:
    """Yield each update. The page has the messages up to `after`, so those are sent only for their buttons."""
    transcript, told, spoke_at = await visit.store.read(Transcript, visit.deps, visit.user), None, time.monotonic()

    def look(store: Store) -> tuple[bool, list[Item]]:
        busy = bool(store.unhandled(visit.user))  # read first: a turn's messages commit no later than its end
        return busy, [item for item in transcript.news() if item.seq > after or item.standing]

    def has_a_card_expired() -> bool:
        return bool(transcript.holds_until and transcript.holds_until <= visit.deps.clock())

    with visit.connection.store.changes() as changed:
        is_news, busy = True, False
        while not (visit.request.app.state.is_stopping() or await visit.request.is_disconnected()):
            news: list[Item] = []
            if is_news or has_a_card_expired():  # otherwise the database is left alone
                if not await sessions.owner(visit.store, visit.secret):
                    return
                busy, news = await visit.store.read(look)
            status = {
                "busy": busy,
                "elsewhere": transcript.elsewhere,
                "first": transcript.first if transcript.has_earlier else 0,
                "token": sessions.token_for(visit.secret),
            }
            if news or status != told or time.monotonic() - spoke_at > _HEARTBEAT_SECONDS:
                items = [pages.fragment(visit, "item.html", item=it, zone=transcript.zone, shown=it.seq) for it in news]
                yield f"data: {json.dumps(status | {'items': items})}\n\n"
                told, spoke_at = status, time.monotonic()
            is_news = await changed(_TICK_SECONDS)
