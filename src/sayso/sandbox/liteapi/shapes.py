"""What LiteAPI's calls accept, as far as the sandbox serves them."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from sayso.sandbox.calls import Strict

Name = Annotated[str, Field(min_length=1)]
Email = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")]


class Camel(Strict):
    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True)


class Occupancy(Camel):
    adults: int = Field(ge=1, le=9)
    children: list[Annotated[int, Field(ge=0, le=17)]] = []


class Stay(Camel):
    """All of a search that a price depends on."""

    checkin: date
    checkout: date
    occupancies: list[Occupancy] = Field(min_length=1, max_length=9)
    currency: Literal["USD", "EUR", "GBP"]
    guest_nationality: str = Field(pattern=r"^[A-Z]{2}$")

    @property
    def nights(self) -> int:
        return (self.checkout - self.checkin).days


class Search(Stay):
    hotel_ids: list[str] | None = Field(None, min_length=1, max_length=200)
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    radius: int = Field(1000, ge=1000)  # metres
    hotel_name: str | None = None
    board_type: str | None = None
    refundable_rates_only: bool = False
    include_hotel_data: bool = False
    limit: int = Field(200, ge=1, le=5000)
    max_rates_per_hotel: int | None = Field(None, ge=1)
    timeout: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if (self.latitude is None) != (self.longitude is None) or (self.latitude is None) == (self.hotel_ids is None):
            raise ValueError("give either hotelIds, or latitude and longitude")
        return self


class NewPrebook(Camel):
    offer_id: str
    use_payment_sdk: Literal[False]


class Holder(Camel):
    first_name: Name
    last_name: Name
    email: Email
    phone: str


class Guest(Camel):
    occupancy_number: int
    first_name: Name
    last_name: Name
    email: Email
    phone: str = ""
    remarks: str = ""


class Payment(Camel):
    method: Literal["ACC_CREDIT_CARD", "WALLET", "CREDIT"]


class NewBooking(Camel):
    prebook_id: str
    client_reference: str = ""
    holder: Holder
    guests: list[Guest]
    payment: Payment


class Listing(Camel):
    client_reference: Name
    timeout: float = 4
