"""The network between a client and a stand-in: where calls are delayed, turned away or lost, and writes recorded.

Handlers are plain functions of a `Call`. The two delays here are the only waits in the sandbox. They take real time,
whatever the clock says, and happen outside any transaction.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from sayso.sandbox import calls, faults, ledger
from sayso.sandbox.calls import Call, Refusal, Throttled
from sayso.sandbox.faults import Fault
from sayso.sandbox.ledger import Effect

Endpoint = Callable[[Request], Awaitable[Response]]
Reader = Callable[[Call], Response]
Writer = Callable[[Call], tuple[Response, Effect | None]]  # None: accepted, but it will come to nothing
Namer = Callable[[Call], str]  # for a path whose operation depends on the body

TIMEOUT_PAGE = "<html><head><title>504 Gateway Time-out</title></head><body><h1>504 Gateway Time-out</h1></body></html>"


@dataclass(frozen=True)
class Provider:
    name: str
    envelope: Callable[[Refusal], Response]
    organisation_header: str | None = None
    can_go_down: bool = True


def read(provider: Provider, handler: Reader) -> Endpoint:
    """Serve a call that makes or changes no booking."""

    async def endpoint(request: Request) -> Response:
        body = await _receive(request, provider)
        with calls.begin(request, body, provider.name) as call:
            try:
                _admit(call, provider)
                return handler(call)
            except Refusal as refusal:
                return provider.envelope(refusal)

    return endpoint


def write(provider: Provider, name: str | Namer, handler: Writer) -> Endpoint:
    """Serve a call that makes or changes a booking. The change and its ledger row commit together."""

    async def endpoint(request: Request) -> Response:
        body = await _receive(request, provider)
        organisation = request.headers.get(provider.organisation_header or "")
        with calls.begin(request, body, provider.name) as call:
            operation = name if isinstance(name, str) else name(call)
            call.db.execute("SAVEPOINT untouched")
            try:
                _admit(call, provider)
                response, effect = handler(call)
            except Refusal as refusal:
                ledger.record(call, provider.name, operation, organisation, refusal.status, None)
                return provider.envelope(refusal)

            # Only a valid write may spend this fault, and running the handler is how we learn that it is valid.
            if lost := faults.find(call, Fault.LOST_REQUEST, operation):
                call.db.execute("ROLLBACK TO untouched")
                faults.spend(call, lost)
                ledger.record(call, provider.name, operation, organisation, response.status_code, None)
                return HTMLResponse(TIMEOUT_PAGE, 504)

            ledger.record(call, provider.name, operation, organisation, response.status_code, effect)
            if faults.strike(call, Fault.LOST_ANSWER, operation):
                response = HTMLResponse(TIMEOUT_PAGE, 504)
            hang = faults.strike(call, Fault.HANG, operation)
        if hang:
            await asyncio.sleep(hang.seconds)
        return response

    return endpoint


async def _receive(request: Request, provider: Provider) -> bytes:
    body = await request.body()  # before any delay, so that a slow write still lands after its client has given up
    with calls.begin(request, body, provider.name) as call:
        slow = faults.strike(call, Fault.SLOW)
    if slow:
        await asyncio.sleep(slow.seconds)
    return body


def _admit(call: Call, provider: Provider) -> None:
    if not provider.can_go_down:
        return
    if faults.strike(call, Fault.OUTAGE):
        raise Refusal(503, "service_unavailable", "The service is temporarily unavailable.")
    if limit := faults.strike(call, Fault.RATE_LIMIT):
        raise Throttled(until=(limit.started_at or call.now) + limit.seconds)
