"""What a field holds once the user's words are resolved. `str` of a value is how a card shows it."""

from datetime import date, datetime, time, timedelta
from math import asin, cos, radians, sin, sqrt
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Discriminator

from sayso.kit.clock import describe_clock, describe_day, describe_time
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
    around: AwareDatetime | None = None
    """The moment that was named, if one was."""

    def holds(self, moment: datetime) -> bool:
        clock = moment.astimezone(ZoneInfo(self.zone)).time()
        first, last = self.hours or (time.min, time.max)
        in_hours = first <= clock < last if first < last else not last <= clock < first
        return self.start <= moment < self.end and in_hours

    @classmethod
    def whole(cls, day: date, zone: str) -> Self:
        start, end = (datetime.combine(day + timedelta(days), time(), ZoneInfo(zone)) for days in (0, 1))
        return cls(start=start, end=end, zone=zone)

    @property
    def day(self) -> date:
        """The day on which it starts, where it is."""
        return self.start.astimezone(ZoneInfo(self.zone)).date()

    @property
    def is_whole_day(self) -> bool:
        return self == self.whole(self.day, self.zone)

    def __str__(self) -> str:
        if self.around:
            return f"around {describe_time(self.around, self.zone)}"
        if self.is_whole_day:
            return f"{describe_day(self.day)} {self.day.year}"
        span = f"{describe_time(self.start, self.zone)} to {describe_time(self.end, self.zone)}"
        return f"{span}, between {' and '.join(map(describe_clock, self.hours))}" if self.hours else span


class Occasion(Frozen):
    """A stretch of the user's time. Calendars, clashes and the steps that depend on a booking all go by these."""

    starts_at: AwareDatetime
    ends_at: AwareDatetime
    zone: str
    end_zone: str | None = None
    """If it ends in another."""
    origin: Place | str | None = None
    """Words, such as an airport's code, are resolved when they are needed."""
    destination: Place | str | None = None
    title: str = ""
    """What an agenda or a calendar calls it, without its time: "Flight BA 117 to London"."""
    note: str = ""
    """A few words to show beside its times, such as "1 stop, in ORD"."""

    @property
    def local_start(self) -> datetime:
        return self.starts_at.astimezone(ZoneInfo(self.zone))

    @property
    def local_end(self) -> datetime:
        return self.ends_at.astimezone(ZoneInfo(self.end_zone or self.zone))

    @property
    def is_whole_days(self) -> bool:
        """Whether it has dates but no hours, as a stay has."""
        return self.local_start.time() == self.local_end.time() == time() and self.starts_at < self.ends_at

    @property
    def is_a_journey(self) -> bool:
        return bool(self.origin and self.destination) and self.origin != self.destination


class Passport(Frozen):
    number: str
    country: str
    """ISO 3166-1, two letters."""
    expires_on: date

    def __str__(self) -> str:
        return f"passport {self.number} {self.country} expires {_long_date(self.expires_on)}"


Part = Literal["title", "given_name", "family_name", "gender", "born_on", "phone", "email", "passport"]


class Person(Frozen):
    type: Literal["person"] = "person"
    title: Literal["mr", "ms", "mrs", "miss", "dr"] | None = None
    given_name: str | None = None
    family_name: str | None = None
    gender: Literal["female", "male"] | None = None
    """As on their travel document."""
    born_on: date | None = None
    phone: str | None = None
    """E.164."""
    email: str | None = None
    passport: Passport | None = None

    def only(self, parts: tuple[Part, ...]) -> Self:
        return self.__class__(**{part: getattr(self, part) for part in parts})

    def __str__(self) -> str:
        names = dict.fromkeys((self.given_name, self.family_name))  # someone with one name has it as both
        name = " ".join(filter(None, (self.title and self.title.title(), *names)))
        born = f"born {_long_date(self.born_on)}" if self.born_on else None
        parts = (name, self.gender, born, self.phone, self.email, self.passport)
        return ", ".join(str(part) for part in parts if part)


def _long_date(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


class Payment(Frozen):
    """A reference that a provider accepts, such as a billing account. Never a card number."""

    type: Literal["payment"] = "payment"
    id: str
    label: str

    def __str__(self) -> str:
        return self.label


Value = Annotated[Place | When | Window | Person | Payment, Discriminator("type")] | int | str
