"""LiteAPI's hotels and rates, as offers."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Literal

from sayso.kit import Money, Offer, Question, Term
from sayso.providers.liteapi import occupancy, policy, schemas
from sayso.providers.liteapi.api import LiteApiCall
from sayso.providers.shared.stays import offers

NATIONALITY = Question(name="nationality", text="Lead guest's nationality", kind="country")

_GOOD_FOR = timedelta(minutes=10)  # LiteAPI does not say, and a prebook checks the rate anyway
_WITH_BREAKFAST = ("BB", "BI", "HB", "FB", "AI")
BREAKFAST_FILTER = ",".join((*_WITH_BREAKFAST, "BB1", "BB2", "BB3"))


def as_hotel(hotel: schemas.Hotel) -> offers.Hotel:
    street, town = hotel.address or "", hotel.city_name or ""
    latitude, longitude = hotel.latitude, hotel.longitude
    return offers.Hotel(
        id=hotel.id,
        name=hotel.name,
        street_address=street if town in street else ", ".join(filter(None, (street, town))),
        point=None if latitude is None or longitude is None else (latitude, longitude),
        country=hotel.country_code.upper() if hotel.country_code else None,
        stars=hotel.stars,
    )


def as_rate(call: LiteApiCall, rooms: Sequence[schemas.Rate], total: Money, small_print: str = "") -> offers.Rate:
    """Make one rate of an offer's rooms. Raise `ValueError` unless they are for the party that was asked for."""
    _check_party(call, rooms)
    fees = [fee for room in rooms for fee in room.retail_rate.taxes_and_fees or () if not fee.included]
    remarks = [text for room in rooms for text in _remarks(room)]
    conditions = (_itemised(fees), *remarks, small_print)
    return offers.Rate(
        room=_joined(map(_room_name, rooms)),
        meals=_joined((room.board_name or "unknown").lower() for room in rooms) if rooms[0].board_name else None,
        has_breakfast=all((room.board_type or "").startswith(_WITH_BREAKFAST) for room in rooms),
        total=total,
        due_at_the_hotel=_due(rooms, fees, total.currency),
        timeline=policy.timeline(call.values, total, [room.cancellation_policies for room in rooms]),
        conditions=list(dict.fromkeys(filter(None, map(plain, conditions)))),
    )


def as_offer(call: LiteApiCall, hotel: offers.Hotel, rate: offers.Rate, offer_id: str, nationality: str) -> Offer:
    """The card always has the nationality that will be booked: the account's as a term, or else the user's answer."""
    offer, known = offers.as_offer(call, hotel, rate), call.account.nationality
    priced_for = (Term(label="Priced for", text=f"Guests of {known} nationality"),) if known else ()
    return offer.but(
        terms=(*offer.terms, *occupancy.as_terms(call.values), *priced_for),
        questions=() if known else (NATIONALITY,),
        expires_at=call.now + _GOOD_FOR,
        private={"offer": offer_id, "hotel": hotel.model_dump(mode="json"), "nationality": nationality},
    )


def is_prepaid(rooms: Sequence[schemas.Rate]) -> bool:
    """Say whether the account can pay for it. A rate that only the hotel collects takes the guest's own card."""
    return all(set(room.payment_types or ()) != {"PROPERTY_PAY"} for room in rooms)


def plain(markup: str) -> str:
    """Suppliers write their remarks in HTML."""
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", markup)).split())


def _check_party(call: LiteApiCall, rooms: Sequence[schemas.Rate]) -> None:
    asked = sorted((room.adults, len(room.children)) for room in occupancy.split(call.values))
    stated = sorted((room.adult_count, room.child_count or 0) for room in rooms if room.adult_count is not None)
    if len(rooms) != len(asked) or (stated and stated != asked):
        raise ValueError("the rate is for other guests")


def _room_name(room: schemas.Rate) -> str:
    """A prebook may add the board to the name that the search gave, which is no change of room."""
    board = re.escape(room.board_name or "")
    return re.sub(rf"(?i) - {board}$", "", room.name)


def _remarks(room: schemas.Rate) -> list[str]:
    theirs = (room.cancellation_policies and room.cancellation_policies.hotel_remarks) or []
    return [room.remarks or "", *([theirs] if isinstance(theirs, str) else theirs)]


def _due(rooms: Sequence[schemas.Rate], fees: Sequence[schemas.Fee], currency: str) -> Money | Literal["unknown"]:
    currencies = {fee.currency for fee in fees} or {currency}
    if len(currencies) > 1 or any(room.retail_rate.taxes_and_fees is None for room in rooms):
        return "unknown"
    return Money.of(sum(fee.amount for fee in fees), currencies.pop())


def _itemised(fees: Sequence[schemas.Fee]) -> str:
    """Name what is owed at the hotel, with each fee added up over the rooms."""
    sums: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for fee in fees:
        sums[fee.description or "a fee", fee.currency] += fee.amount
    owed = ", ".join(f"{name} {Money.of(amount, currency)}" for (name, currency), amount in sums.items())
    return f"Paid at the hotel: {owed}" if owed else ""


def _joined(texts: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(texts))
