"""A business number's settings, its calls, and what their errors mean."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import httpx2
from pydantic import BeforeValidator

from sayso.channels.chats.http import CALL_SECONDS, CallError, Schema, answer_to, read
from sayso.channels.chats.settings import Secret, shaped
from sayso.kit import BaseUrl, Frozen

CHANNEL = "whatsapp"
WINDOW_CLOSED = 131047
BAD_TOKEN = (0, 190)
NO_PERMISSION = (3, 10, *range(200, 300), 131005)
_THROTTLED = (4, 80007, 130429, 131056)
_METAS_FAULT = (1, 2, 131000, 131016, 131057)
MOMENTARY = _THROTTLED + _METAS_FAULT

# These pass by themselves, or once the operator has acted, so the message waits. Any other is final.
_PASSING = {
    **dict.fromkeys(_THROTTLED, "too many messages"),
    **dict.fromkeys(_METAS_FAULT, "a fault at Meta"),
    **dict.fromkeys(BAD_TOKEN, "the access token is not accepted"),
    **dict.fromkeys(NO_PERMISSION, "the token lacks a permission"),
    **dict.fromkeys((368, 131031, 131048), "Meta has restricted the account"),
    131042: "a billing problem",
    WINDOW_CLOSED: "the 24-hour window is closed",
}
_FINAL = {
    131026: "the user cannot be reached",
    **dict.fromkeys((131049, 131050, 130472), "Meta withheld it"),
    131030: "the user is not on the number's list of allowed recipients",
    **dict.fromkeys((132000, 132001, 132012), "the template is missing, or takes parameters"),
    **dict.fromkeys((132015, 132016), "the template is paused or disabled"),
}


class Number(Frozen):
    phone_number_id: Annotated[str, BeforeValidator(str), shaped(r"[0-9]+", "the number's id, which is all digits")]
    access_token: Secret
    app_secret: Secret
    verify_token: Secret
    template: Annotated[str, shaped(r"[a-z0-9_]+", "a template's name: small letters, digits and _")] | None = None
    """Asks a user whose window has closed to answer. It takes no parameters."""
    template_language: str = "en_US"
    url: BaseUrl = "https://graph.facebook.com/v26.0"


class Fault(Schema):
    code: int


class _Answer(Schema):
    error: Fault | None = None


class _Entity(Schema):
    entity_type: str = ""
    id: str = ""


class _HealthStatus(Schema):
    entities: tuple[_Entity, ...]


class _Health(Schema):
    health_status: _HealthStatus


class _SubscribedApp(Schema):
    whatsapp_business_api_data: _Entity


class _SubscribedApps(Schema):
    data: tuple[_SubscribedApp, ...]


class Subscription(NamedTuple):
    path: str
    """Where a POST subscribes the app."""
    exists: bool


def describe(code: int) -> str:
    """In our own words, since Meta's may quote a phone number or a token."""
    meaning = _PASSING.get(code) or _FINAL.get(code)
    return f"WhatsApp answered {code}" + (f" ({meaning})" if meaning else "")


class Api:
    def __init__(self, client: httpx2.AsyncClient, number: Number) -> None:
        self.number = number
        self._client = client

    async def send(self, address: str, fields: Mapping[str, Any]) -> None:
        to = {"to" if address.startswith("+") else "recipient": address}
        await self._call(
            "POST", f"{self.number.phone_number_id}/messages", {"messaging_product": "whatsapp", **to, **fields}
        )

    async def look_up_the_number(self) -> None:
        await self._call("GET", self.number.phone_number_id)

    async def subscription(self) -> Subscription | None:
        """Find whether the app is subscribed to the number's business account. Return None if Meta does not say.

        The number's health names both the account and the token's app, so neither need be a setting.
        """
        health = read(_Health, await self._call("GET", f"{self.number.phone_number_id}?fields=health_status"))
        ids = {it.entity_type: it.id for it in health.health_status.entities} if health else {}
        account, app = ids.get("WABA", ""), ids.get("APP", "")
        if not (account.isdecimal() and app):
            return None
        path = f"{account}/subscribed_apps"
        if (listed := read(_SubscribedApps, await self._call("GET", path))) is None:
            return None
        return Subscription(path, any(it.whatsapp_business_api_data.id == app for it in listed.data))

    async def _call(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> object:
        url = f"{self.number.url}/{path}"
        headers = {"Authorization": f"Bearer {self.number.access_token.get_secret_value()}"}
        request = self._client.request(method, url, json=body, headers=headers)
        status, raw = await answer_to(request, "WhatsApp", CALL_SECONDS)
        answer = read(_Answer, raw)
        if answer and answer.error:
            code = answer.error.code
            raise CallError(describe(code), passing=code in _PASSING or status == 429 or status >= 500, code=code)
        if answer is None or status != 200:
            raise CallError(f"WhatsApp's answer could not be read (HTTP {status})", passing=True)
        return raw
