"""A business number's settings, its calls, and what their errors mean."""

from collections.abc import Mapping
from typing import Annotated, Any

import httpx2
from pydantic import BeforeValidator

from sayso.channels.chats.http import CALL_SECONDS, CallError, Schema, answer_to, read
from sayso.channels.chats.settings import Secret, shaped
from sayso.kit import BaseUrl, Frozen

CHANNEL = "whatsapp"
WINDOW_CLOSED = 131047
BAD_TOKEN = (0, 190)
_THROTTLED = (4, 80007, 130429, 131056)
_METAS_FAULT = (1, 2, 131000, 131016, 131057)
MOMENTARY = _THROTTLED + _METAS_FAULT

# These pass by themselves, or once the operator has acted, so the message waits. Any other is final.
_PASSING = {
    **dict.fromkeys(_THROTTLED, "too many messages"),
    **dict.fromkeys(_METAS_FAULT, "a fault at Meta"),
    **dict.fromkeys(BAD_TOKEN, "the access token is not accepted"),
    10: "the token lacks a permission",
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
        await self._call("POST", "/messages", {"messaging_product": "whatsapp", **to, **fields})

    async def look_up_the_number(self) -> None:
        await self._call("GET", "", None)

    async def _call(self, method: str, path: str, body: Mapping[str, Any] | None) -> None:
        url = f"{self.number.url}/{self.number.phone_number_id}{path}"
        headers = {"Authorization": f"Bearer {self.number.access_token.get_secret_value()}"}
        request = self._client.request(method, url, json=body, headers=headers)
        status, raw = await answer_to(request, "WhatsApp", CALL_SECONDS)
        answer = read(_Answer, raw)
        if answer and answer.error:
            code = answer.error.code
            raise CallError(describe(code), passing=code in _PASSING or status == 429 or status >= 500, code=code)
        if answer is None or status != 200:
            raise CallError(f"WhatsApp's answer could not be read (HTTP {status})", passing=True)
