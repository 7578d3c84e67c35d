"""What Guest Rides accepts."""

from typing import Annotated, Literal

from pydantic import Field

from sayso.sandbox.calls import Strict
from sayso.sandbox.geo import Point

Text = Annotated[str, Field(pattern=r"\S")]


class Coordinates(Strict):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)

    @property
    def point(self) -> Point:
        return Point(self.latitude, self.longitude)


class Stop(Coordinates):
    address: Text


class Scheduling(Strict):
    pickup_time: int = Field(ge=0, lt=2**63)  # epoch milliseconds


class Guest(Strict):
    first_name: Text
    last_name: Text
    phone_number: str = Field(pattern=r"^\+[1-9][0-9]{6,14}$")  # E.164
    email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+$")
    locale: str | None = None


class Journey(Strict):
    pickup: Coordinates
    dropoff: Coordinates
    scheduling: Scheduling | None = None

    @property
    def pickup_at(self) -> float | None:
        return self.scheduling.pickup_time / 1000 if self.scheduling else None

    @property
    def route(self) -> list[Point]:
        return [self.pickup.point, self.dropoff.point]


class Estimate(Journey):
    waypoints: list[Coordinates] = []

    @property
    def route(self) -> list[Point]:
        return [it.point for it in (self.pickup, *self.waypoints, self.dropoff)]


class Order(Journey):
    pickup: Stop
    dropoff: Stop
    guest: Guest
    product_id: str
    fare_id: str | None = None
    expense_memo: str | None = Field(None, max_length=64)
    note_for_driver: str | None = None
    call_enabled: bool | None = None
    stops: list[Stop] | None = None

    @property
    def route(self) -> list[Point]:
        return [it.point for it in (self.pickup, *(self.stops or ()), self.dropoff)]


class Listing(Strict):
    trip_status: Literal["ACTIVE", "PAST", "EXPIRED"] = "ACTIVE"
    limit: int = Field(50, ge=1, le=1000)
    start_key: int | None = Field(None, ge=1, lt=2**63)
