"""Hand each write to the kind of server that the clinic runs, and name it for the ledger."""

from pydantic_core import from_json
from starlette.responses import Response

from sayso.sandbox.calls import Call, Refusal
from sayso.sandbox.fhir import clinics, managed, plain, wire
from sayso.sandbox.ledger import Effect


def create(call: Call) -> tuple[Response, Effect | None]:
    clinic, kind, sent = clinics.enter(call), call.request.path_params["kind"], wire.body(call)
    if clinic.owns_slots and kind == "Appointment":
        return wire.acknowledge(call, managed.book(call, clinic, sent))
    return wire.acknowledge(call, plain.create(call, clinic, kind, sent, call.request.headers.get("if-none-exist")))


def update(call: Call) -> tuple[Response, Effect | None]:
    clinic, path = clinics.enter(call), call.request.path_params
    _allow(not clinic.owns_slots)
    if_match = call.request.headers.get("if-match")
    return wire.acknowledge(call, plain.update(call, clinic, path["kind"], path["id"], wire.body(call), if_match))


def patch(call: Call) -> tuple[Response, Effect | None]:
    clinic, path = clinics.enter(call), call.request.path_params
    _allow(clinic.owns_slots and path["kind"] == "Appointment")
    sent, if_match = wire.body(call, "application/json-patch+json"), call.request.headers.get("if-match")
    return wire.acknowledge(call, managed.cancel(call, clinic, path["id"], sent, if_match))


def operation(call: Call) -> str:
    """This runs before the body is checked, so it must make do with anything."""
    try:
        sent = from_json(call.body)
    except ValueError:
        sent = None
    match call.request.method, call.request.path_params["kind"], sent:
        case _, "Patient", _:
            return "customer"
        case _, "Slot", _:
            return "slot"
        case "PUT", _, {"status": "cancelled"}:
            return "cancel"
        case "PUT", _, _:
            return "change"
    return "create"


def _allow(supported: bool) -> None:
    if not supported:
        raise Refusal(405, "not-supported", "This clinic does not support that interaction.")
