"""The parts of Duffel's Stays answers that we use."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

from msgspec import Meta, Raw, Struct

from sayso.providers.shared.stays.refunds import Deadline

Instant = Annotated[datetime, Meta(tz=True)]


class Condition(Struct):
    title: str
    description: str | None = None


class Rate(Struct):
    id: str
    total_amount: Decimal
    total_currency: str
    due_at_accommodation_amount: Decimal | None = None
    due_at_accommodation_currency: str | None = None
    board_type: str | None = None
    payment_type: str | None = None
    available_payment_methods: list[str] | None = None
    cancellation_timeline: list[Deadline] | None = None
    conditions: list[Condition] | None = None
    supported_loyalty_programme: str | None = None
    loyalty_programme_required: bool | None = None
    expires_at: Instant | None = None


class Room(Struct):
    name: str
    rates: list[Raw]


class Address(Struct):
    line_one: str | None = None
    city_name: str | None = None
    country_code: str | None = None


class Coordinates(Struct):
    latitude: float
    longitude: float


class Location(Struct):
    address: Address | None = None
    geographic_coordinates: Coordinates | None = None


class Times(Struct):
    check_in_after_time: str | None = None
    check_out_before_time: str | None = None


class KeyCollection(Struct):
    instructions: str | None = None


class Hotel(Struct):
    id: str
    name: str
    description: str | None = None
    rating: float | None = None
    phone_number: str | None = None
    location: Location | None = None
    rooms: list[Room] | None = None
    check_in_information: Times | None = None
    key_collection: KeyCollection | None = None


class Result(Struct):
    id: str
    accommodation: Hotel
    cheapest_rate_total_amount: Decimal
    expires_at: Instant | None = None


class Search(Struct):
    results: list[Raw]


class Quote(Struct):
    id: str
    total_amount: Decimal
    total_currency: str
    check_in_date: date
    check_out_date: date
    accommodation: Hotel
    due_at_accommodation_amount: Decimal | None = None
    due_at_accommodation_currency: str | None = None


class Stay(Struct):
    id: str
    status: str
    reference: str | None = None
    accommodation: Raw = Raw(b"null")
    """Read apart, so that a fault in it cannot hide that the stay is booked."""
    key_collection: KeyCollection | None = None
