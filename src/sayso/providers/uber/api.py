"""Reaching Uber: the account, authentication, and errors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from pydantic import PositiveInt, SecretStr, model_validator

from sayso.domains.ride import PAYMENT
from sayso.kit import (
    Account,
    BaseUrl,
    Call,
    ClientCredentials,
    Failure,
    Grant,
    Mode,
    Payment,
    Request,
    Response,
    Values,
)
from sayso.providers.shared.errors import BY_STATUS, checked

_HOSTS = {Mode.LIVE: "https://api.uber.com", Mode.TEST: "https://sandbox-api.uber.com"}
_AUTH_HOST = "https://auth.uber.com"

_FAILURES: dict[str | int, Failure] = {
    "surge": Failure.PRICE_CHANGED,
    "fare_expired": Failure.EXPIRED,
    "invalid_fare_id": Failure.EXPIRED,
    "no_drivers_available": Failure.UNAVAILABLE,
    "outside_service_area": Failure.UNAVAILABLE,
    "invalid_payment_method": Failure.PAYMENT,
    "card_assoc_outstanding_balance": Failure.PAYMENT,
    **BY_STATUS,
}
_checked = partial(checked, code="code", message="message", failures=_FAILURES)


class UberAccount(Account):
    """Each payment's id is the UUID of an Uber for Business organisation."""

    client_id: str
    client_secret: SecretStr
    reads_per_hour: PositiveInt | None = 200
    url: BaseUrl | None = None
    """One host for both the API and its tokens, in place of Uber's own."""
    sandbox_run: str | None = None
    """The run id that Uber's own test environment asks for."""

    @model_validator(mode="after")
    def _has_a_host(self) -> Self:
        if self.mode not in _HOSTS and not self.url:
            raise ValueError('mode must be "live" or "test"')
        return self

    @property
    def identity(self) -> str:
        return self.client_id


UberCall = Call[UberAccount]


def sandbox_account(base_url: str) -> UberAccount:
    organisations = (
        Grant(id="11111111-1111-4111-8111-111111111111", label="Personal account", users=("*",)),
        Grant(id="22222222-2222-4222-8222-222222222222", label="Work account", users=("*",)),
    )
    secret = SecretStr("sandbox-secret")
    return UberAccount(
        mode=Mode.SANDBOX,
        url=f"{base_url}/uber",
        client_id="sandbox",
        client_secret=secret,
        payments=organisations,
        reads_per_hour=None,
    )


async def read(call: UberCall, method: str, path: str, body: Any = None) -> Any:
    return await _read(call, Request(method, _url(call, path), _headers(call), json=body))


async def read_anyones(call: UberCall, path: str, query: Mapping[str, str] | None = None) -> Any:
    """Trips that may be other guests', so that neither they nor their ids may be logged."""
    logged_as = _url(call, f"/trips?trip_status={query['trip_status']}" if query else "/trips/{id}")
    request = Request("GET", _url(call, path), _headers(call), query or {}, confidential=True, logged_as=logged_as)
    return await _read(call, request)


async def probe(call: UberCall) -> None:
    for organisation in call.account.payments:
        paying = Values({PAYMENT.name: Payment(id=organisation.id, label=organisation.label)})
        await read_anyones(replace(call, values=paying), "/trips", {"trip_status": "ACTIVE", "limit": "1"})


async def write(call: UberCall, method: str, path: str, body: Any = None) -> Response:
    return _checked(await _credentials(call).write(call, Request(method, _url(call, path), _headers(call), json=body)))


async def _read(call: UberCall, request: Request) -> Any:
    return _checked(await _credentials(call).read(call, request)).json()


def _url(call: UberCall, path: str) -> str:
    return f"{call.account.url or _HOSTS[call.account.mode]}/v1/guests{path}"


def _headers(call: UberCall) -> dict[str, str]:
    run = {"x-uber-sandbox-runuuid": call.account.sandbox_run} if call.account.sandbox_run else {}
    return {"x-uber-organizationuuid": call.values[PAYMENT].id, **run}


def _credentials(call: UberCall) -> ClientCredentials:
    account = call.account
    return ClientCredentials(
        f"{account.url or _AUTH_HOST}/oauth/v2/token", account.client_id, account.client_secret, "guests.trips"
    )
