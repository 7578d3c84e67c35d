"""What Lyft accepts. Its specification allows no nulls, so optional text in a body defaults to empty."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BeforeValidator, Field

from sayso.sandbox.calls import Strict
from sayso.sandbox.geo import Point


def _not_an_epoch(text: str) -> str:
    if "T" not in text:
        raise ValueError("must be an ISO 8601 date and time")
    return text


Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Instant = Annotated[AwareDatetime, BeforeValidator(_not_an_epoch)]
RideTypeId = Literal["lyft", "lyft_line", "lyft_plus", "lyft_premier", "lyft_lux", "lyft_luxsuv"]


class Consent(Strict):
    client_id: str
    response_type: Literal["code"]
    scope: str
    state: str = Field(min_length=1)
    redirect_uri: str = Field(pattern=r"^https?://[^\s#]+$")
    # Lyft documents no PKCE, and RFC 6749 has a server ignore the parameters that it does not know.
    code_challenge: str = ""
    code_challenge_method: str = ""


class Grant(Strict):
    grant_type: str
    code_verifier: str = ""
    scope: str = ""
    code: str = ""
    redirect_uri: str = ""
    refresh_token: str = ""


class Nearby(Strict):
    lat: Latitude
    lng: Longitude
    ride_type: RideTypeId | None = None


class Approach(Nearby):
    destination_lat: Latitude | None = None
    destination_lng: Longitude | None = None


class Journey(Strict):
    start_lat: Latitude
    start_lng: Longitude
    end_lat: Latitude
    end_lng: Longitude
    ride_type: RideTypeId | None = None


class Stop(Strict):
    lat: Latitude
    lng: Longitude
    address: str = ""

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lng)


class Order(Strict):
    ride_type: RideTypeId
    origin: Stop
    destination: Stop
    cost_token: str = ""


class Cancellation(Strict):
    cancel_confirmation_token: str = ""


class Listing(Strict):
    start_time: Instant
    end_time: Instant | None = None
    limit: int = Field(10, ge=1, le=50)


class Nothing(Strict):
    """The query of a call that takes none."""
