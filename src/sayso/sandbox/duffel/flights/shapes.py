"""What the flight calls accept."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sayso.sandbox.calls import Strict
from sayso.sandbox.duffel.incoming import Email, Metadata, Name, Paging, Phone

Cabin = Literal["economy", "premium_economy", "business", "first"]
PlaceCode = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]


class Window(Strict):
    earliest: ClockTime = Field("00:00", validation_alias="from", serialization_alias="from")
    latest: ClockTime = Field("23:59", validation_alias="to", serialization_alias="to")


class Leg(Strict):
    origin: PlaceCode
    destination: PlaceCode
    departure_date: date


class SearchLeg(Leg):
    departure_time: Window | None = None
    arrival_time: Window | None = None


class SearchPassenger(Strict):
    type: Literal["adult"] | None = None
    age: int | None = Field(None, ge=0, le=130)
    fare_type: Literal["contract_bulk_infant_with_seat"] | None = None
    given_name: Name | None = None
    family_name: Name | None = None

    @model_validator(mode="after")
    def _has_type_or_age(self) -> Self:
        if (self.type is None) == (self.age is None):
            raise ValueError("give either type or age")
        if self.fare_type and self.age not in (0, 1):
            raise ValueError("that fare type is for an age under 2")
        return self


class NewSearch(Strict):
    slices: list[SearchLeg] = Field(min_length=1, max_length=6)
    passengers: list[SearchPassenger] = Field(min_length=1, max_length=9)
    cabin_class: Cabin | None = None
    max_connections: int = Field(1, ge=0, le=2)


class SearchOptions(Strict):
    return_offers: bool = True
    supplier_timeout: int | None = None


class OfferListing(Paging):
    offer_request_id: str
    sort: Literal["total_amount", "-total_amount", "total_duration", "-total_duration"] | None = None
    max_connections: int = Field(2, ge=0, le=2)


class OfferOptions(Strict):
    return_available_services: bool = False


class SeatMapListing(Strict):
    offer_id: str


class LoyaltyAccount(Strict):
    airline_iata_code: str = Field(pattern=r"^[A-Z0-9]{2}$")
    account_number: str = Field(pattern=r"^\S{1,50}$")


class IdentityDocument(Strict):
    type: Literal["passport", "tax_id", "known_traveler_number", "passenger_redress_number"]
    unique_identifier: str = Field(pattern=r"^\S{1,50}$")
    issuing_country_code: str = Field(pattern=r"^[A-Z]{2}$")
    expires_on: date


class Traveller(Strict):
    id: str
    title: Literal["mr", "ms", "mrs", "miss", "dr"]
    given_name: Name
    family_name: Name
    gender: Literal["m", "f"]
    born_on: date
    email: Email
    phone_number: Phone
    infant_passenger_id: str | None = None
    loyalty_programme_accounts: list[LoyaltyAccount] = []
    identity_documents: list[IdentityDocument] = Field([], exclude=True)  # checked, then neither kept nor shown


class Payment(Strict):
    type: Literal["balance", "arc_bsp_cash", "card"]
    amount: str = Field(pattern=r"^[0-9]{1,12}(\.[0-9]{1,6})?$")
    currency: str
    three_d_secure_session_id: str | None = None


class ChosenService(Strict):
    id: str
    quantity: int = Field(ge=1)


class NewOrder(Strict):
    type: Literal["instant", "hold"] = "instant"
    selected_offers: list[str] = Field(min_length=1, max_length=1)
    passengers: list[Traveller] = Field(min_length=1)
    payments: list[Payment] = Field([], max_length=1)
    services: list[ChosenService] = []
    metadata: Metadata | None = None


class OrderListing(Paging):
    offer_id: str | None = None
    booking_reference: str | None = None
    awaiting_payment: bool | None = None


class ListingByOrder(Paging):
    order_id: str | None = None


class NewCancellation(Strict):
    order_id: str


class RemovedSlice(Strict):
    slice_id: str


class AddedSlice(Leg):
    cabin_class: Cabin | None = None


class SliceChanges(Strict):
    remove: list[RemovedSlice] = Field(min_length=1, max_length=6)
    add: list[AddedSlice] = Field(min_length=1, max_length=6)


class NewChangeRequest(Strict):
    order_id: str
    slices: SliceChanges


class ChangeOfferListing(Paging):
    order_change_request_id: str


class NewChange(Strict):
    selected_order_change_offer: str


class ChangePayment(Strict):
    payment: Payment
