"""Reaching Duffel: the account, the envelope, and errors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import msgspec
from pydantic import PositiveInt, SecretStr, field_validator

from sayso.kit import (
    BaseUrl,
    Call,
    Failure,
    Grant,
    Mode,
    ProviderError,
    Refusal,
    Request,
    Response,
    Signal,
    Webhook,
)
from sayso.providers.shared.errors import BY_STATUS, explained
from sayso.providers.shared.keys import KeyedAccount

T = TypeVar("T")

ATTEMPT_KEY = "sayso_attempt"
"""Where our attempt's key goes in a booking's metadata."""
TO_THE_BALANCE = "in cash, to the Duffel balance that paid"

_MOST_PAGES = 25
_MAY_EXIST = {
    "offer_request_already_booked",
    "order_creation_already_attempted",
    "duplicate_booking",
    "booking_already_attempted",
    "booking_already_confirmed",
    "already_cancelled",
    "order_change_already_actioned",
}
_BY_CODE = {
    **dict.fromkeys(("offer_expired", "offer_no_longer_available", "not_found"), Failure.EXPIRED),
    **dict.fromkeys(("rate_unavailable", "result_no_longer_available"), Failure.EXPIRED),
    **dict.fromkeys(("order_cancellation_stale", "order_cancellation_expired"), Failure.EXPIRED),
    **dict.fromkeys(("price_changed", "payment_amount_does_not_match_order_amount"), Failure.PRICE_CHANGED),
    "payment_currency_does_not_match_order_currency": Failure.PRICE_CHANGED,
    **dict.fromkeys(("insufficient_balance", "payment_declined"), Failure.PAYMENT),
    "ancillary_service_not_available": Failure.EXPIRED,
    "order_not_created": Failure.UNAVAILABLE,
}
_NO_STAYS = "it has not switched on hotels for this account, which whoever runs Sayso can ask it to do"
_NO_STAYS_IN_DETAIL = "it has not switched on Stays for this account, so it books no hotels: ask Duffel for access"
_BY_STATUS = BY_STATUS | {503: Failure.OUTAGE}


class DuffelAccount(KeyedAccount):
    """Bookings are paid from the account's balance, so a payment's id is only a name for that."""

    _test_prefix = "duffel_test_"
    url: BaseUrl = "https://api.duffel.com"
    reads_per_hour: PositiveInt | None = 3600

    @field_validator("api_key")
    @classmethod
    def _is_well_formed(cls, secret: SecretStr) -> SecretStr:
        key = secret.get_secret_value()
        if not (key.isascii() and key.isprintable() and key.startswith(("duffel_test_", "duffel_live_"))):
            raise ValueError("a Duffel key starts with duffel_test_ or duffel_live_, and is plain text on one line")
        return secret


DuffelCall = Call[DuffelAccount]


class _Meta(msgspec.Struct):
    after: str | None = None


class _Envelope(msgspec.Struct, Generic[T]):
    data: T
    meta: _Meta | None = None


def sandbox_account(base_url: str) -> DuffelAccount:
    balance = Grant(id="balance", label="Duffel balance", users=("*",))
    key = SecretStr("duffel_test_sandbox")
    return DuffelAccount(
        mode=Mode.SANDBOX, api_key=key, url=f"{base_url}/duffel", payments=(balance,), reads_per_hour=None
    )


def signal(webhook: Webhook) -> Signal | None:
    parts = dict(part.strip().partition("=")[::2] for part in webhook.headers.get("x-duffel-signature", "").split(","))
    event = webhook.verified(parts.get("v1", ""), "hex", prefix=f"{parts.get('t')}.")
    subject = (event.get("data") or {}).get("object") or {}
    booking = subject.get("order_id") or subject.get("id")
    key = f"{event['type']} {event.get('idempotency_key') or event['id']}"
    return Signal(key, str(event["type"]), str(booking)) if booking else None


def path(template: str, identifier: object) -> str:
    return template.format(quote(str(identifier), safe=""))


async def get(call: DuffelCall, path: str, shape: type[T], **query: str) -> T:
    return data(await _read(call, _request(call, "GET", path, query=query)), shape)


async def ask(call: DuffelCall, path: str, body: object, shape: type[T], **query: str) -> T:
    """A POST that books nothing, such as a search or a quote."""
    return data(await _read(call, _request(call, "POST", path, body, query)), shape)


async def probe(call: DuffelCall) -> None:
    await _read(call, _request(call, "GET", "/air/orders", query={"limit": "1"}, confidential=True))


async def write(call: DuffelCall, path: str, body: object = None, *, prepares: bool = False) -> Response:
    request = replace(_request(call, "POST", path, body), prepares=prepares)
    return _checked(await call.http.write(request), request.url)


async def create(call: DuffelCall, path: str, body: object, shape: type[T]) -> T:
    """An order or a stay. Duffel may take one and have nothing to show for it yet."""
    response = await write(call, path, body)
    if "id" not in data(response, dict[str, msgspec.Raw]):
        waiting = "it is waiting for the supplier" if response.status == 202 else "it says that the supplier confirmed"
        raise ProviderError(Failure.PENDING, f"{waiting}, and has no reference for it yet")
    return data(response, shape)


async def made_by(call: DuffelCall, key: str, path: str, shape: type[T], **query: str) -> list[T]:
    """The rows of a list that carry this attempt's key. The list holds every user's, so no other is read or logged."""
    query["limit"], found = "200", []
    for _ in range(_MOST_PAGES):
        response = await _read(call, _request(call, "GET", path, query=query, confidential=True))
        page = _opened(response, list[msgspec.Raw])
        for row in page.data:
            # The filter may have been ignored, so only the key proves that a row is ours.
            if (msgspec.json.decode(row, type=_Tagged).metadata or {}).get(ATTEMPT_KEY) == key:
                found.append(msgspec.json.decode(row, type=shape))
        if not (page.meta and page.meta.after):
            break
        query["after"] = page.meta.after
    return found


class _Tagged(msgspec.Struct):
    metadata: dict[str, Any] | None = None


def data(response: Response, shape: type[T]) -> T:
    return _opened(response, shape).data


def _opened(response: Response, shape: type[T]) -> _Envelope[T]:
    return msgspec.json.decode(response.content, type=_Envelope[shape])  # type: ignore[valid-type]


def _request(
    call: DuffelCall,
    method: str,
    path: str,
    body: object = None,
    query: Mapping[str, str] | None = None,
    *,
    confidential: bool = False,
) -> Request:
    key = call.account.api_key.get_secret_value()
    headers = {"Authorization": f"Bearer {key}", "Duffel-Version": "v2", "Accept": "application/json"}
    json = None if body is None else {"data": body}
    return Request(method, call.account.url + path, headers, dict(query or {}), json, confidential=confidential)


async def _read(call: DuffelCall, request: Request) -> Response:
    return _checked(await call.http.read(request), request.url)


def _checked(response: Response, url: str = "") -> Response:
    if response.ok:
        return response
    try:
        errors = response.json()["errors"]
        codes = [str(error["code"]) for error in errors]
        words = " ".join(str(error.get("message") or error["title"]) for error in errors)[:600]
    except (ValueError, LookupError, TypeError, AttributeError):
        codes, words = [], ""
    is_plain_text = not codes and not response.content.lstrip().startswith(b"<")
    if response.status == 403 and "/stays/" in url and (is_plain_text or "unavailable_feature" in codes):
        raise Refusal(Failure.SETUP, _NO_STAYS, detail=_NO_STAYS_IN_DETAIL)
    if not codes:  # a gateway's page, which says nothing of what Duffel did
        raise explained(ProviderError, Failure.OUTAGE, response)
    if _MAY_EXIST.intersection(codes):
        raise ProviderError(Failure.INVALID, "it says that it has had this request already", detail=words)
    if 400 <= response.status < 500 or response.status == 503:
        failure = _BY_CODE.get(codes[0]) or _BY_STATUS.get(response.status, Failure.INVALID)
        raise explained(Refusal, failure, response, words)
    raise explained(ProviderError, Failure.OUTAGE, response, words)
