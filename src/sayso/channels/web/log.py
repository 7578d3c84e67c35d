"""The log page."""

import asyncio
import json

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.visit import Visit
from sayso.reports.export import entry_as_json
from sayso.store import Store, StoreError

_ENTRIES_A_PAGE = 50


async def page(visit: Visit) -> Response:
    before = visit.number("before")
    # This reads the whole chain, so it takes none of the threads that everyone's reads share.
    [(_, length, fault)] = await asyncio.to_thread(
        list, visit.store.blocking.verify(visit.user, with_projections=False)
    )
    return await visit.store.read(_log_page, visit, before, length, fault)


def _log_page(store: Store, visit: Visit, before: int, length: int, fault: str | None) -> Response:
    try:
        entries = store.latest(visit.user, _ENTRIES_A_PAGE + 1, before=before)
    except StoreError:
        if fault is None:
            raise
        entries = []
    rows = [
        (entry, json.dumps(entry_as_json(visit.user, entry)["body"], indent=2, ensure_ascii=False))
        for entry in entries[:_ENTRIES_A_PAGE]
    ]
    older = rows[-1][0].seq if len(entries) > _ENTRIES_A_PAGE else 0
    return pages.page(
        visit,
        "log.html",
        rows=rows,
        length=length,
        fault=fault,
        paged=bool(before),
        older=older,
        zone=_zone(store, visit),
    )


def _zone(store: Store, visit: Visit) -> str:
    return store.state(visit.user).chat.local_zone
