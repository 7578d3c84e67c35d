"""The Log page. It checks only the rows that it reads, so a long log costs no more than a short one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.log_sentences import Narrator, Sentence
from sayso.channels.web.visit import Visit, reading
from sayso.core.entries import Entry
from sayso.core.plans import Plan, Step
from sayso.store import Audited, Flaw, Store, StoreError

_LINES_A_PAGE = 50
_ENTRIES_A_PAGE = 400
_ENTRIES_FOR_CONTEXT = 50


@dataclass(frozen=True)
class Line:
    """One entry, or a run of entries that have the same flaw and nothing to show."""

    newest: int
    oldest: int
    entry: Entry | None
    flaw: Flaw | None
    sentence: Sentence | None = None
    step: Step | None = None


@reading
def page(store: Store, visit: Visit) -> Response:
    before, is_raw = visit.number("before"), bool(visit.text("raw"))
    most = _LINES_A_PAGE if is_raw else _ENTRIES_A_PAGE
    read = list(islice(store.audited(visit.user, before=before), most + _ENTRIES_FOR_CONTEXT))
    narrator = Narrator(visit.deps, (it.entry for it in read if it.entry))
    every = _lines(store, visit.user, read[:most], narrator)
    lines = list(islice((it for it in every if is_raw or it.sentence or it.flaw), _LINES_A_PAGE))
    checked = [it.seq for it in read[:most] if len(lines) < _LINES_A_PAGE or it.seq >= lines[-1].oldest]
    zone = visit.browser_zone or store.state(visit.user).chat.local_zone
    return pages.page(
        visit,
        "log.html",
        days=_by_day(_merged(lines), zone),
        checked=checked,
        is_flawed=any(line.flaw for line in lines),
        is_raw=is_raw,
        before=before,
        older=checked[-1] if len(checked) < len(read) else 0,
        zone=zone,
    )


def _lines(store: Store, user: str, read: list[Audited], narrator: Narrator) -> Iterator[Line]:
    @cache
    def plan(plan_id: str) -> Plan | None:
        with suppress(StoreError):  # a damaged projection must not hide the log
            return store.plan(user, plan_id)
        return None

    for seq, entry, flaw in read:
        about = plan(plan_id) if entry and (plan_id := entry.fact.about()) else None
        step = about.steps.get(entry.fact.step_id() or "") if entry and about else None
        yield Line(seq, seq, entry, flaw, narrator.sentence(entry, step) if entry else None, step)


def _merged(lines: Iterable[Line]) -> list[Line]:
    """Make one line of each run of entries that are missing, or that are altered."""
    merged: list[Line] = []
    for line in lines:
        last = merged[-1] if merged else None
        if last and not (last.entry or line.entry) and (last.flaw, last.oldest) == (line.flaw, line.newest + 1):
            merged[-1] = replace(last, oldest=line.oldest)
        else:
            merged.append(line)
    return merged


def _by_day(lines: list[Line], zone: str) -> list[tuple[Entry | None, list[Line]]]:
    """Group lines under the first entry of each day. A line with no time to be trusted stays with its neighbours."""
    days: list[tuple[Entry | None, list[Line]]] = []
    current: date | None = None
    for line in lines:
        day = line.entry.at.astimezone(ZoneInfo(zone)).date() if line.entry and not line.flaw else current
        if not days or day != current:
            days.append((line.entry if day else None, []))
        days[-1][1].append(line)
        current = day
    return days
