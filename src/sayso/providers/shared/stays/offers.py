"""One rate at one hotel, as an offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sayso.domains.stay import CHECK_IN, CHECK_OUT, MEALS, NEAR, REFUNDS
from sayso.kit import Call, Frozen, Miss, Money, Occasion, Offer, Place, Price, Term, Window
from sayso.providers.shared.offers import stated
from sayso.providers.shared.stays import refunds
from sayso.providers.shared.visits import is_invented

_LONGEST_DESCRIPTION = 300


class Hotel(Frozen):
    id: str
    name: str
    street_address: str
    point: tuple[float, float] | None
    """Its latitude and longitude."""
    country: str | None
    stars: float | None
    description: str = ""
    phone: str | None = None


@dataclass(frozen=True, kw_only=True)
class Rate:
    room: str
    meals: str | None
    """In lower case, as in "room only". None is unknown."""
    has_breakfast: bool
    total: Money
    due_at_the_hotel: Money | Literal["unknown"]
    timeline: Sequence[refunds.Deadline] | None
    """Empty if nothing is refunded. None is unknown."""
    conditions: Sequence[str]


def as_offer(call: Call[Any], hotel: Hotel, rate: Rate) -> Offer:
    zone = call.values[NEAR].zone  # no provider gives one, and the hotel is within a few kilometres of there
    place, meals, is_known = _place(call, hotel, zone), rate.meals or "unknown", rate.timeline is not None
    ahead = refunds.still_open(rate.timeline or (), call.now)
    kind = "refundable" if rate.timeline else "fixed" if is_known else "unstated"
    notes = {"Stars": hotel.stars and f"{hotel.stars:g}", "The hotel says": hotel.description[:_LONGEST_DESCRIPTION]}
    facts = {
        "Stars": _stars(hotel.stars),
        "Meals": rate.meals.capitalize() if rate.meals else "Meals unknown",
        "Refunds": refunds.in_brief(ahead, rate.total, zone) if is_known else "Refunds unknown",
    }
    return Offer(
        key=f"{hotel.id} {rate.room} {meals} {kind}",
        title=f"{hotel.name}, {rate.room}",
        where=place,
        phone=hotel.phone,
        price=Price.exactly(rate.total),
        due_later=rate.due_at_the_hotel,
        cancellation=refunds.in_full(ahead, zone) if is_known else None,
        refundable=bool(ahead) if is_known else None,
        terms=(
            Term(label="Address", text=hotel.street_address or "unknown"),
            Term(label="Meals", text=meals),
            *numbered(rate.conditions),
        ),
        notes=stated(notes),
        facts=stated(facts),
        itinerary=(_occasion(call, hotel, place, zone),),
    )


def numbered(conditions: Sequence[str]) -> tuple[Term, ...]:
    return tuple(Term(label=f"Condition {number}", text=text) for number, text in enumerate(conditions, start=1))


def tested(call: Call[Any], rate: Rate, offer: Offer) -> Miss:
    """Pair a rate's offer with the user's wishes that it does not meet, which may be none."""
    is_free_to_cancel = any(rate.total.within(it.refund) for it in refunds.still_open(rate.timeline or (), call.now))
    meets = ((REFUNDS, is_free_to_cancel), (MEALS, rate.has_breakfast))
    return Miss(fields=tuple(wish.name for wish, is_met in meets if call.values.get(wish) and not is_met), offer=offer)


def _place(call: Call[Any], hotel: Hotel, zone: str) -> Place | None:
    if hotel.point is None:
        return None
    latitude, longitude = hotel.point
    return Place(
        address=_name_and_address(hotel),
        latitude=latitude,
        longitude=longitude,
        zone=zone,
        country=hotel.country,
        invented=is_invented(call),
    )


def _occasion(call: Call[Any], hotel: Hotel, place: Place | None, zone: str) -> Occasion:
    """Without coordinates the hotel is given in words, which are looked up if another step needs them."""
    start, end = (Window.whole(call.values[day].day, zone).start for day in (CHECK_IN, CHECK_OUT))
    there = place or _name_and_address(hotel)
    return Occasion(starts_at=start, ends_at=end, zone=zone, origin=there, destination=there, title=hotel.name)


def _name_and_address(hotel: Hotel) -> str:
    return ", ".join(filter(None, (hotel.name, hotel.street_address)))


def _stars(rating: float | None) -> str:
    if not rating:
        return "Stars unknown"
    return "1 star" if rating == 1 else f"{rating:g} stars"
