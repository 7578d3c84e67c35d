"""What a search answers with. Its JSON is OTAIP's: camelCase around the output, and snake_case within it."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from pydantic import Field, InstanceOf

from sayso.flights.store import EventStore
from sayso.kit import Frozen
from sayso.reports.events import Record
from sayso.reports.trace import RunTrace

FailureClass = Literal["infra", "execution", "validation"]


class Segment(Frozen):
    leg: int
    """0 on the way out, and 1 on the way back."""
    carrier: str
    flight_number: str
    operating_carrier: str | None
    origin: str
    destination: str
    departure_time: datetime
    arrival_time: datetime
    duration_minutes: int
    aircraft: str | None
    cabin_class: str | None
    stops: int
    """Landings on the way, with no change of flight."""


class Itinerary(Frozen):
    source_id: str
    source: str
    segments: tuple[Segment, ...]
    leg_duration_minutes: tuple[int, ...]
    """Of each direction, layovers included."""
    total_duration_minutes: int
    connection_count: int
    """In the direction that has more."""


class Price(Frozen):
    """For all the passengers."""

    base_fare: Decimal | None
    taxes: Decimal | None
    total: Decimal
    currency: str


class SearchOffer(Frozen):
    offer_id: str
    source: str
    itinerary: Itinerary
    price: Price
    fare_basis: tuple[str, ...] | None
    expires_at: datetime | None


class SourceStatus(Frozen):
    source: str
    success: bool
    offer_count: int
    unreadable_count: int
    error: str | None
    response_time_ms: int


class SearchOutput(Frozen):
    offers: tuple[SearchOffer, ...]
    total_raw_offers: int
    source_status: tuple[SourceStatus, ...]
    truncated: bool


class SearchIssue(Frozen):
    code: str
    path: tuple[str | int, ...] = ()
    """To the field at fault, as in ("passengers", 0, "count")."""
    message: str
    severity: Literal["error", "warning"] = "error"


class SearchFailure(Record):
    reason: str
    failure_class: FailureClass
    issues: tuple[SearchIssue, ...]


class RunSearchResult(Record):
    session_id: str
    ok: bool
    output: SearchOutput | None = None
    failure: SearchFailure | None = None
    trace: RunTrace
    event_store: InstanceOf[EventStore] = Field(exclude=True, repr=False)
