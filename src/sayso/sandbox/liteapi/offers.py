"""The rooms that a hotel sells through LiteAPI. An offer's id holds all of it, so a search stores nothing."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from sayso.sandbox import hotels
from sayso.sandbox.geo import Point
from sayso.sandbox.hotels import Hotel
from sayso.sandbox.liteapi.errors import refuse
from sayso.sandbox.liteapi.shapes import Occupancy, Stay

TTL_SECONDS = 30 * 60
PER_DOLLAR = {"USD": 1, "EUR": 0.9, "GBP": 0.8}
CHILD_NIGHTLY_CENTS = 1500
FREE_UNDER_AGE = 2
VISITORS_FACTOR = 1.05  # at the hotels of five stars, for a guest from another country
HALF_FEE_NOTICE_SECONDS = 3 * 86_400
WHOLE_FEE_NOTICE_SECONDS = 86_400
BOARDS = {"RO": "Room Only", "BI": "Breakfast Included"}


@dataclass(frozen=True)
class Plan:
    room: str
    board: str
    price_factor: float
    refundable: bool


PLANS = (
    Plan("Standard Room", "RO", 0.97, refundable=False),
    Plan("Standard Room", "RO", 1.12, refundable=True),
    Plan("Deluxe Room", "BI", 1.35, refundable=False),
    Plan("Deluxe Room", "BI", 1.5, refundable=True),
)


class Offer(BaseModel, frozen=True):
    hotel_id: str
    stay: Stay
    plan_index: int = Field(ge=0, lt=len(PLANS))
    surge: float
    searched_at: float
    worsened: bool = False

    @property
    def id(self) -> str:
        return urlsafe_b64encode(zlib.compress(self.model_dump_json().encode())).decode()

    @property
    def hotel(self) -> Hotel:
        return hotel_with_id(self.hotel_id)

    @property
    def plan(self) -> Plan:
        return PLANS[self.plan_index]

    @property
    def refundable(self) -> bool:
        return self.plan.refundable and not self.worsened

    @property
    def cents(self) -> int:
        return sum(map(self.room_cents, self.stay.occupancies))

    def room_cents(self, room: Occupancy) -> int:
        hotel, children = self.hotel, sum(age >= FREE_UNDER_AGE for age in room.children)
        nightly = hotel.nightly_cents * self.plan.price_factor + CHILD_NIGHTLY_CENTS * children
        if hotel.design.stars == 5 and self.stay.guest_nationality != hotel.town.country:
            nightly *= VISITORS_FACTOR
        return self.for_the_stay(nightly * self.surge)

    def for_the_stay(self, nightly_cents: float) -> int:
        return round(nightly_cents * self.stay.nights * PER_DOLLAR[self.stay.currency])

    def penalties(self, rooms: list[Occupancy]) -> dict[float, int]:
        """What cancelling those rooms costs after each moment, earliest first."""
        if not self.refundable:
            return {}
        arrival = datetime.combine(self.stay.checkin, time(15), ZoneInfo(self.hotel.town.zone)).timestamp()
        prices = [self.room_cents(room) for room in rooms]
        return {
            arrival - HALF_FEE_NOTICE_SECONDS: sum(cents // 2 for cents in prices),
            arrival - WHOLE_FEE_NOTICE_SECONDS: sum(prices),
        }

    def fee_cents(self, now: float) -> int:
        passed = [cents for moment, cents in self.penalties(self.stay.occupancies).items() if moment <= now]
        return max(passed, default=0) if self.refundable else self.cents


def with_id(offer_id: str) -> Offer:
    try:
        return Offer.model_validate_json(zlib.decompress(urlsafe_b64decode(offer_id)))
    except (ValueError, zlib.error):
        raise refuse(4002, "invalid offerId") from None


def hotel_ids_near(latitude: float, longitude: float) -> list[str]:
    """Round to about 100 m, so that two searches of one place find the same hotels."""
    north, east = round((latitude + 90) * 1000), round((longitude + 180) * 1000)
    return [f"lp{north:05x}{east:05x}{index}" for index in range(len(hotels.DESIGNS))]


def hotel_with_id(hotel_id: str) -> Hotel:
    try:
        centre = Point(round(int(hotel_id[2:7], 16) / 1000 - 90, 3), round(int(hotel_id[7:12], 16) / 1000 - 180, 3))
        return hotels.near(centre)[int(hotel_id[12:])]
    except (ValueError, IndexError):
        raise refuse(4000, "hotel ids not found") from None
