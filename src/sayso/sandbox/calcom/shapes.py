"""What Cal.com's calls take, under its own names. An option that the stand-in does not play is refused."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, JsonValue, StringConstraints

from sayso.sandbox.calls import Strict
from sayso.sandbox.hours import Instant


def _known(zone: str) -> str:
    try:
        return ZoneInfo(zone).key
    except (LookupError, OSError):
        raise ValueError("must be an IANA time zone") from None


def _in_utc(instant: str) -> str:
    if not instant.endswith("Z"):
        raise ValueError("must be in UTC")
    return instant


Zone = Annotated[str, AfterValidator(_known)]
Start = Annotated[Instant, AfterValidator(_in_utc)]
Email = Annotated[str, StringConstraints(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")]
Phone = Annotated[str, StringConstraints(pattern=r"^\+[1-9]\d{6,14}$")]
MetadataKey = Annotated[str, StringConstraints(max_length=40)]
MetadataValue = Annotated[str, StringConstraints(max_length=500)]


class PageSearch(Strict):
    username: str | None = None
    eventSlug: str | None = None
    orgSlug: str | None = None


class SlotSearch(Strict):
    start: str
    end: str
    eventTypeId: int | None = None
    eventTypeSlug: str | None = None
    username: str | None = None
    teamSlug: str | None = None
    organizationSlug: str | None = None
    timeZone: Zone = "UTC"
    format: Literal["time", "range"] = "time"
    bookingUidToReschedule: str | None = None


class Attendee(Strict):
    name: str = Field(min_length=1)
    email: Email
    timeZone: Zone
    phoneNumber: Phone | None = None


class HostsLocation(Strict):
    type: Literal["address", "link", "phone", "organizersDefaultApp"]


class Integration(Strict):
    type: Literal["integration"]
    integration: str


class AttendeeAddress(Strict):
    type: Literal["attendeeAddress"]
    address: str = Field(min_length=1)


class AttendeePhone(Strict):
    type: Literal["attendeePhone"]
    phone: Phone


class Creation(Strict):
    eventTypeId: int
    start: Start
    attendee: Attendee
    bookingFieldsResponses: dict[str, JsonValue] = {}
    guests: list[Email] = []
    location: HostsLocation | Integration | AttendeeAddress | AttendeePhone | None = None
    metadata: dict[MetadataKey, MetadataValue] = Field({}, max_length=50)


class Rescheduling(Strict):
    start: Start
    rescheduledBy: Email | None = None
    reschedulingReason: str | None = None


class Cancellation(Strict):
    cancellationReason: str = ""


class Listing(Strict):
    attendeeEmail: str | None = None
    afterCreatedAt: Instant | None = None
    take: int = Field(100, ge=1, le=250)
    skip: int = Field(0, ge=0)
