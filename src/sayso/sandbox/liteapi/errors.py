"""LiteAPI's numbered errors and the envelope they come in."""

from starlette.responses import JSONResponse, Response

from sayso.sandbox.calls import Refusal

KINDS = {
    401: (401, "Unauthorized"),
    404: (404, "not found"),
    2013: (400, "booking failed"),
    2014: (400, "booking incomplete"),
    4000: (400, "bad request"),
    4002: (400, "required request field is missing or wrong input"),
    4005: (400, "duplicate booking attempt with existing client reference"),
    4040: (408, "this offer is no longer valid"),
    4290: (429, "too many requests"),
    5000: (400, "unable to process request"),
}
CODES_OF_THE_GATEWAY = {"validation_failed": 4002, "rate_limited": 4290, "service_unavailable": 5000}


def refuse(code: int, description: str) -> Refusal:
    return Refusal(KINDS[code][0], str(code), description)


def envelope(refusal: Refusal) -> Response:
    if refusal.status in (204, 304):  # HTTP lets neither have a body
        return Response(status_code=refusal.status)
    code = CODES_OF_THE_GATEWAY.get(refusal.code) or int(refusal.code)
    error = {"code": code, "message": KINDS[code][1]}
    return JSONResponse({"error": error if code == 401 else error | {"description": refusal.message}}, refusal.status)
