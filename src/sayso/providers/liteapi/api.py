"""Reaching LiteAPI: the account, its two hosts, and what each error says of a booking."""

from collections.abc import Mapping
from typing import Generic, TypeVar

import msgspec
from pydantic import PositiveInt, SecretStr, field_validator

from sayso.kit import BaseUrl, Call, Failure, Grant, Mode, Money, ProviderError, Refusal, Request, Response
from sayso.providers.shared.errors import explained, trouble
from sayso.providers.shared.keys import KeyedAccount

T = TypeVar("T")

SEARCH = "/hotels/rates"


_SEARCH_HOST, _BOOKING_HOST = "https://api.liteapi.travel", "https://book.liteapi.travel"
_PAYMENT_METHODS = ("ACC_CREDIT_CARD", "WALLET", "CREDIT")
_KEY_REFUSED = "it refused the key, which whoever runs Sayso can put right"
_DUPLICATE = 4005
_NO_AVAILABILITY = 2001
_REFUSALS = {
    **dict.fromkeys((4000, 4002), Failure.INVALID),
    **dict.fromkeys((4010, 4040), Failure.EXPIRED),
    4290: Failure.THROTTLED,
}
"""The codes that say that nothing was done. After any other, even under HTTP 400, a booking or a charge may exist."""


class LiteApiAccount(KeyedAccount):
    """A payment's id is one of LiteAPI's methods, each of which draws on the account's own money."""

    _test_prefix = "sand_"
    url: BaseUrl | None = None
    """In place of both of LiteAPI's hosts."""
    currency: str = "USD"
    """What prices are asked for in, and so what is charged."""
    nationality: str | None = None
    """That of every guest, on which a rate may depend. Without it, each booking asks."""
    reads_per_hour: PositiveInt | None = 3600

    @field_validator("api_key")
    @classmethod
    def _is_well_formed(cls, secret: SecretStr) -> SecretStr:
        key = secret.get_secret_value()
        if not (key and key.isascii() and key.isprintable() and " " not in key):
            raise ValueError("a LiteAPI key is plain text on one line, with no spaces")
        return secret

    @field_validator("payments")
    @classmethod
    def _are_its_methods(cls, payments: tuple[Grant, ...]) -> tuple[Grant, ...]:
        if any(grant.id not in _PAYMENT_METHODS for grant in payments):
            raise ValueError(f"each id must be one of {', '.join(_PAYMENT_METHODS)}")
        return payments

    @field_validator("currency")
    @classmethod
    def _is_a_currency(cls, currency: str) -> str:
        return Money.of(0, currency.upper()).currency

    @field_validator("nationality")
    @classmethod
    def _is_a_country(cls, nationality: str | None) -> str | None:
        if nationality is None:
            return None
        from phonenumbers import SUPPORTED_REGIONS  # slow to import, and most commands never need it

        if nationality.upper() not in SUPPORTED_REGIONS:
            raise ValueError("must be a country's two-letter code, such as US or GB")
        return nationality.upper()


LiteApiCall = Call[LiteApiAccount]


class _Error(msgspec.Struct):
    code: int
    message: str | None = None
    description: str | None = None


class _Failed(msgspec.Struct):
    error: _Error


class _Envelope(msgspec.Struct, Generic[T]):
    data: T


def sandbox_account(base_url: str) -> LiteApiAccount:
    card = Grant(id="ACC_CREDIT_CARD", label="The LiteAPI account's card", users=("*",))
    return LiteApiAccount(
        mode=Mode.SANDBOX,
        api_key=SecretStr("sand_sandbox"),
        url=f"{base_url}/liteapi",
        payments=(card,),
        nationality="US",
        reads_per_hour=None,
    )


def request(
    call: LiteApiCall,
    method: str,
    path: str,
    body: object = None,
    query: Mapping[str, str] | None = None,
    *,
    confidential: bool = False,
) -> Request:
    host = call.account.url or (_SEARCH_HOST if path == SEARCH else _BOOKING_HOST)
    headers = {"X-API-Key": call.account.api_key.get_secret_value(), "Accept": "application/json"}
    return Request(method, f"{host}/v3.0{path}", headers, dict(query or {}), body, confidential=confidential)


def data(response: Response, shape: type[T]) -> T:
    return msgspec.json.decode(checked(response).content, type=_Envelope[shape]).data  # type: ignore[valid-type]


def has_nothing(response: Response) -> bool:
    """Say whether LiteAPI found nothing, which it tells by a 204 or by an error code under any status."""
    error = _error_in(response)
    return response.status == 204 or (error is not None and error.code == _NO_AVAILABILITY)


def checked(response: Response) -> Response:
    """Raise any error in an answer. LiteAPI's code decides, since its status says little."""
    error = _error_in(response)
    if error is None and response.ok:
        return response
    if error is None:  # a gateway's page, which says nothing of what LiteAPI did
        raise trouble(response)
    said = (error.description or error.message or "")[:300]
    detail = f"it answered HTTP {response.status}, code {error.code}: {said}"
    if response.status in (401, 403):
        raise Refusal(Failure.SETUP, _KEY_REFUSED if response.status == 401 else "", detail=detail)
    if response.status >= 500:
        raise trouble(response, detail)
    if error.code == _DUPLICATE:
        raise ProviderError(Failure.INVALID, "it says that it has had this request already", detail=detail)
    if error.code not in _REFUSALS:
        words = "it reported a problem with the payment" if "payment" in said else "it could not complete the request"
        raise ProviderError(Failure.OUTAGE, words, detail=detail)
    if any(name in said for name in ("offerId", "prebookId")):
        raise Refusal(Failure.EXPIRED, detail=detail)
    raise explained(Refusal, _REFUSALS[error.code], response, said)


def _error_in(response: Response) -> _Error | None:
    try:
        return msgspec.json.decode(response.content, type=_Failed).error
    except msgspec.MsgspecError:
        return None
