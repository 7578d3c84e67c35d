"""The list of plans, by the date of the thing itself."""

from itertools import islice
from urllib.parse import urlencode

from starlette.responses import Response

from sayso.channels.web import pages
from sayso.channels.web.visit import RefusedError, Visit, reading
from sayso.core.plans import Plan
from sayso.core.standing import standing_of
from sayso.core.standing_requests import schedule
from sayso.core.text import one_line
from sayso.reports.plan_summary import Shelf, Summary
from sayso.reports.plans import real_plans
from sayso.scaffold.render.standing.words import how_it_stands
from sayso.store import Store

# Plans are encrypted, so each must be opened to be sorted or searched. A page reads this many, and every open one.
MOST_LISTED = 200
MOST_SEARCHED = 500
_LONGEST_SEARCH = 100
_A_PAGE = 50
_IN_THE_OVERVIEW = {Shelf.PAST: 10, Shelf.CANCELLED: 3, Shelf.DROPPED: 0}


@reading
def page(store: Store, visit: Visit) -> Response:
    search, only = one_line(visit.text("q")), _shelf_asked_for(visit)
    if len(search) > _LONGEST_SEARCH:
        raise RefusedError(400, f"A search may be {_LONGEST_SEARCH} characters long.")
    before, skip = visit.number("before"), visit.number("skip") if only else 0
    most = MOST_SEARCHED if search else MOST_LISTED
    plans, older = _read(store, visit.user, before, most)
    shelves, state = _shelved(visit, plans, search), store.state(visit.user)
    requests = [] if search or only or before else schedule.current(state)

    def link(**changes: object) -> str:
        query = {"q": search, "show": only, "before": before} | changes
        return f"/plans?{urlencode({name: value for name, value in query.items() if value})}"

    return pages.page(
        visit,
        "plans.html",
        shelves={shelf: found for shelf, found in shelves.items() if only in (None, shelf)},
        limits={only: _A_PAGE} if only else _IN_THE_OVERVIEW,
        search=search,
        only=only,
        skip=skip,
        before=before,
        older=older,
        most_read=most,
        link=link,
        standing_of=standing_of,
        requests={it.id: (it.text, how_it_stands(state, it)) for it in requests},
        now=visit.deps.clock(),
        zone=state.chat.local_zone,
    )


def _shelf_asked_for(visit: Visit) -> Shelf | None:
    try:
        return Shelf(visit.text("show")) if visit.text("show") else None
    except ValueError:
        raise RefusedError(400, f'"show" must be one of: {", ".join(Shelf)}.') from None


def _read(store: Store, user: str, before: int, most: int) -> tuple[list[Plan], Plan | None]:
    """Return one stretch of plans and, if there are older ones, the last of it. The first has every open plan too."""
    stretch = list(islice(store.plans(user, before=before), most + 1))
    last = stretch[most - 1] if len(stretch) > most else None
    active = store.state(user).plans
    ended = [plan for plan in stretch[:most] if plan.id not in active]
    return ended if before else [*reversed(list(active.values())), *ended], last


def _shelved(visit: Visit, newest_first: list[Plan], search: str) -> dict[Shelf, list[Summary]]:
    shelves: dict[Shelf, list[Summary]] = {shelf: [] for shelf in Shelf}
    now = visit.deps.clock()
    for summary in map(Summary, real_plans(newest_first)):
        if not search or summary.matches(search):
            shelves[summary.shelf(now)].append(summary)
    for shelf in (Shelf.UPCOMING, Shelf.PAST, Shelf.CANCELLED):
        shelves[shelf].sort(key=lambda summary: summary.starts_at, reverse=shelf is not Shelf.UPCOMING)
    return shelves
