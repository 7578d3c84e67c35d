"""Searching for rooms, and turning a rate into the quote that fixes its price."""

import asyncio
import re
from contextlib import suppress
from decimal import Decimal
from functools import partial
from unicodedata import combining, normalize

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, GUESTS, HOTEL, MEALS, NEAR, REFUNDS, ROOMS
from sayso.kit import Failure, Miss, Offer, Offers, ProviderError, Refusal
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.stays import schemas
from sayso.providers.duffel.stays.offers import BOARDS, as_offer
from sayso.providers.shared.offers import fitting_or_missed

_RADIUS_KM = 5
_MOST_HOTELS = 6


class _NoSuchHotel(Refusal):
    """No hotel of the name asked for is among the results."""


async def search(call: DuffelCall) -> Offers:
    if not call.values.get(REFUNDS):
        return await _search(call, {})
    with suppress(_NoSuchHotel):
        if (found := await _search(call, {"free_cancellation_only": True})).items:
            return found
    return await _search(call, {})  # for the near misses, which Duffel has left out


async def _search(call: DuffelCall, filters: dict[str, bool]) -> Offers:
    near = call.values[NEAR]
    body = {
        "check_in_date": call.values[CHECK_IN].day.isoformat(),
        "check_out_date": call.values[CHECK_OUT].day.isoformat(),
        "rooms": call.values[ROOMS],
        "guests": [{"type": "adult"}] * call.values[GUESTS],
        "location": {
            "radius": _RADIUS_KM,
            "geographic_coordinates": {"latitude": near.latitude, "longitude": near.longitude},
        },
        **filters,
    }
    answer = await api.ask(call, "/stays/search", body, schemas.Search)
    results, unreadable = api.read_each(answer.results, partial(msgspec.json.decode, type=schemas.Result))
    results.sort(key=lambda result: result.cheapest_rate_total_amount)
    if name := call.values.get(HOTEL):
        results = _called(name, results, str(near))
    fetched = await asyncio.gather(*(_rates(call, result) for result in results[:_MOST_HOTELS]), return_exceptions=True)
    hotels = [offers for offers in fetched if isinstance(offers, Offers)]
    for failure in (error for error in fetched if isinstance(error, BaseException)):
        if not hotels or not isinstance(failure, (ProviderError, *api.UNREADABLE)):  # one hotel failing loses no other
            raise failure
    # Each hotel's cheapest comes first, so that a short list is of hotels and not of one hotel's rooms.
    firsts = sorted((offer for offers in hotels for offer in offers.items[:1]), key=_total)
    others = sorted((offer for offers in hotels for offer in offers.items[1:]), key=_total)
    misses = sorted((miss for offers in hotels for miss in offers.misses if not firsts), key=_nearest_first)
    unreadable += sum(offers.unreadable for offers in hotels)
    return Offers(items=(*firsts, *others), unreadable=unreadable, misses=tuple(misses))


def _nearest_first(miss: Miss) -> tuple[bool, Decimal]:
    """A room that refunds a part is nearer to a refundable one than the cheapest is."""
    return REFUNDS.name in miss.fields and not miss.offer.refundable, _total(miss.offer)


def _called(name: str, results: list[schemas.Result], near: str) -> list[schemas.Result]:
    if named := [result for result in results if _words(name) <= _words(result.accommodation.name)]:
        return named
    others = ", ".join(result.accommodation.name for result in results[:_MOST_HOTELS])
    instead = f". Those with rooms include {others}" if others else ""
    raise _NoSuchHotel(Failure.UNAVAILABLE, f'it has no room at a hotel called "{name}" near {near}{instead}')


async def quote(call: DuffelCall, offer: Offer) -> Offer:
    quoted = await api.ask(call, "/stays/quotes", {"rate_id": offer.private["rate"]}, schemas.Quote)
    if (quoted.check_in_date, quoted.check_out_date) != (call.values[CHECK_IN].day, call.values[CHECK_OUT].day):
        raise Refusal(Failure.EXPIRED, "it quoted for other dates")
    room = (quoted.accommodation.rooms or [])[0]
    # The quote's sums are the ones that will be charged.
    rate = msgspec.structs.replace(
        msgspec.json.decode(room.rates[0], type=schemas.Rate),
        id=offer.private["rate"],
        total_amount=quoted.total_amount,
        total_currency=quoted.total_currency,
        due_at_accommodation_amount=quoted.due_at_accommodation_amount,
        due_at_accommodation_currency=quoted.due_at_accommodation_currency,
    )
    if not _is_prepaid(rate):
        raise Refusal(Failure.EXPIRED, "that rate can no longer be paid in advance")
    fresh = as_offer(call, quoted.accommodation, room, rate, offer.expires_at)
    if str(fresh.where) == str(offer.where):  # at the same address, a pin that differs by a few metres is no new term
        fresh = fresh.but(where=offer.where, itinerary=offer.itinerary)
    return fresh.but(private=fresh.private | {"quote": quoted.id})


async def _rates(call: DuffelCall, result: schemas.Result) -> Offers:
    path = api.path("/stays/search_results/{}/actions/fetch_all_rates", result.id)
    hotel = (await api.ask(call, path, None, schemas.Result)).accommodation

    def read(listed: tuple[schemas.Room, msgspec.Raw]) -> Miss | None:
        rate = msgspec.json.decode(listed[1], type=schemas.Rate)
        refunds = (it.refund_amount for it in rate.cancellation_timeline or () if it.before > call.now)
        meets = {
            REFUNDS.name: not call.values.get(REFUNDS) or max(refunds, default=0) >= rate.total_amount,
            MEALS.name: not call.values.get(MEALS) or rate.board_type in BOARDS.keys() - {"room_only"},
        }
        unmet = tuple(name for name, is_met in meets.items() if not is_met)
        offer = as_offer(call, hotel, listed[0], rate, result.expires_at)
        return Miss(fields=unmet, offer=offer) if _is_prepaid(rate) else None

    tested, unreadable = api.read_each(((room, rate) for room in hotel.rooms or () for rate in room.rates), read)
    cheapest: dict[tuple[str, ...], Miss] = {}
    for it in sorted(filter(None, tested), key=lambda it: _total(it.offer)):
        cheapest.setdefault((it.offer.key, *it.fields), it)
    return fitting_or_missed(list(cheapest.values())).but(unreadable=unreadable)


def _words(name: str) -> set[str]:
    plain = "".join(letter for letter in normalize("NFKD", name.casefold()) if not combining(letter))
    return set(re.findall(r"\w+", plain)) - {"the", "hotel"}


def _is_prepaid(rate: schemas.Rate) -> bool:
    """In full, from the balance. The total of a deposit or guarantee rate is still owed to the hotel."""
    methods = rate.available_payment_methods
    return rate.payment_type in (None, "pay_now") and (methods is None or "balance" in methods)


def _total(offer: Offer) -> Decimal:
    return offer.price.high.amount if offer.price else Decimal()
