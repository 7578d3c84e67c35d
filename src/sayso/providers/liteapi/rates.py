"""Searching for rooms."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

import msgspec

from sayso.domains.stay import CHECK_IN, CHECK_OUT, HOTEL, MEALS, NEAR, REFUNDS
from sayso.kit import Failure, Miss, Money, Offer, Offers, Refusal
from sayso.providers.liteapi import api, occupancy, offers, schemas
from sayso.providers.liteapi.api import LiteApiCall
from sayso.providers.shared.rows import read_each
from sayso.providers.shared.stays import lists
from sayso.providers.shared.stays.offers import Hotel, tested

_MOST_HOTELS, _MOST_RATES_EACH = 50, 8
_SEARCH_SECONDS = 8


async def search(call: LiteApiCall) -> Offers:
    """With no nationality set, list what a local would pay. It is asked for, and priced, before the card."""
    near, values = call.values[NEAR], call.values
    nationality = call.account.nationality or near.country or "US"
    area = {"latitude": near.latitude, "longitude": near.longitude, "radius": lists.RADIUS_KM * 1000}
    where = area | {"limit": _MOST_HOTELS, "maxRatesPerHotel": _MOST_RATES_EACH}
    wishes = {
        "hotelName": values.get(HOTEL),
        "refundableRatesOnly": bool(values.get(REFUNDS)),
        "boardType": values.get(MEALS) and offers.BREAKFAST_FILTER,
    }
    filters = {name: wish for name, wish in wishes.items() if wish}
    return await lists.narrow_then_wide(lambda filters: find(call, nationality, {**where, **filters}), filters)


async def reprice(call: LiteApiCall, offer: Offer) -> Offer:
    """An offer holds the nationality that it was searched with, so for another it must be found again."""
    nationality = call.account.nationality or str(call.values[offers.NATIONALITY.field])
    if offer.private["nationality"] == nationality:
        return offer
    hotel = Hotel.model_validate(offer.private["hotel"])
    for again in (await find(call, nationality, {"hotelIds": [hotel.id]})).items:
        if again.key == offer.key:
            return again
    raise Refusal(Failure.UNAVAILABLE, f"it does not offer that rate to guests of {nationality} nationality")


async def find(call: LiteApiCall, nationality: str, which: Mapping[str, object]) -> Offers:
    body = {
        "checkin": call.values[CHECK_IN].day.isoformat(),
        "checkout": call.values[CHECK_OUT].day.isoformat(),
        "occupancies": [asdict(room) for room in occupancy.split(call.values)],
        "currency": call.account.currency,
        "guestNationality": nationality,
        "includeHotelData": True,
        "timeout": _SEARCH_SECONDS,
        **which,
    }
    response = await call.http.read(api.request(call, "POST", api.SEARCH, body))
    if api.has_nothing(response):
        return Offers(items=())
    answer = msgspec.json.decode(api.checked(response).content, type=schemas.Search)
    described, _ = read_each(answer.hotels or (), partial(msgspec.json.decode, type=schemas.Hotel))
    hotels = {hotel.id: offers.as_hotel(hotel) for hotel in described}

    def with_its_hotel(row: msgspec.Raw) -> tuple[Hotel, list[msgspec.Raw]]:
        rates = msgspec.json.decode(row, type=schemas.HotelRates)
        return hotels[rates.hotel_id], rates.room_types

    results, unreadable = read_each(answer.data or (), with_its_hotel)
    wanted = lists.as_named(call.values, results, lambda result: result[0].name)
    return lists.merged([_of_hotel(call, nationality, *result) for result in wanted], unreadable)


def _of_hotel(call: LiteApiCall, nationality: str, hotel: Hotel, rows: list[msgspec.Raw]) -> Offers:
    def read(row: msgspec.Raw) -> Miss | None:
        listed = msgspec.json.decode(row, type=schemas.RoomOffer)
        if listed.loyalty_membership_id_required or not offers.is_prepaid(listed.rates):
            return None
        price = listed.offer_retail_rate
        (total,) = price if isinstance(price, list) else [price]
        rate = offers.as_rate(call, listed.rates, Money.of(total.amount, total.currency))
        return tested(call, rate, offers.as_offer(call, hotel, rate, listed.offer_id, nationality))

    found, unreadable = read_each(rows, read)
    return lists.of_one_hotel(filter(None, found), unreadable)
