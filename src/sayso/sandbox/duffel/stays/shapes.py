"""What the Stays calls accept."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, model_validator

from sayso.sandbox.calls import Strict
from sayso.sandbox.duffel.incoming import Email, Metadata, Name, Phone
from sayso.sandbox.geo import Point


class Coordinates(Strict):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Location(Strict):
    radius: float = Field(5, ge=1, le=100)  # km
    geographic_coordinates: Coordinates


class SearchGuest(Strict):
    type: Literal["adult", "child"]
    age: int | None = Field(None, ge=0, le=17)

    @model_validator(mode="after")
    def _only_a_child_has_an_age(self) -> Self:
        if (self.type == "child") != (self.age is not None):
            raise ValueError("give an age for a child, and none for an adult")
        return self


class NewSearch(Strict):
    check_in_date: date
    check_out_date: date
    rooms: int = Field(ge=1, le=9)
    guests: list[SearchGuest] = Field(min_length=1, max_length=36)
    location: Location
    free_cancellation_only: bool = False

    @property
    def nights(self) -> int:
        return (self.check_out_date - self.check_in_date).days

    @property
    def centre(self) -> Point:
        """Rounded to about 100 m, so that two searches of one place find the same hotels."""
        asked = self.location.geographic_coordinates
        return Point(round(asked.latitude, 3), round(asked.longitude, 3))


class NewQuote(Strict):
    rate_id: str


class Guest(Strict):
    given_name: Name
    family_name: Name


class NewBooking(Strict):
    quote_id: str
    guests: list[Guest] = Field(min_length=1)
    email: Email
    phone_number: Phone
    accommodation_special_requests: str | None = Field(None, max_length=500)
    loyalty_programme_account_number: str | None = Field(None, min_length=1)
    metadata: Metadata | None = None
