"""What Wix accepts. Its SDK repeats the id from the path in the query or the body."""

from typing import Annotated, Literal

from pydantic import Field

from sayso.sandbox.calls import Strict
from sayso.sandbox.hours import Instant

Revision = Annotated[str, Field(pattern=r"^[0-9]{1,18}$")]
PartySize = Annotated[int, Field(ge=1, le=1000)]


class Grant(Strict):
    grant_type: Literal["client_credentials"]
    client_id: str
    client_secret: str
    instance_id: str


class LocationQuery(Strict):
    reservationLocationId: str | None = None


class SlotSearch(Strict):
    reservationLocationId: str
    date: Instant
    partySize: PartySize
    slotsBefore: int = Field(0, ge=0, le=50)
    slotsAfter: int = Field(0, ge=0, le=50)
    duration: int | None = Field(None, ge=5, le=1000)


class Details(Strict):
    reservationLocationId: str
    startDate: Instant
    partySize: PartySize


class Hold(Strict):
    reservationDetails: Details


class Reservee(Strict):
    firstName: str = Field(pattern=r"\S")
    phone: str = Field(pattern=r"^\+[1-9][0-9]{6,14}$")
    lastName: str = ""
    email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")
    marketingConsent: bool = False
    customFields: dict[str, str] = {}


class Named(Strict):
    reservationId: str | None = None


class Reading(Named):
    fieldSet: Literal["PUBLIC", "FULL"] = "PUBLIC"


class Reserving(Named):
    revision: Revision
    reservee: Reservee


class Cancelling(Named):
    revision: Revision
    phone: str = ""
