"""Routes that no real provider has: arm faults and read the ledger. No fault touches them."""

from dataclasses import replace
from typing import Literal

from pydantic import Field
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sayso.sandbox import calls, faults, ledger, quotes
from sayso.sandbox.calls import ANY_PROVIDER, Call, Refusal, Strict
from sayso.sandbox.faults import PRESETS, Armed, Fault
from sayso.sandbox.gateway import Endpoint, Reader


class Arming(Strict):
    name: str
    provider: Literal["uber", "lyft", "duffel", "photon", "fhir", "square", "wix", "calcom", "liteapi"] | None = None
    operation: Literal["create", "change", "cancel", "accept", "customer", "slot", "hold", "release"] | None = None
    times: int | None = Field(None, ge=1, le=1_000_000)
    seconds: float | None = Field(None, ge=0, le=366 * 86_400)
    factor: float | None = Field(None, ge=0.1, le=100)


def list_faults(call: Call) -> Response:
    rows = [
        {"name": name, "description": preset.description, "armed": faults.is_armed(call, name)}
        for name, preset in PRESETS.items()
    ]
    return JSONResponse({"faults": rows})


def arm_fault(call: Call) -> Response:
    asked = call.json(Arming)
    if asked.name not in PRESETS:
        raise Refusal(404, "not_found", f"There is no fault called {asked.name!r}. Try one of: {', '.join(PRESETS)}.")
    name = Fault(asked.name)
    if asked.operation and name not in faults.AIMABLE:
        raise calls.invalid(f"Only these faults take an operation: {', '.join(faults.AIMABLE)}.")
    preset = PRESETS[name]
    call = replace(call, provider=asked.provider or ANY_PROVIDER)
    fault = Armed(
        name,
        call.scope,
        call.provider,
        times=None if preset.times is None else asked.times or preset.times,
        seconds=preset.seconds if asked.seconds is None else asked.seconds,
        factor=asked.factor or preset.factor,
        started_at=call.now + (quotes.SALE_DELAY_SECONDS if name is Fault.FARE_SALE else 0),
        operation=asked.operation or faults.UNAIMED,
    )
    faults.arm(call, quotes.timed_to_be_seen(call, fault) if name is Fault.SURGE else fault)
    return JSONResponse({"name": name, "description": preset.description})


def clear_faults(call: Call) -> Response:
    faults.clear(call)
    return Response(status_code=204)


def read_ledger(call: Call) -> Response:
    # A refused body may hold NaN, which JSON cannot carry.
    return Response(to_json({"writes": ledger.writes(call)}, inf_nan_mode="strings"), media_type="application/json")


def _direct(handler: Reader) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        with calls.begin(request, await request.body()) as call:
            try:
                return handler(call)
            except Refusal as refusal:
                return JSONResponse({"message": refusal.message}, refusal.status)

    return endpoint


ROUTES = [
    Route("/faults", _direct(list_faults), methods=["GET"]),
    Route("/faults", _direct(arm_fault), methods=["POST"]),
    Route("/faults", _direct(clear_faults), methods=["DELETE"]),
    Route("/ledger", _direct(read_ledger), methods=["GET"]),
]
