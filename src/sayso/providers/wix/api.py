"""Reaching Wix as one restaurant's copy of the app: authentication, paths, and errors."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from sayso.kit import ClientCredentials, Failure, Refusal, Request, Response
from sayso.providers.shared.errors import BY_STATUS, explained, is_a_no, trouble
from sayso.providers.shared.visits import in_utc
from sayso.providers.wix.account import Restaurant, WixCall

Json = dict[str, Any]

TIME_SLOTS = "/reservations/v1/time-slots"
HOLD = "/reservations/v1/reservations/hold"

_BY_CODE = {
    **dict.fromkeys(("TIME_NOT_AVAILABLE", "RESERVATION_VIOLATION", "CAN_NOT_BE_UPDATED"), Failure.EXPIRED),
    "MUST_BE_PREMIUM": Failure.SETUP,
}


class NotFound(Refusal):
    """Which is also how a lapsed hold reads."""


class StaleRevision(Refusal):
    """Something else has changed the reservation."""


async def read(call: WixCall, restaurant: Restaurant, method: str, path: str, body: Json | None = None) -> Json:
    request = Request(method, f"{call.account.url}/table-reservations{path}", json=body)
    return dict(_checked(await _credentials(call, restaurant).read(call, request)).json())


async def write(
    call: WixCall, restaurant: Restaurant, method: str, path: str, body: Json | None = None, *, prepares: bool = False
) -> Response:
    request = Request(method, f"{call.account.url}/table-reservations{path}", json=body, prepares=prepares)
    return _checked(await _credentials(call, restaurant).write(call, request))


def reservation_path(reservation_id: object) -> str:
    return f"/reservations/v1/reservations/{quote(str(reservation_id), safe='')}"


def location_path(restaurant: Restaurant) -> str:
    return f"/reservation-locations/v1/reservation-locations/{quote(restaurant.location_id, safe='')}"


def instant(moment: datetime) -> str:
    return in_utc(moment.replace(microsecond=0), "milliseconds")


def _credentials(call: WixCall, restaurant: Restaurant) -> ClientCredentials:
    account, instance = call.account, {"instance_id": restaurant.instance_id}
    url = f"{account.url}/oauth2/token"
    return ClientCredentials(url, account.client_id, account.client_secret, json=True, scheme="", extra=instance)


def _checked(response: Response) -> Response:
    if response.ok:
        return response
    try:
        error = response.json()
        codes, words = _codes(error["details"]), str(error["message"])[:500]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise trouble(response) from None  # a gateway's page
    if not is_a_no(response):
        raise trouble(response, words)
    if response.status == 404:
        raise explained(NotFound, Failure.UNAVAILABLE, response, words)
    if response.status == 409:
        raise StaleRevision(Failure.EXPIRED, "it has just changed the reservation", detail=words)
    known = next((_BY_CODE[code] for code in codes if code in _BY_CODE), None)
    raise explained(Refusal, known or BY_STATUS.get(response.status, Failure.INVALID), response, words)


def _codes(details: Json) -> list[str]:
    violations = (details.get("validationError") or {}).get("fieldViolations") or ()
    return [str((details.get("applicationError") or {}).get("code")), *(str(it.get("ruleName")) for it in violations)]
