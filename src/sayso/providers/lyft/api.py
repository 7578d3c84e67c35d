"""Reaching Lyft: the account, authentication, and errors."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Any, Self

from pydantic import PositiveInt, SecretStr, model_validator

from sayso.kit import (
    Account,
    BaseUrl,
    Call,
    ClientCredentials,
    Failure,
    Grant,
    Mode,
    Money,
    Request,
    Response,
    UserGrant,
)
from sayso.providers.shared.errors import checked

_TEST_PREFIX = "SANDBOX-"
_FAILURES: dict[str | int, Failure] = {
    **dict.fromkeys(("primetime_confirmation_required", "cancel_confirmation_required"), Failure.PRICE_CHANGED),
    **dict.fromkeys(("invalid_primetime_confirmation", "invalid_cancel_confirmation"), Failure.EXPIRED),
    **dict.fromkeys(("no_drivers_available", "no_service_in_area"), Failure.UNAVAILABLE),
    "ridetype_unavailable_in_region": Failure.UNAVAILABLE,
    "user_payment_required": Failure.PAYMENT,
    "insufficient_scope": Failure.UNLINKED,
    401: Failure.UNLINKED,
    429: Failure.THROTTLED,
}
_checked = partial(checked, code="error", message="error_description", failures=_FAILURES)


class LyftAccount(Account):
    client_id: str
    client_secret: SecretStr
    url: BaseUrl = "https://api.lyft.com"
    payments: tuple[Grant, ...] = (Grant(id="own", label="The card on your Lyft account", users=("*",)),)
    reads_per_hour: PositiveInt | None = 1800  # Lyft publishes no figure

    @model_validator(mode="after")
    def _says_so(self) -> Self:
        # Its test environment is on the same host, so only the secret keeps a ride from being real.
        if self.client_secret.get_secret_value().startswith(_TEST_PREFIX) == (self.mode is Mode.LIVE):
            raise ValueError(f'client_secret must start with {_TEST_PREFIX} unless mode is "live", and only then')
        return self

    @property
    def identity(self) -> str:
        return self.client_id


LyftCall = Call[LyftAccount]


def sandbox_account(base_url: str) -> LyftAccount:
    secret = SecretStr(f"{_TEST_PREFIX}sandbox-secret")
    url = f"{base_url}/lyft"
    return LyftAccount(mode=Mode.SANDBOX, url=url, client_id="sandbox", client_secret=secret, reads_per_hour=None)


def as_rider(account: LyftAccount) -> UserGrant:
    return UserGrant(
        f"{account.url}/oauth/token",
        account.client_id,
        account.client_secret,
        "public rides.request rides.read offline",
        json=True,
        basic=True,
        authorize_url=f"{account.url}/oauth/authorize",
    )


def _as_app(account: LyftAccount) -> ClientCredentials:
    url = f"{account.url}/oauth/token"
    return ClientCredentials(url, account.client_id, account.client_secret, "public", json=True, basic=True)


async def read(call: LyftCall, path: str, query: Mapping[str, object] | None = None, *, public: bool = False) -> Any:
    """A list holds rides booked elsewhere, so its answer is kept out of the log."""
    text = {name: str(value) for name, value in (query or {}).items()}
    request = Request("GET", f"{call.account.url}/v1{path}", query=text, confidential=path == "/rides")
    client = _as_app(call.account) if public else as_rider(call.account)
    return _checked(await client.read(call, request)).json()


async def probe(call: LyftCall) -> None:
    await read(call, "/ridetypes", {"lat": 40.75, "lng": -73.99}, public=True)


async def write(call: LyftCall, path: str, body: Mapping[str, object]) -> Response:
    request = Request("POST", f"{call.account.url}/v1{path}", json=body)
    return _checked(await as_rider(call.account).write(call, request))


def cents(amount: int, currency: str) -> Money:
    return Money.of(Decimal(amount) / 100, currency)
