"""Transactions at a plain store. They are meant to be all or nothing, but like some real servers it undoes nothing."""

from typing import Any

from starlette.responses import Response

from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.fhir import plain, shapes, wire
from sayso.sandbox.fhir.clinics import Clinic
from sayso.sandbox.fhir.shapes import Entry
from sayso.sandbox.fhir.wire import Written
from sayso.sandbox.ledger import Effect


def run(call: Call, clinic: Clinic) -> tuple[Response, Effect | None]:
    entries = shapes.parse(shapes.Transaction, wire.body(call)).entry
    answers: dict[int, Json] = {}
    known: dict[str, str] = {}
    done: list[Written] = []
    for index, entry in sorted(enumerate(entries), key=lambda pair: _turn(pair[1])):
        try:
            written = _apply(call, clinic, entry, _resolved(entry.resource, known))
        except Refusal as refusal:
            if clinic.fails_whole_bundle:
                return wire.envelope(refusal), _effect(done, entries)
            answers[index] = {"response": {"status": str(refusal.status), "outcome": wire.outcome(refusal)}}
        else:
            done.append(written)
            known[entry.fullUrl] = wire.reference(written.resource)
            response = {"status": str(written.status), "location": written.location}
            answers[index] = {"resource": written.resource, "response": response}
    bundle = {"resourceType": "Bundle", "type": "transaction-response", "entry": [answers[n] for n in sorted(answers)]}
    return wire.answer(bundle), _effect(done, entries)


def _turn(entry: Entry) -> tuple[bool, bool]:
    """FHIR creates before it updates. A Patient goes first, as an Appointment may refer to it."""
    return entry.request.method != "POST", entry.request.url != "Patient"


def _apply(call: Call, clinic: Clinic, entry: Entry, sent: Json) -> Written:
    kind, _, key = entry.request.url.partition("/")
    if (entry.request.method == "PUT") != bool(key):
        raise invalid("An entry must POST to a type, or PUT to a type and id.")
    if key:
        return plain.update(call, clinic, kind, key, sent, entry.request.ifMatch)
    return plain.create(call, clinic, kind, sent, entry.request.ifNoneExist)


def _resolved(value: Any, known: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _resolved(it, known) for name, it in value.items()}
    if isinstance(value, list):
        return [_resolved(it, known) for it in value]
    return known.get(value, value) if isinstance(value, str) and value.startswith("urn:uuid:") else value


def _effect(done: list[Written], entries: list[Entry]) -> Effect | None:
    """A bundle with an Appointment takes effect only if that is written, so that bookings can be counted."""
    if any(entry.request.url.startswith("Appointment") for entry in entries):
        done = [it for it in done if it.resource["resourceType"] == "Appointment"]
    return next((it.effect for it in done if it.effect), None)
