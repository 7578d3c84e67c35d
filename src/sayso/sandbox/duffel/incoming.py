"""What Duffel demands of every request: its headers, the `data` envelope and well-formed fields."""

from typing import Annotated

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails, from_json, to_json

from sayso.sandbox.calls import Call, Shape, Strict
from sayso.sandbox.duffel.errors import Problem, Problems, refuse

TOKEN = "duffel_test_sandbox"
VERSION = "v2"

# Accented Latin letters, less the ligatures, thorn and eth that airlines cannot print.
Name = Annotated[str, Field(pattern=r"^[A-Za-zÀ-ÅÇ-ÖØ-Ýß-åç-ïñ-öø-\u0131Ĵ-őŔ-ž' -]{1,20}$")]
Email = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")]
Phone = Annotated[str, Field(pattern=r"^\+[1-9][0-9]{6,14}$")]  # E.164
MetadataKey = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")]
Metadata = Annotated[dict[MetadataKey, Annotated[str, Field(max_length=500)]], Field(max_length=50)]

CODE_BY_MISTAKE = {
    "missing": "validation_required",
    "literal_error": "validation_inclusion",
    "too_short": "validation_length",
    "too_long": "validation_length",
    "string_too_long": "validation_length",
}
CODE_BY_FIELD = {
    "given_name": "invalid_passenger_name",
    "family_name": "invalid_passenger_name",
    "email": "invalid_email_address",
    "phone_number": "invalid_phone_number",
}


class Paging(Strict):
    limit: int = Field(50, ge=1, le=200)
    after: str | None = Field(None, pattern=r"^g[0-9a-f]{1,15}$")

    @property
    def position(self) -> int | None:
        return int(self.after[1:], 16) if self.after else None


def cursor(position: int) -> str:
    return f"g{position:x}"


def check_headers(call: Call) -> None:
    headers = call.request.headers
    if "authorization" not in headers:
        raise refuse("missing_authorization_header", "Send an access token in the Authorization header.")
    if headers["authorization"] != f"Bearer {TOKEN}":
        raise refuse("access_token_not_found", "That access token is not known.")
    if "duffel-version" not in headers:
        raise refuse("missing_version_header", "Send the Duffel-Version header.")
    if headers["duffel-version"] != VERSION:
        raise refuse("unsupported_version", f"Only {VERSION} is supported.")


def body(call: Call, shape: type[Shape]) -> Shape:
    if call.media_type != "application/json":
        raise refuse("invalid_content_type_header", "Content-Type must be application/json.")
    try:
        sent = from_json(call.body or b"{}")
    except ValueError:
        raise refuse("malformed_data_param", "The body is not JSON.") from None
    if not isinstance(sent, dict) or not isinstance(sent.get("data"), dict):
        raise refuse("missing_data_param", "The body must hold an object under 'data'.")
    try:
        return shape.model_validate_json(to_json(sent["data"]))  # strict mode reads dates only from JSON
    except ValidationError as error:
        raise Problems(*map(_problem, error.errors())) from None


def query(call: Call, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(dict(call.request.query_params), strict=False)
    except ValidationError as error:
        raise Problems(*map(_problem, error.errors())) from None


def path_id(call: Call) -> str:
    return str(call.request.path_params["id"])


def _problem(issue: ErrorDetails) -> Problem:
    path = [str(part) for part in issue["loc"]]
    code = CODE_BY_MISTAKE.get(issue["type"], "validation_format")
    if issue["type"] == "string_pattern_mismatch":
        code = CODE_BY_FIELD.get(path[-1], code)
    return Problem(code, f"{'.'.join(path) or 'data'}: {issue['msg']}", "".join(f"/{part}" for part in path))
