"""What a field holds once the user's words are resolved. `str` of a value is how a card shows it."""

from datetime import time
from math import asin, cos, radians, sin, sqrt
from typing import Annotated, Literal

from pydantic import AwareDatetime, Discriminator

from sayso.kit.clock import describe_clock, describe_time
from sayso.kit.frozen import Frozen

_EARTH_RADIUS_KM = 6371


class Place(Frozen):
    type: Literal["place"] = "place"
    address: str
    latitude: float
    longitude: float
    zone: str
    country: str | None = None
    airport: str | None = None
    """Its IATA code, if it is one."""
    exact: bool = True
    """False for the middle of a street or a town, where nobody can be met."""
    invented: bool = False
    """Made up by the sandbox, so never sent to a real provider."""

    def km_to(self, latitude: float, longitude: float) -> float:
        north, east = radians(latitude - self.latitude), radians(longitude - self.longitude)
        chord = sin(north / 2) ** 2 + cos(radians(self.latitude)) * cos(radians(latitude)) * sin(east / 2) ** 2
        return 2 * _EARTH_RADIUS_KM * asin(sqrt(min(chord, 1)))

    def __str__(self) -> str:
        return self.address


class When(Frozen):
    """When something starts. For an arrive-by, `at` is worked back from the journey and a buffer."""

    type: Literal["time"] = "time"
    at: AwareDatetime | None
    """None means as soon as possible."""
    zone: str
    arrive_by: AwareDatetime | None = None
    journey_minutes: int | None = None
    buffer_minutes: int | None = None

    def __str__(self) -> str:
        return describe_time(self.at, self.zone) if self.at else "Now"


class Window(Frozen):
    type: Literal["window"] = "window"
    start: AwareDatetime
    end: AwareDatetime
    """Exclusive."""
    zone: str
    hours: tuple[time, time] | None = None
    """The part of each day that will do."""

    def __str__(self) -> str:
        span = f"{describe_time(self.start, self.zone)} to {describe_time(self.end, self.zone)}"
        return (
            f"{span}, between {describe_clock(self.hours[0])} and {describe_clock(self.hours[1])}"
            if self.hours
            else span
        )


class Person(Frozen):
    type: Literal["person"] = "person"
    given_name: str | None = None
    family_name: str | None = None
    phone: str | None = None
    """E.164."""
    email: str | None = None

    def __str__(self) -> str:
        name = " ".join(filter(None, (self.given_name, self.family_name)))
        return ", ".join(filter(None, (name, self.phone, self.email)))


class Payment(Frozen):
    """A reference that a provider accepts, such as a billing account. Never a card number."""

    type: Literal["payment"] = "payment"
    id: str
    label: str

    def __str__(self) -> str:
        return self.label


Value = Annotated[Place | When | Window | Person | Payment, Discriminator("type")] | int | str
