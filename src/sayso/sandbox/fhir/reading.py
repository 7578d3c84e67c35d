"""Read, search, and say what a clinic supports."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal

from pydantic import Field, ValidationError
from starlette.responses import Response

from sayso.sandbox import hours
from sayso.sandbox.calls import Call, Refusal, Strict, explain, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.fhir import clinics, criteria, resources, slots, wire
from sayso.sandbox.fhir.clinics import Clinic
from sayso.sandbox.fhir.criteria import PARAMETERS, Pairs
from sayso.sandbox.hours import DAY

LARGEST_PAGE = 50
SLOT_SEARCH_SECONDS = 366 * DAY
ORDERS = {"Slot": "start", "Appointment": "date"}


class Controls(Strict):
    count: int = Field(20, ge=1, alias="_count")
    offset: int = Field(0, ge=0, le=1_000_000, alias="_page")
    sort: str | None = Field(None, alias="_sort")
    include: Literal["Slot:schedule"] | None = Field(None, alias="_include")


def read(call: Call) -> Response:
    resource = resources.get(call, clinics.enter(call), _kind(call), call.request.path_params["id"])
    call.query(Strict)
    return wire.answer(resource, headers={"ETag": wire.etag(resource)})


def search(call: Call) -> Response:
    clinic, kind = clinics.enter(call), _kind(call)
    asked = _controls(call, kind)
    pairs = [pair for pair in call.request.query_params.multi_items() if not pair[0].startswith("_")]
    if clinic.owns_slots and kind == "Appointment":
        pairs = [pair for pair in pairs if pair[0] != "identifier"]

    count = min(asked.count, LARGEST_PAGE)
    matches = criteria.matching(kind, pairs, _candidates(call, clinic, kind, pairs))
    found = list(islice(matches, asked.offset, asked.offset + count + 1))
    links = [{"relation": "self", "url": str(call.request.url)}]
    if len(found) > count:
        found.pop()
        following = call.request.url.include_query_params(_page=asked.offset + count)
        links.append({"relation": "next", "url": str(following)})

    entries = [_entry(call, resource, "match") for resource in found]
    if asked.include:
        used = {slot["schedule"]["reference"] for slot in found}
        schedules = [it for it in clinics.fixtures(clinic, "Schedule") if wire.reference(it) in used]
        entries += [_entry(call, schedule, "include") for schedule in schedules]
    bundle: Json = {"resourceType": "Bundle", "type": "searchset", "link": links}
    return wire.answer(bundle | ({"entry": entries} if entries else {}))


def metadata(call: Call) -> Response:
    clinic = clinics.named(call)
    writes = {"Patient": ["create"], "Appointment": ["create", "update"], "Slot": ["update"]}
    conditional = ["Patient", "Appointment"]
    rest: Json = {"mode": "server"}
    if clinic.owns_slots:
        writes, conditional = {"Patient": ["create"], "Appointment": ["create", "patch"]}, ["Patient"]
    rest["resource"] = [
        {
            "type": kind,
            "interaction": [{"code": code} for code in ("read", "search-type", *writes.get(kind, ()))],
            "conditionalCreate": kind in conditional,
        }
        for kind in PARAMETERS
    ]
    statement = {
        "resourceType": "CapabilityStatement",
        "status": "active",
        "date": hours.in_utc(call.now),
        "kind": "instance",
        "implementation": {"description": clinic.name, "url": wire.base(call)},
        "fhirVersion": "4.0.1",
        "format": ["json"],
        "rest": [rest],
    }
    return wire.answer(statement)


def _kind(call: Call) -> str:
    kind: str = call.request.path_params["kind"]
    if kind not in PARAMETERS:
        raise Refusal(404, "not-supported", "That resource type is not served.")
    return kind


def _controls(call: Call, kind: str) -> Controls:
    sent = {name: value for name, value in call.request.query_params.items() if name.startswith("_")}
    try:
        asked = Controls.model_validate(sent, strict=False)
    except ValidationError as error:
        raise invalid(explain(error)) from None
    if asked.sort not in (None, ORDERS.get(kind)) or (asked.include and kind != "Slot"):
        raise Refusal(400, "not-supported", f"{kind} does not take that _sort or _include.")
    return asked


def _candidates(call: Call, clinic: Clinic, kind: str, pairs: Pairs) -> Iterable[Json]:
    if kind != "Slot":
        return resources.every(call, clinic, kind)
    spans = [criteria.span(wanted) for name, wanted in pairs if name == "start"]
    since = max([call.now, *(low for low, _ in spans)])
    return slots.between(call, clinic, since, min([since + SLOT_SEARCH_SECONDS, *(high for _, high in spans)]))


def _entry(call: Call, resource: Json, mode: str) -> Json:
    return {"fullUrl": f"{wire.base(call)}/{wire.reference(resource)}", "resource": resource, "search": {"mode": mode}}
