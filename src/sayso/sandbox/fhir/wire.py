"""FHIR over HTTP: its media type, its errors and the answer to a write."""

from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json
from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Call, Refusal, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.ledger import Effect

MEDIA_TYPE = "application/fhir+json"
ISSUE_CODES = {"validation_failed": "invalid", "service_unavailable": "transient", "rate_limited": "throttled"}


@dataclass(frozen=True)
class Written:
    resource: Json
    status: int
    changed: bool = True

    @property
    def location(self) -> str:
        return f"{reference(self.resource)}/_history/{self.resource['meta']['versionId']}"

    @property
    def effect(self) -> Effect | None:
        return Effect(self.resource["id"], None) if self.changed else None


def body(call: Call, media_type: str = MEDIA_TYPE) -> Any:
    if call.media_type != media_type:
        raise Refusal(415, "not-supported", f"Content-Type must be {media_type}.")
    try:
        return from_json(call.body, allow_inf_nan=False)
    except ValueError:
        raise invalid("The body is not JSON.") from None


def answer(resource: Json, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse(resource, status, headers, MEDIA_TYPE)


def acknowledge(call: Call, written: Written) -> tuple[Response, Effect | None]:
    headers = {"ETag": etag(written.resource), "Location": f"{base(call)}/{written.location}"}
    if "return=representation" in call.request.headers.get("prefer", ""):
        return answer(written.resource, written.status, headers), written.effect
    return Response(None, written.status, headers), written.effect


def outcome(refusal: Refusal) -> Json:
    code = ISSUE_CODES.get(refusal.code, refusal.code)
    issue = {"severity": "error", "code": code, "details": {"text": refusal.message}}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def envelope(refusal: Refusal) -> Response:
    return answer(outcome(refusal), refusal.status)


def base(call: Call) -> str:
    url, clinic = call.request.url, f"/fhir/{call.request.path_params['clinic']}"
    return str(url.replace(path=url.path.partition(clinic)[0] + clinic, query=""))


def reference(resource: Json) -> str:
    return f"{resource['resourceType']}/{resource['id']}"


def etag(resource: Json) -> str:
    return f'W/"{resource["meta"]["versionId"]}"'
