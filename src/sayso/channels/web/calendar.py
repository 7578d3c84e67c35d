"""A booking's calendar file, and the private feed that a calendar app subscribes to."""

import secrets
from itertools import islice

from starlette.responses import RedirectResponse, Response

from sayso.channels.web import pages
from sayso.channels.web.plan import own_step
from sayso.channels.web.visit import RefusedError, Visit, not_found, reading
from sayso.reports.calendar import as_feed, as_icalendar, calendar_of
from sayso.store import Store
from sayso.store.identities import FEED

NEWEST_IN_A_FEED = 100
"""A feed holds the bookings of every open plan, and those of this many of the newest."""


@reading
def file(store: Store, visit: Visit) -> Response:
    """Give the booking as it stands now, so that an old receipt cannot put a cancelled one in a diary."""
    if (booked := calendar_of(own_step(store, visit))) is None:
        raise not_found()
    saved_as = {"Content-Disposition": 'attachment; filename="booking.ics"'}
    return Response(as_icalendar([booked]), media_type="text/calendar", headers=saved_as)


@reading
def feed(store: Store, visit: Visit) -> Response:
    """Give the feed of whoever the address belongs to. A cookie is neither needed nor heeded."""
    user = store.identities.owner(FEED, visit.request.path_params["code"])
    if user is None or (state := store.state(user)).chat.welcome is False:
        raise RefusedError(404, "There is no calendar at this address. It may have been replaced or revoked.")
    newest = {plan.id: plan for plan in islice(store.plans(user), NEWEST_IN_A_FEED)}
    return Response(as_feed({**newest, **state.plans}.values()), media_type="text/calendar")


@reading
def page(store: Store, visit: Visit) -> Response:
    return _page(visit, has_feed=store.identities.has_feed(visit.user))


async def make_feed(visit: Visit) -> Response:
    """Replace any feed with a new one. Only a hash of its address is kept, so this answer alone can show it."""
    code = secrets.token_hex(20)

    def replace(store: Store) -> None:
        store.identities.revoke(visit.user, FEED)
        store.identities.bind(FEED, code, visit.user)

    await visit.store.write(visit.user, replace)
    return _page(visit, has_feed=True, address=f"{visit.site}/feed/{code}.ics")


async def revoke_feed(visit: Visit) -> Response:
    await visit.store.write(visit.user, lambda store: store.identities.revoke(visit.user, FEED))
    return RedirectResponse("/calendar", 303)


def _page(visit: Visit, *, has_feed: bool, address: str = "") -> Response:
    is_public = visit.deps.public_url is not None
    return pages.page(
        visit, "calendar.html", has_feed=has_feed, address=address, is_public=is_public, newest=NEWEST_IN_A_FEED
    )
