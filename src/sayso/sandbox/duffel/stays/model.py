"""What is known about stays. Results and rates are worked out from their search, and never stored."""

from dataclasses import dataclass
from datetime import datetime, time
from zoneinfo import ZoneInfo

from sayso.sandbox import hotels
from sayso.sandbox.duffel.records import Record
from sayso.sandbox.duffel.stays.shapes import NewBooking, NewSearch
from sayso.sandbox.hotels import Hotel

SEARCH_TTL_SECONDS = 30 * 60


@dataclass(frozen=True)
class StaySearch(Record):
    asked: NewSearch
    worsened: frozenset[str] = frozenset()  # rate ids

    @property
    def expires_at(self) -> int:
        return int(self.created_at) + SEARCH_TTL_SECONDS


@dataclass(frozen=True)
class Result:
    id: str
    search: StaySearch
    hotel_index: int

    @property
    def hotel(self) -> Hotel:
        return hotels.near(self.search.asked.centre)[self.hotel_index]

    @property
    def last_check_in_at(self) -> int:
        last_minute = time(23, 59, tzinfo=ZoneInfo(self.hotel.town.zone))
        return int(datetime.combine(self.search.asked.check_in_date, last_minute).timestamp())


@dataclass(frozen=True)
class Refund:
    before: int
    cents: int


@dataclass(frozen=True)
class Rate:
    id: str
    room: str
    bed: str
    board_type: str
    total_cents: int
    due_cents: int | None  # paid at the hotel, on top of the total
    refunds: tuple[Refund, ...]  # earliest deadline first
    programme: str | None = None  # set if it is for that programme's members only

    def refund_cents(self, now: float) -> int:
        return next((refund.cents for refund in self.refunds if now < refund.before), 0)


@dataclass(frozen=True)
class StayQuote(Record):
    result: Result
    rate: Rate
    surge: float
    booked: bool = False


@dataclass(frozen=True)
class SoldOut(Record):
    hotel_id: str


@dataclass(frozen=True)
class StayBooking(Record):
    result: Result
    rate: Rate
    asked: NewBooking
    reference: str
    cancelled_at: float | None = None
