"""Cancelling a meeting, which costs nothing, since only free ones are booked from here."""

from datetime import datetime

from sayso.kit import Attempt, Booking, Failure, Lookup, Money, Offer, Offers, Price, Refusal
from sayso.providers.calcom import api, links, meetings, pages
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.shared.visits import in_utc


async def search(call: CalcomCall) -> Offers:
    """If the page has gone, so have its rules, and Cal.com is left to say no."""
    meeting = await meetings.standing(call, "cancel")
    page = await pages.find(call, links.read(meetings.record_of(call).link))
    if page and not page.can_be_cancelled:
        raise Refusal(Failure.INVALID, "it does not let a meeting be cancelled online, so ask the host")
    free = Price.exactly(Money.of(0, page.price.currency if page else "USD"))
    key = f"cancel {in_utc(datetime.fromisoformat(meeting['start']))}"
    return Offers(items=(Offer(key=key, title="Cancel", price=free),))


async def send(call: CalcomCall, _offer: Offer, _attempt: Attempt) -> Booking:
    body = {"cancellationReason": meetings.OUR_REASON}
    cancelled = await api.write(call, body, uid=meetings.uid_of(call), action="cancel")
    return meetings.as_booking(meetings.record_of(call), cancelled | body)


async def look_up(call: CalcomCall, _offer: Offer, _attempt: Attempt) -> Lookup:
    return Lookup.of_cancellation(await meetings.track(call))
