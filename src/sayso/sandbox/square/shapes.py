"""What Square accepts: the part of its specification that booking needs. Read-only fields are refused."""

from typing import Annotated, Literal

from pydantic import Field

from sayso.sandbox.calls import Strict
from sayso.sandbox.hours import Instant

Cursor = Annotated[str, Field(pattern=r"^c[0-9]{1,9}$")]
Note = Annotated[str, Field(max_length=4096)]
LocationType = Literal["BUSINESS_LOCATION", "CUSTOMER_LOCATION", "PHONE"]


class Renewal(Strict):
    grant_type: Literal["refresh_token"]
    client_id: str
    client_secret: str
    refresh_token: str


class Keyed(Strict):
    idempotency_key: str | None = Field(None, min_length=1, max_length=255)


class Paged(Strict):
    limit: int = Field(100, ge=1, le=100)
    cursor: Cursor | None = None


class Address(Strict):
    address_line_1: str = Field(min_length=1)
    address_line_2: str | None = None
    address_line_3: str | None = None
    locality: str | None = None
    sublocality: str | None = None
    administrative_district_level_1: str | None = None
    postal_code: str | None = None
    country: str | None = Field(None, pattern=r"^[A-Z]{2}$")


class CatalogSearch(Paged):
    product_types: list[Literal["APPOINTMENTS_SERVICE", "REGULAR"]] = []
    enabled_location_ids: list[str] = []
    text_filter: str = ""


class TeamListing(Paged):
    bookable_only: bool = False
    location_id: str | None = None


class NewCustomer(Keyed):
    given_name: str | None = Field(None, max_length=300)
    family_name: str | None = Field(None, max_length=300)
    email_address: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")
    phone_number: str | None = Field(None, pattern=r"^\+[1-9][0-9]{6,14}$")
    reference_id: str | None = Field(None, max_length=100)
    address: Address | None = None
    note: Note | None = None


class TimeRange(Strict):
    start_at: Instant
    end_at: Instant


class AnyOf(Strict):
    any: list[str]


class SegmentFilter(Strict):
    service_variation_id: str
    team_member_id_filter: AnyOf | None = None


class AvailabilityFilter(Strict):
    start_at_range: TimeRange
    location_id: str
    segment_filters: list[SegmentFilter] = Field(min_length=1, max_length=1)


class AvailabilityQuery(Strict):
    filter: AvailabilityFilter


class AvailabilitySearch(Strict):
    query: AvailabilityQuery


class Segment(Strict):
    team_member_id: str
    service_variation_id: str
    service_variation_version: int
    duration_minutes: int | None = None


Segments = Annotated[list[Segment], Field(min_length=1, max_length=1)]


class Booking(Strict):
    location_id: str
    start_at: Instant
    customer_id: str
    appointment_segments: Segments
    customer_note: Note | None = None
    location_type: LocationType = "BUSINESS_LOCATION"
    address: Address | None = None


class Creation(Keyed):
    booking: Booking


class Cancellation(Keyed):
    booking_version: int | None = None


class Listing(Paged):
    customer_id: str | None = None
    team_member_id: str | None = None
    location_id: str | None = None
    start_at_min: Instant | None = None
    start_at_max: Instant | None = None
