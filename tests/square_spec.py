"""Check requests and answers against Square's own OpenAPI specification, read from the public test data.

Paths may have anything before `/v2`.
"""

import json
from functools import cache

import pytest

from tests.conftest import SHARED
from tests.openapi import Specification, exchange

SPEC = SHARED / "providers/square-samples/bookings-openapi.json"
# The specification lists only the status 200, but does describe an error.
ERRORS = {
    "properties": {"errors": {"type": "array", "minItems": 1, "items": {"$ref": "#/components/schemas/Error"}}},
    "required": ["errors"],
}


def load():
    """The specification. Without it the calling test is skipped."""
    return _specification().document


def check(response):
    """Check an HTTP client's response, already read, and the request that it answers."""
    asked, answered = exchange(response)
    check_request(*asked)
    check_response(*answered)


def check_request(method, path, query=None, body=None):
    _specification().check_request(method, path, query, body)


def check_response(method, path, status, body=None):
    _specification().check_response(method, path, status, body, ERRORS if status >= 400 else None)


@cache
def _specification():
    if not SPEC.is_file():
        pytest.skip("needs Square's specification in the public test data in ../shared")
    return Specification("Square", json.loads(SPEC.read_text(encoding="utf-8")))
