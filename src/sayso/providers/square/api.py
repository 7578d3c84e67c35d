"""Reaching Square as one seller: requests, pages, and errors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sayso.kit import Failure, Money, ProviderError, Refusal, Request, Response
from sayso.providers.shared.errors import BY_STATUS, explained, is_a_no, trouble
from sayso.providers.shared.offers import in_minor_units
from sayso.providers.square import tokens
from sayso.providers.square.account import Seller, SquareCall

Json = dict[str, Any]

_VERSION = "2025-08-20"
_MOST_PAGES = 10
_BY_STATUS = BY_STATUS | {409: Failure.EXPIRED}
_OUT_OF_DATE = ("start_at", "service_variation_version", "booking_version")


class UnknownCustomer(Refusal):
    """The seller has deleted or merged the customer that a booking names."""


async def read(call: SquareCall, seller: Seller, method: str, path: str, asked: Json | None = None) -> Json:
    response = await call.http.read(_request(call, await tokens.current(call, seller), method, path, asked))
    if response.status == 401 and seller.refresh_token:  # revoked before its time
        response = await call.http.read(_request(call, await tokens.renew(call, seller), method, path, asked))
    return _checked(response)


async def read_all(call: SquareCall, seller: Seller, method: str, path: str, asked: Json, name: str) -> list[Json]:
    found: list[Json] = []
    for _ in range(_MOST_PAGES):
        page = await read(call, seller, method, path, asked)
        found += page.get(name) or ()
        if not page.get("cursor"):
            return found
        asked = asked | {"cursor": page["cursor"]}
    raise ProviderError(Failure.UNREADABLE, f"its list of {name} is too long to read")


async def write(call: SquareCall, seller: Seller, path: str, body: Json, *, prepares: bool = False) -> Json:
    request = _request(call, await tokens.current(call, seller), "POST", path, body)
    return _checked(await call.http.write(replace(request, prepares=prepares)))


async def permissions(call: SquareCall, seller: Seller) -> list[str]:
    request = _request(call, await tokens.current(call, seller), "POST", "", None)
    status = _checked(await call.http.read(replace(request, url=f"{call.account.host}/oauth2/token/status")))
    return list(status.get("scopes") or ())


def money(given: Mapping[str, Any]) -> Money:
    return in_minor_units(int(given["amount"]), given["currency"])


def _request(call: SquareCall, token: str, method: str, path: str, asked: Json | None) -> Request:
    url = f"{call.account.host}/v2{path}"
    headers = {"Authorization": f"Bearer {token}", "Square-Version": _VERSION}
    return (
        Request(method, url, headers, query=asked or {})
        if method == "GET"
        else Request(method, url, headers, json=asked)
    )


def _checked(response: Response) -> Json:
    if response.ok:
        return dict(response.json())
    try:
        error = response.json()["errors"][0]
        code, field = str(error["code"]), str(error.get("field")).rpartition(".")[2]
        words = str(error.get("detail") or code)[:500]
    except (ValueError, LookupError, TypeError):
        raise trouble(response) from None  # a gateway's page
    if code == "IDEMPOTENCY_KEY_REUSED" or not is_a_no(response):  # something was written under a reused key
        raise trouble(response, words)
    if field == "customer_id":
        raise UnknownCustomer(Failure.EXPIRED, "it no longer has your details on record", detail=words)
    stale = field in _OUT_OF_DATE or code == "VERSION_MISMATCH"
    failure = Failure.EXPIRED if stale else _BY_STATUS.get(response.status, Failure.INVALID)
    raise explained(Refusal, failure, response, words)
