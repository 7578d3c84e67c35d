"""Reaching Cal.com: versions, errors, and keeping uids out of the log.

A booking's uid alone reads, moves and cancels it, and turns up in answers, errors and URLs. So no answer is logged, a
URL is logged without its uid, and an error's words are passed on without anything that could be one.
"""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from sayso.kit import Failure, Refusal, Request, Response
from sayso.providers.calcom.account import CalcomCall
from sayso.providers.shared.errors import explained, is_a_no, trouble

Json = dict[str, Any]

EVENT_TYPES, SLOTS, BOOKINGS = "/event-types", "/slots", "/bookings"
MOVING = "bookingUidToReschedule"

_VERSIONS = {EVENT_TYPES: "2024-06-14", SLOTS: "2024-09-04", BOOKINGS: "2026-02-25"}
_VERSION_OF_THE_LIST = "2024-08-13"
_HIDDEN = "[uid]"
_LIKE_A_UID = re.compile(r"(?<=uid=)[\w-]+|[A-Za-z0-9-]{20,}", re.IGNORECASE)
_TAKEN = re.compile(r"already has booking|no_available_users|can't be booked at|in the past", re.IGNORECASE)


class NotFound(Refusal):
    """Cal.com has no such page or booking."""


async def read(call: CalcomCall, path: str, query: Mapping[str, str] | None = None, *, uid: str = "") -> Any:
    return _checked(await call.http.read(_request(call, path, uid, query=query)))["data"]


async def write(call: CalcomCall, body: Json, *, uid: str = "", action: str = "") -> Json:
    return dict(_checked(await call.http.write(_request(call, BOOKINGS, uid, action, body=body)))["data"])


async def own_bookings(call: CalcomCall, query: Mapping[str, str]) -> list[Json]:
    """List bookings in the user's own account. No other request carries their key."""
    headers = {"cal-api-version": _VERSION_OF_THE_LIST, "Authorization": f"Bearer {call.own_key}"}
    response = await call.http.read(
        Request("GET", f"{call.account.host}/v2{BOOKINGS}", headers, query, confidential=True)
    )
    if response.status in (401, 403):
        raise Refusal(Failure.UNLINKED, "it refused your key")
    return list(_checked(response)["data"])


def without_uids(text: str) -> str:
    return _LIKE_A_UID.sub(_HIDDEN, text)


def _request(
    call: CalcomCall,
    path: str,
    uid: str,
    action: str = "",
    *,
    query: Mapping[str, str] | None = None,
    body: Json | None = None,
) -> Request:
    def url(booking: str) -> str:
        return "/".join(filter(None, (f"{call.account.host}/v2{path}", booking, action)))

    shown = urlencode({name: _HIDDEN if name == MOVING else it for name, it in (query or {}).items()}, safe="[]")
    return Request(
        "GET" if body is None else "POST",
        url(quote(uid, safe="")),
        {"cal-api-version": _VERSIONS[path]},
        query or {},
        json=body,
        confidential=True,
        logged_as=url(uid and _HIDDEN) + (f"?{shown}" if shown else ""),
    )


def _checked(response: Response) -> Json:
    if response.ok:
        return dict(response.json())
    try:
        words = without_uids(str(response.json()["error"]["message"]))[:500]
    except (ValueError, LookupError, TypeError):
        raise trouble(response) from None  # a gateway's page
    if not is_a_no(response):
        raise trouble(response, words)
    if response.status == 404:
        raise NotFound(Failure.INVALID, "it has no record of that", detail=words)
    if _TAKEN.search(words):
        raise Refusal(Failure.EXPIRED, "it no longer has that time free", detail=words)
    if response.status == 429:
        raise explained(Refusal, Failure.THROTTLED, response, words)
    raise explained(Refusal, Failure.INVALID, response, "" if _HIDDEN in words else words)
