"""The flights of a fare, in terms that are the same for every airline's adapter."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from sayso.kit import Occasion


@dataclass(frozen=True, slots=True)
class Segment:
    """One flight number. Its times are in its airports' own zones."""

    carrier: str
    number: str
    operating_carrier: str | None
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    duration: timedelta
    aircraft: str | None
    cabin: str | None
    fare_basis: str | None
    stops: int
    """Landings on the way, with no change of flight."""
    destination_city: str | None = None
    carrier_name: str | None = None
    operating_carrier_name: str | None = None

    @property
    def flight_number(self) -> str:
        return f"{self.carrier} {self.number.lstrip('0')}"


@dataclass(frozen=True, slots=True)
class Leg:
    """One direction of the trip."""

    segments: tuple[Segment, ...]
    duration: timedelta
    """Layovers included."""

    @property
    def departs(self) -> datetime:
        return self.segments[0].departs

    @property
    def arrives(self) -> datetime:
        return self.segments[-1].arrives

    @property
    def occasion(self) -> Occasion:
        return Occasion(
            starts_at=self.departs,
            ends_at=self.arrives,
            zone=str(self.departs.tzinfo),
            end_zone=str(self.arrives.tzinfo),
            origin=self.segments[0].origin,
            destination=self.segments[-1].destination,
            title=self._title,
            note=self._stops_in_brief,
        )

    @property
    def connections(self) -> int:
        return len(self.segments) - 1

    @property
    def stops(self) -> int:
        return self.connections + sum(segment.stops for segment in self.segments)

    @property
    def _title(self) -> str:
        *earlier, last = (segment.flight_number for segment in self.segments)
        flights = f"Flights {', '.join(earlier)} and {last}" if earlier else f"Flight {last}"
        return f"{flights} to {self.segments[-1].destination_city or self.segments[-1].destination}"

    @property
    def _stops_in_brief(self) -> str:
        """Count the stops, and name the airports at which flights are changed: both, if the next leaves another."""
        count = {0: "Non-stop", 1: "1 stop"}.get(self.stops, f"{self.stops} stops")
        airports = (
            landed.destination if landed.destination == onward.origin else f"{landed.destination} to {onward.origin}"
            for landed, onward in pairwise(self.segments)
        )
        return ", ".join((count, *airports))


@dataclass(frozen=True, slots=True)
class Fare:
    """What a flight adapter puts in `Offers.details`."""

    id: str
    legs: tuple[Leg, ...]
    total: Decimal
    base: Decimal | None
    taxes: Decimal | None
    currency: str
    expires_at: datetime | None


def flights_of(legs: tuple[Leg, ...]) -> str:
    """The same for the same flights, whatever the fare."""
    return " ".join(f"{it.carrier}{it.number}@{it.departs.isoformat()}" for leg in legs for it in leg.segments)
