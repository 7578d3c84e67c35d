"""The account, which is a list of sellers."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from sayso.kit import Account, BaseUrl, Business, Call, Mode
from sayso.providers.shared.visits import no_longer_listed

_HOSTS = {Mode.LIVE: "https://connect.squareup.com", Mode.TEST: "https://connect.squareupsandbox.com"}


class Seller(Business):
    """One location of one Square seller."""

    location_id: str = Field(min_length=1)
    refresh_token: SecretStr | None = None
    access_token: SecretStr | None = None
    """In its place, one that is renewed by hand. Not the seller's personal one, which books as the seller."""

    @model_validator(mode="after")
    def _has_one_token(self) -> Self:
        if bool(self.refresh_token) == bool(self.access_token):
            raise ValueError("it needs a refresh_token or an access_token, and not both")
        return self


class SquareAccount(Account):
    businesses: tuple[Seller, ...] = Field(min_length=1)
    client_id: str | None = None
    client_secret: SecretStr | None = None
    url: BaseUrl | None = None
    """In place of Square's own host."""

    @model_validator(mode="after")
    def _can_be_used(self) -> Self:
        if self.mode not in _HOSTS and not self.url:
            raise ValueError('mode must be "live" or "test"')
        if len({it.location_id for it in self.businesses}) < len(self.businesses):
            raise ValueError("two businesses have the same location_id")
        if any(it.refresh_token for it in self.businesses) and not (self.client_id and self.client_secret):
            raise ValueError("a refresh_token needs the app's client_id and client_secret")
        return self

    @property
    def host(self) -> str:
        return self.url or _HOSTS[self.mode]

    def seller(self, location_id: object) -> Seller:
        for seller in self.businesses:
            if seller.location_id == location_id:
                return seller
        raise no_longer_listed()


SquareCall = Call[SquareAccount]


def sandbox_account(base_url: str) -> SquareAccount:
    salon = Seller(
        name="Fable & Fringe",
        kinds=("haircut", "beard trim", "blowout", "hair color"),
        address="48 Pretend Place, New York",
        latitude=40.7420,
        longitude=-74.0005,
        timezone="America/New_York",
        phone="+1 212 555 0131",
        location_id="L_SALON",
        access_token=SecretStr("sandbox-salon-token"),
    )
    plumber = Seller(
        name="Pipe Dream Plumbing",
        kinds=("plumber", "leak repair", "drain clearing"),
        address="7 Figment Street, New York",
        latitude=40.7655,
        longitude=-73.9870,
        timezone="America/New_York",
        phone="+1 212 555 0132",
        location_id="L_PLUMBER",
        refresh_token=SecretStr("refresh-sandbox-plumber-token"),
    )
    secret, url = SecretStr("sandbox-secret"), f"{base_url}/square"
    return SquareAccount(
        mode=Mode.SANDBOX, url=url, client_id="sandbox", client_secret=secret, businesses=(salon, plumber)
    )
