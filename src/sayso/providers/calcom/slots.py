"""Free times, as offers. A page that cannot be booked from here is one offer, to book it oneself."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from zoneinfo import ZoneInfo

from sayso.domains.meeting import LINK, WHEN
from sayso.kit import Failure, Occasion, Offer, Offers, Price, Refusal, Term, Window
from sayso.providers.calcom import api, links, locations, pages
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.calcom.forms import Form
from sayso.providers.calcom.links import Link
from sayso.providers.calcom.pages import Page
from sayso.providers.shared.offers import first_screen_then_more, spread, stated
from sayso.providers.shared.visits import BY_HAND, SELF_BOOKED, booking_fact, in_utc

_LONGEST_RANGE = timedelta(days=62)
_MOST_IN_RESERVE = 200
_OWN_FEES = Term(label="Fees", text="Cal.com takes nothing, but does not say whether the host charges in person")


async def search(call: CalcomCall) -> Offers:
    link = links.read(call.values[LINK])
    page = await pages.find(call, link)
    if page is None:
        return _hand_off(link, "Meeting", await pages.undescribed(call, link))
    if obstacle := page.obstacle or Form(page).obstacle:
        return _hand_off(page.link, page.title, obstacle, Price.exactly(page.price) if page.price.amount else None)
    return shortlisted(call, await free_times(call, page), partial(_to_book, call, page))


async def quote(call: CalcomCall, offer: Offer) -> Offer:
    page = await pages.find(call, links.read(f"https://{offer.seller}"))
    if page is None or page.obstacle or Form(page).obstacle:
        raise Refusal(Failure.EXPIRED, "it can no longer be booked from here")
    return _to_book(call, page, await still_free(call, page, offer))


async def free_times(call: CalcomCall, page: Page, moving: str | None = None) -> list[datetime]:
    """Return the times that fit, in order. `moving` is the uid of a booking that need not stand in the way."""
    window = call.values[WHEN]
    since = max(window.start, call.now)
    free = await _free(call, page, since, min(window.end, since + _LONGEST_RANGE), moving)
    if not (fitting := list(filter(window.holds, free))):
        raise Refusal(Failure.UNAVAILABLE, "it has nothing free then")
    return fitting


def shortlisted(call: CalcomCall, starts: Sequence[datetime], offer: Callable[[datetime], Offer]) -> Offers:
    """Offer the best of these times, with a fair sample of the rest in reserve."""
    pick = partial(_best, starts, call.values[WHEN])
    return Offers(
        items=tuple(map(offer, first_screen_then_more(pick))), details=tuple(map(offer, pick(_MOST_IN_RESERVE)))
    )


async def still_free(call: CalcomCall, page: Page, offer: Offer, moving: str | None = None) -> datetime:
    start = offer.itinerary[0].starts_at
    if start not in await _free(call, page, start, start, moving):
        raise Refusal(Failure.EXPIRED, "it no longer has that time free")
    return start


def offer_at(call: CalcomCall, page: Page, start: datetime, address: str | None) -> Offer:
    """Make the offer of a time, with the terms that a new booking and a moved one share."""
    zone, by_hand = call.values[WHEN].zone, page.needs_accepting(start, call.now)
    meeting = Occasion(starts_at=start, ends_at=start + page.length, zone=zone, title=page.title)
    terms = stated(
        {"Length": f"{page.length // timedelta(minutes=1)} min", "Moving": page.moving(start, call.now, zone)}
    )
    return Offer(
        key=f"{page.id} {in_utc(start)}",
        title=page.title,
        seller=str(page.link),
        price=Price.exactly(page.price),
        cancellation="Free" if page.can_be_cancelled else "Only by asking the host",
        terms=(*terms, BY_HAND) if by_hand else terms,
        facts=(Term(label="Meeting", text=page.title), booking_fact(by_hand=by_hand)),
        itinerary=(meeting.but(origin=address, destination=address),),
        private={"page": page.id},
    )


def _to_book(call: CalcomCall, page: Page, start: datetime) -> Offer:
    places = locations.of(page)
    offer, where = offer_at(call, page, start, places.address), Term(label="Where", text=places.text)
    notes = stated({"Other places": "The page itself offers more" if places.left_out and places.by_name else None})
    terms = offer.terms if places.questions else (where, *offer.terms)
    return Form(page).put_on(offer.but(terms=terms, facts=(*offer.facts, where), notes=(_OWN_FEES, *notes)))


def _hand_off(link: Link, title: str, why: str, price: Price | None = None) -> Offers:
    offer = Offer(
        key=str(link),
        title=title,
        seller=str(link),
        price=price,
        notes=(Term(label="Why", text=why),),
        facts=(SELF_BOOKED, Term(label="Why", text=why)),
        do_it_yourself=f"book at {link.url}",
    )
    return Offers(items=(offer,))


async def _free(call: CalcomCall, page: Page, since: datetime, until: datetime, moving: str | None) -> list[datetime]:
    """Ask by whole days, with one to spare, so that the host's day is never cut short and its slots do not shift."""
    first, last = (since - timedelta(days=1)).astimezone(UTC), (until + timedelta(days=1)).astimezone(UTC)
    asked = {"eventTypeId": str(page.id), "start": str(first.date()), "end": str(last.date())}
    asked |= {"timeZone": call.values[WHEN].zone} | ({api.MOVING: moving} if moving else {})
    days = await api.read(call, api.SLOTS, asked)
    return sorted({datetime.fromisoformat(slot["start"]).astimezone(UTC) for day in days.values() for slot in day})


def _best(starts: Sequence[datetime], window: Window, most: int) -> list[datetime]:
    """Pick those nearest the time named. With none named, share them among the days, and over each day's hours."""
    if around := window.around:
        return sorted(starts, key=lambda start: abs(start - around))[:most]
    if len(starts) <= most:
        return list(starts)
    zone = ZoneInfo(window.zone)
    days = [list(day) for _, day in groupby(starts, key=lambda start: start.astimezone(zone).date())]
    days = spread(days, most)
    share, extra = divmod(most, len(days))
    picked = []
    for number, day in enumerate(days):
        count = share + (number < extra)
        # Days that get one each take turns at morning, midday and afternoon.
        picked += spread(day, count) if count > 1 else [day[(len(day) - 1) * (number % 3) // 2]]
    return picked
