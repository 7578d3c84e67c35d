"""Check requests and answers against Cal.com's own OpenAPI specification, read from the public test data.

Paths may have anything before `/v2`. The specification is generated from TypeScript classes, and cannot be met as it
stands, so `_mended` corrects it where it contradicts itself or the server's source.
"""

import json
from functools import cache

import pytest

from tests.conftest import SHARED
from tests.openapi import Specification, exchange

SPEC = SHARED / "providers/self-serve-samples/calcom-openapi.json"
TEXT = {"type": "string"}
# It lists no error.
ERROR = {
    "properties": {
        "status": {"enum": ["error"]},
        "error": {"properties": {"code": TEXT, "message": TEXT}, "required": ["code", "message"]},
    },
    "required": ["status", "error"],
}


def load():
    """The specification. Without it the calling test is skipped."""
    return _specification().document


def check(response):
    """Check an HTTP client's response, already read, and the request that it answers."""
    asked, answered = exchange(response)
    _specification().check_request(*asked)
    _specification().check_response(*answered, ERROR if response.status_code >= 400 else None)


@cache
def _specification():
    if not SPEC.is_file():
        pytest.skip("needs Cal.com's specification in the public test data in ../shared")
    # Its alternatives overlap, as a text field's and an address field's do, so that no value is only one of them.
    return Specification("Cal.com", _mended(json.loads(SPEC.read_text(encoding="utf-8").replace('"oneOf"', '"anyOf"'))))


def _mended(document):
    schemas = document["components"]["schemas"]
    for name, schema in schemas.items():
        for flag in (
            ("isDefault", "required") if "FieldOutput" in name else ()
        ):  # its own defaults for them are booleans
            if flag in schema["properties"]:
                schema["properties"][flag]["type"] = "boolean"

    # A page can be given these locations, and the server lists them.
    locations = schemas["EventTypeOutput_2024_06_14"]["properties"]["locations"]["items"]["anyOf"]
    locations += [{"$ref": f"#/components/schemas/InputAttendee{it}Location_2024_06_14"} for it in ("Address", "Phone")]

    # The schema for slots leaves out the envelope that its examples have.
    slots = document["paths"]["/v2/slots"]["get"]["responses"]["200"]["content"]["application/json"]
    days = slots["schema"]["anyOf"][1]
    days["additionalProperties"]["items"] |= {"required": ["start"], "additionalProperties": False}
    slots["schema"] = {"properties": {"status": {"enum": ["success"]}, "data": days}, "required": ["status", "data"]}
    return document
