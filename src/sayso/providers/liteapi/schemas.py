"""The parts of LiteAPI's answers that we use. Its own examples give null for many a list, so each may be None."""

from datetime import date
from decimal import Decimal

from msgspec import Raw, Struct

from sayso.kit import Money


class _Camel(Struct, rename="camel"):
    pass


class Amount(_Camel):
    amount: Decimal
    currency: str


class Fee(Amount):
    included: bool
    description: str | None = None


class Penalty(_Camel):
    cancel_time: str
    amount: Decimal
    currency: str | None = None
    type: str | None = None
    timezone: str | None = None


class Policy(_Camel):
    cancel_policy_infos: list[Penalty] | None = None
    hotel_remarks: list[str] | str | None = None
    refundable_tag: str | None = None


class RetailRate(_Camel):
    taxes_and_fees: list[Fee] | None = None


class Rate(_Camel):
    """One room. An offer has a rate for each room that was asked for."""

    name: str
    retail_rate: RetailRate
    board_type: str | None = None
    board_name: str | None = None
    remarks: str | None = None
    adult_count: int | None = None
    child_count: int | None = None
    cancellation_policies: Policy | None = None
    payment_types: list[str] | None = None


class Rooms(_Camel):
    rates: list[Rate]


class RoomOffer(Rooms):
    offer_id: str
    offer_retail_rate: Amount | list[Amount]
    """A list by LiteAPI's schema, and one object in its example."""
    loyalty_membership_id_required: bool | None = None


class HotelRates(_Camel):
    hotel_id: str
    room_types: list[Raw]


class Hotel(Struct):
    id: str
    name: str
    address: str | None = None
    city_name: str | None = None
    country_code: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    stars: float | None = None


class Listing(Struct):
    data: list[Raw] | None


class Search(Listing):
    hotels: list[Raw] | None = None


class Prebook(_Camel):
    prebook_id: str
    hotel_id: str
    checkin: date
    checkout: date
    price: Decimal
    currency: str
    room_types: list[Rooms]
    terms_and_conditions: str | None = None
    cancellation_changed: bool | None = None
    board_changed: bool | None = None


class Instructions(_Camel):
    instructions: str | None = None


class Referenced(_Camel):
    client_reference: str | None = None


class Stay(_Camel):
    booking_id: str
    status: str
    currency: str
    price: Decimal | None = None
    hotel_confirmation_code: str | None = None
    cancellation_policies: Policy | None = None
    checkin_instructions: Instructions | None = None

    @property
    def paid(self) -> Money | None:
        return None if self.price is None else Money.of(self.price, self.currency)


class Cancellation(Struct):
    status: str
    currency: str
    refund_amount: Decimal | None = None
