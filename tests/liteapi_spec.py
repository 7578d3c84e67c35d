"""Check requests and answers against LiteAPI's own OpenAPI files, read from the public test data.

Paths may have anything before `/v3.0`.
"""

import copy
import json
from functools import cache

import pytest

from tests.conftest import SHARED
from tests.openapi import Specification, exchange

FILES = [SHARED / f"providers/self-serve-samples/liteapi-{part}-openapi.json" for part in ("search", "booking")]
NO_BODY = (204, 304)  # the files describe one for these, which HTTP does not allow


def check(response):
    """Check an HTTP client's response, already read, and the request that it answers."""
    asked, answered = exchange(response)
    _specification().check_request(*asked)
    check_response(*answered)


def check_response(method, path, status, body):
    """An error whose status is not listed for its call must have the shape of one that is."""
    error = _answer("post", "/rates/book", 400)["schema"]
    if status not in NO_BODY or body is not None:
        _specification().check_response(method, path, status, body, error if status >= 400 else None)


def examples(method, path, status=200):
    """LiteAPI's own examples of an answer. They stray from its schemas, so an adapter must read both."""
    described = _answer(method, path, status)
    listed = [it["value"] for it in described.get("examples", {}).values()]
    return copy.deepcopy(listed or [described["example"]])


def _answer(method, path, status):
    return _specification().document["paths"][path][method]["responses"][str(status)]["content"]["application/json"]


@cache
def _specification():
    if not all(file.is_file() for file in FILES):
        pytest.skip("needs LiteAPI's specification in the public test data in ../shared")
    paths = {path: it for file in FILES for path, it in json.loads(file.read_text(encoding="utf-8"))["paths"].items()}
    return Specification("LiteAPI", {"paths": paths, "components": {"schemas": {}}}, prefix="/v3.0")
