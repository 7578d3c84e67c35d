"""The route that Meta calls: once to verify it, and then with signed batches of events."""

import hmac

from pydantic import SecretStr
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from sayso.channels.bodies import read_body
from sayso.channels.chats.http import matches, object_in
from sayso.channels.whatsapp.api import Number
from sayso.channels.whatsapp.events import events_in
from sayso.channels.whatsapp.intake import Intake

PATH = "/channels/whatsapp"


def route(number: Number, intake: Intake) -> Route:
    async def answer(request: Request) -> Response:
        if request.method != "POST":
            return _handshake(number, request)
        if signature := request.headers.get("x-hub-signature-256"):
            body = await read_body(request)
            if matches(signature, _signature_of(number, body)):
                await intake.take(events_in(object_in(body), number.phone_number_id))
                return Response()
        return PlainTextResponse("The signature does not hold.", 401)

    return Route(PATH, answer, methods=["GET", "POST"])


def _handshake(number: Number, request: Request) -> Response:
    asked = request.query_params
    if asked.get("hub.mode") != "subscribe" or not matches(asked.get("hub.verify_token"), number.verify_token):
        return PlainTextResponse("The verify token is wrong.", 403)
    return PlainTextResponse(asked.get("hub.challenge", ""), headers={"X-Content-Type-Options": "nosniff"})


def _signature_of(number: Number, body: bytes) -> SecretStr:
    return SecretStr(f"sha256={hmac.digest(number.app_secret.get_secret_value().encode(), body, 'sha256').hex()}")
