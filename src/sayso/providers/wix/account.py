"""The account: one app, and the restaurants that have installed it."""

from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from sayso.kit import Account, BaseUrl, Business, Call, Mode, Money
from sayso.providers.shared.visits import no_longer_listed

_NEW_YORK = "America/New_York"
_SAMPLES = (
    ("Trattoria Finta", "italian", "21 Fiction Lane, New York", 40.7335, -74.0027, _NEW_YORK, "USD"),
    ("Maison Imaginaire", "french", "5 Reverie Row, New York", 40.7265, -73.9995, _NEW_YORK, "USD"),
    ("Sushi Maboroshi", "japanese", "88 Phantom Street, New York", 40.7185, -74.0080, _NEW_YORK, "USD"),
    ("The Paper Pheasant", "british", "3 Folly Mews, London", 51.5130, -0.1320, "Europe/London", "GBP"),
    ("Tall Tale Grill", "american", "60 Yarn Avenue, Chicago", 41.8850, -87.6300, "America/Chicago", "USD"),
)


class Restaurant(Business):
    instance_id: str = Field(min_length=1)
    """Of the app, on the restaurant's site."""
    location_id: str = Field(min_length=1)
    """Its reservation location."""
    currency: str
    """Wix gives amounts without one."""

    @field_validator("currency")
    @classmethod
    def _is_a_currency(cls, code: str) -> str:
        return Money.of(0, code).currency


class WixAccount(Account):
    client_id: str
    client_secret: SecretStr
    businesses: tuple[Restaurant, ...] = Field(min_length=1)
    url: BaseUrl = "https://www.wixapis.com"

    @model_validator(mode="after")
    def _tells_them_apart(self) -> Self:
        if len({it.location_id for it in self.businesses}) < len(self.businesses):
            raise ValueError("two businesses have the same location_id")
        return self

    @property
    def identity(self) -> str:
        return self.client_id

    def restaurant(self, location_id: object) -> Restaurant:
        for restaurant in self.businesses:
            if restaurant.location_id == location_id:
                return restaurant
        raise no_longer_listed()


WixCall = Call[WixAccount]


def sandbox_account(base_url: str) -> WixAccount:
    restaurants = tuple(
        Restaurant(
            name=name,
            kinds=(kind,),
            address=address,
            latitude=latitude,
            longitude=longitude,
            timezone=zone,
            currency=currency,
            phone=f"+1 212 555 015{number}",
            page=f"https://{name.split()[-1].lower()}.example/reserve",
            instance_id=f"aaaaaaaa-0000-4000-8000-{number:012}",
            location_id=f"bbbbbbbb-0000-4000-8000-{number:012}",
        )
        for number, (name, kind, address, latitude, longitude, zone, currency) in enumerate(_SAMPLES, start=1)
    )
    secret, url = SecretStr("sandbox-secret"), f"{base_url}/wix"
    return WixAccount(mode=Mode.SANDBOX, url=url, client_id="sandbox", client_secret=secret, businesses=restaurants)
