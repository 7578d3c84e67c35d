"""The parts of Duffel's flight answers that we use. Decoding skips the rest, which is most of a search's megabytes."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, Raw, Struct

from sayso.domains import fares
from sayso.kit import Money

WallClock = Annotated[datetime, Meta(tz=False)]
Instant = Annotated[datetime, Meta(tz=True)]


class Schema(Struct, gc=False):
    pass


class Airport(Schema):
    iata_code: str
    time_zone: str
    city_name: str | None = None


class Named(Schema):
    name: str | None = None
    iata_code: str | None = None


class Bags(Schema):
    type: str
    quantity: int


class ServiceDetails(Schema):
    """Those of a bag, or of a seat."""

    type: str | None = None
    maximum_weight_kg: float | None = None
    designator: str | None = None


class Service(Schema):
    """Something that is sold with an offer, or was bought with an order."""

    id: str
    type: str
    total_amount: Decimal
    total_currency: str
    passenger_ids: list[str] = []
    segment_ids: list[str] = []
    maximum_quantity: int = 1
    quantity: int = 1
    metadata: ServiceDetails | None = None

    @property
    def is_a_checked_bag(self) -> bool:
        return self.type == "baggage" and not (self.metadata and self.metadata.type == "carry_on")


class SeatService(Schema):
    id: str
    passenger_id: str
    total_amount: Decimal
    total_currency: str


class SeatElement(Schema):
    """A seat, which alone has a designator, or whatever else takes up room in a row."""

    type: str
    designator: str | None = None
    name: str | None = None
    disclosures: list[str] | None = None
    available_services: list[SeatService] | None = None


class SeatSection(Schema):
    elements: list[SeatElement]


class SeatRow(Schema):
    sections: list[SeatSection]


class Cabin(Schema):
    rows: list[SeatRow]


class SeatMap(Schema):
    segment_id: str
    cabins: list[Cabin]


class Seat(Schema):
    """One passenger on one segment."""

    passenger_id: str | None = None
    seat: ServiceDetails | None = None
    cabin_class: str | None = None
    fare_basis_code: str | None = None
    baggages: list[Bags] | None = None


class Segment(Schema):
    origin: Airport
    destination: Airport
    departing_at: WallClock
    arriving_at: WallClock
    marketing_carrier: Named
    marketing_carrier_flight_number: str
    id: str | None = None
    duration: timedelta | None = None
    operating_carrier: Named | None = None
    aircraft: Named | None = None
    stops: list[Raw] | None = None
    passengers: list[Seat] | None = None

    @property
    def seat(self) -> Seat:
        return self.passengers[0] if self.passengers else Seat()


class Slice(Schema):
    segments: Annotated[list[Segment], Meta(min_length=1)]
    id: str | None = None
    duration: timedelta | None = None
    fare_brand_name: str | None = None


Slices = Annotated[list[Slice], Meta(min_length=1)]


class Condition(Schema):
    allowed: bool
    penalty_amount: Decimal | None = None
    penalty_currency: str | None = None


class Conditions(Schema):
    """None is unknown, which is not the same as not allowed."""

    refund_before_departure: Condition | None = None
    change_before_departure: Condition | None = None


class LoyaltyAccount(Schema):
    airline_iata_code: str
    account_number: str


class Passenger(Schema):
    id: str
    type: str | None = None
    age: int | None = None
    fare_type: str | None = None
    given_name: str | None = None
    loyalty_programme_accounts: list[LoyaltyAccount] | None = None


class Offer(Schema):
    id: str
    total_amount: Decimal
    total_currency: str
    owner: Named
    slices: Slices
    passengers: list[Passenger]
    base_amount: Decimal | None = None
    tax_amount: Decimal | None = None
    expires_at: Instant | None = None
    partial: bool | None = None
    conditions: Conditions | None = None
    passenger_identity_documents_required: bool = False
    supported_loyalty_programmes: list[str] | None = None
    available_services: list[Service] | None = None


class OfferRequest(Schema):
    offers: list[Raw]
    """Each is decoded alone, so that one bad offer does not lose the rest."""


class AirlineChange(Schema):
    id: str
    added: list[Slice]
    removed: list[Slice]
    created_at: Instant
    available_actions: list[str] | None = None
    action_taken: str | None = None


class Order(Schema):
    id: str
    total_amount: Decimal
    total_currency: str
    slices: Slices
    booking_reference: str | None = None
    passengers: list[Passenger] | None = None
    services: list[Service] | None = None
    cancelled_at: Instant | None = None
    available_actions: list[str] | None = None
    airline_initiated_changes: list[AirlineChange] | None = None


class Cancellation(Schema):
    id: str
    refund_amount: Decimal | None = None
    refund_currency: str | None = None
    refund_to: str | None = None
    expires_at: Instant | None = None
    confirmed_at: Instant | None = None


class ChangedSlices(Schema):
    add: Slices


class Change(Schema):
    """An offer to change an order, or the change made from one."""

    id: str
    change_total_amount: Decimal
    change_total_currency: str
    slices: ChangedSlices
    refund_to: str | None = None
    expires_at: Instant | None = None
    confirmed_at: Instant | None = None
    # The penalty goes by two names.
    penalty_total_amount: Decimal | None = None
    penalty_total_currency: str | None = None
    penalty_amount: Decimal | None = None
    penalty_currency: str | None = None


class ChangeRequest(Schema):
    order_change_offers: list[Raw]


def fare(offer: Offer) -> fares.Fare:
    if Money.of(offer.total_amount, offer.total_currency).amount < 0:
        raise ValueError("not a price")
    return fares.Fare(
        offer.id,
        legs(offer.slices),
        offer.total_amount,
        offer.base_amount,
        offer.tax_amount,
        offer.total_currency,
        offer.expires_at,
    )


def legs(slices: list[Slice]) -> tuple[fares.Leg, ...]:
    return tuple(map(_leg, slices))


def _leg(part: Slice) -> fares.Leg:
    segments = tuple(map(_segment, part.segments))
    return fares.Leg(segments, part.duration or between(segments[0].departs, segments[-1].arrives))


def _segment(segment: Segment) -> fares.Segment:
    departs = segment.departing_at.replace(tzinfo=ZoneInfo(segment.origin.time_zone))
    arrives = segment.arriving_at.replace(tzinfo=ZoneInfo(segment.destination.time_zone))
    seat, operator = segment.seat, segment.operating_carrier
    return fares.Segment(
        segment.marketing_carrier.iata_code or segment.marketing_carrier.name or "",
        segment.marketing_carrier_flight_number,
        operator.iata_code if operator else None,
        segment.origin.iata_code,
        segment.destination.iata_code,
        departs,
        arrives,
        segment.duration or between(departs, arrives),
        segment.aircraft.name if segment.aircraft else None,
        seat.cabin_class,
        seat.fare_basis_code,
        len(segment.stops or ()),
        segment.destination.city_name,
        segment.marketing_carrier.name,
        operator.name if operator else None,
    )


def between(start: datetime, end: datetime) -> timedelta:
    return end.astimezone(UTC) - start.astimezone(UTC)  # within one zone, Python would subtract wall clocks
