"""Searching for rooms, and turning a rate into the quote that fixes its price."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta
from functools import partial

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, CHILDREN, GUESTS, NEAR, REFUNDS, ROOMS
from sayso.kit import Failure, Miss, Offer, Offers, ProviderError, Refusal
from sayso.providers.duffel import api
from sayso.providers.duffel.api import DuffelCall
from sayso.providers.duffel.stays import schemas
from sayso.providers.duffel.stays.offers import as_offer, as_rate
from sayso.providers.shared.rows import UNREADABLE, read_each
from sayso.providers.shared.stays import lists
from sayso.providers.shared.stays.offers import tested

_SEARCH = "/stays/search"
_MOST_HOTELS = 6
_OPEN_SEA = {"latitude": -24.38, "longitude": -128.32}  # where Duffel keeps its test hotels


async def probe(call: DuffelCall) -> None:
    """Search where there is next to nothing, since only a search shows whether the account has Stays."""
    day = call.now.date() + timedelta(days=30)
    body = {
        "check_in_date": day.isoformat(),
        "check_out_date": (day + timedelta(days=1)).isoformat(),
        "rooms": 1,
        "guests": [{"type": "adult"}],
        "location": {"radius": 1, "geographic_coordinates": _OPEN_SEA},
    }
    await api.ask(call, _SEARCH, body, schemas.Search)


async def search(call: DuffelCall) -> Offers:
    filters = {"free_cancellation_only": True} if call.values.get(REFUNDS) else {}
    return await lists.narrow_then_wide(partial(_search, call), filters)


async def _search(call: DuffelCall, filters: Mapping[str, object]) -> Offers:
    near, children = call.values[NEAR], [{"type": "child", "age": age} for age in call.values[CHILDREN]]
    body = {
        "check_in_date": call.values[CHECK_IN].day.isoformat(),
        "check_out_date": call.values[CHECK_OUT].day.isoformat(),
        "rooms": call.values[ROOMS],
        "guests": [*[{"type": "adult"}] * call.values[GUESTS], *children],
        "location": {
            "radius": lists.RADIUS_KM,
            "geographic_coordinates": {"latitude": near.latitude, "longitude": near.longitude},
        },
        **filters,
    }
    answer = await api.ask(call, _SEARCH, body, schemas.Search)
    results, unreadable = read_each(answer.results, partial(msgspec.json.decode, type=schemas.Result))
    results.sort(key=lambda result: result.cheapest_rate_total_amount)
    wanted = lists.as_named(call.values, results, lambda result: result.accommodation.name)[:_MOST_HOTELS]
    fetched = await asyncio.gather(*(_rates(call, result) for result in wanted), return_exceptions=True)
    hotels = [offers for offers in fetched if isinstance(offers, Offers)]
    for failure in (error for error in fetched if isinstance(error, BaseException)):
        if not hotels or not isinstance(failure, (ProviderError, *UNREADABLE)):  # one hotel failing loses no other
            raise failure
    return lists.merged(hotels, unreadable)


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
        room, rate = listed[0], msgspec.json.decode(listed[1], type=schemas.Rate)
        offer = as_offer(call, hotel, room, rate, result.expires_at)
        return tested(call, as_rate(room, rate), offer) if _is_prepaid(rate) else None

    found, unreadable = read_each(((room, rate) for room in hotel.rooms or () for rate in room.rates), read)
    return lists.of_one_hotel(filter(None, found), unreadable)


def _is_prepaid(rate: schemas.Rate) -> bool:
    """In full, from the balance. The total of a deposit or guarantee rate is still owed to the hotel."""
    methods = rate.available_payment_methods
    return rate.payment_type in (None, "pay_now") and (methods is None or "balance" in methods)
