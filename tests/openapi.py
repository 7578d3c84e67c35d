"""Check requests and answers against an OpenAPI 3.0 specification, forbidding whatever it does not list."""

import json
import re
from datetime import datetime

from jsonschema import Draft4Validator, FormatChecker

FORMATS = FormatChecker(())


@FORMATS.checks("date-time", raises=ValueError)
def _has_an_offset(value):
    return not isinstance(value, str) or ("T" in value and datetime.fromisoformat(value).tzinfo is not None)


def exchange(response):
    """An HTTP client's response, already read, as the arguments of a request check and of a response check."""
    request = response.request
    return (
        (request.method, request.url.path, request.url.params, _json(request.content)),
        (request.method, request.url.path, response.status_code, _json(response.content)),
    )


class Specification:
    def __init__(self, owner, document, prefix=""):
        self.name = f"{owner}'s specification"
        self.document = document
        self.prefix = prefix
        self.schemas = {name: self._closed(it) for name, it in document["components"]["schemas"].items()}

    def check_request(self, method, path, query=None, body=None):
        operation, where = self._operation(method, path), f"{method} {path}"
        listed = {it["name"]: it for it in map(self._resolve, operation.get("parameters", [])) if it["in"] == "query"}
        schema = {"properties": {name: it["schema"] for name, it in listed.items()}}
        schema["required"] = [name for name, it in listed.items() if it.get("required")]
        typed = {name: _typed(value, listed.get(name)) for name, value in dict(query or {}).items()}
        self._validate(typed, schema, f"the query of {where}")

        expected = operation.get("requestBody", {})
        if body is not None or expected.get("required"):
            self._validate_content(body, expected, f"the body of {where}")

    def check_response(self, method, path, status, body, if_unlisted=None):
        """`if_unlisted` is the schema to use for a status that the operation does not list."""
        answers, where = self._operation(method, path)["responses"], f"the {status} answer to {method} {path}"
        if str(status) in answers:
            self._validate_content(body, answers[str(status)], where)
        elif if_unlisted:
            self._validate(body, if_unlisted, where)
        else:
            raise AssertionError(f"{self.name} does not list {where}")

    def _operation(self, method, path):
        paths = self.document["paths"]
        for template in sorted(paths, key=lambda it: it.count("{")):  # a fixed path wins over a template
            pattern = ".*" + self.prefix + re.sub(r"\{\w+\}", "[^/]+", template)
            if re.fullmatch(pattern, path) and method.lower() in paths[template]:
                return paths[template][method.lower()]
        raise AssertionError(f"{self.name} does not list {method} {path}")

    def _validate_content(self, body, described, where):
        if "content" in described:
            self._validate(body, described["content"]["application/json"]["schema"], where)
        elif body is not None:
            raise AssertionError(f"{self.name} has no content for {where}")

    def _validate(self, value, schema, where):
        root = {"allOf": [self._closed(schema)], "components": {"schemas": self.schemas}}
        errors = Draft4Validator(root, format_checker=FORMATS).iter_errors(value)
        if problems := [f"{error.json_path}: {error.message}" for error in errors]:
            raise AssertionError(f"{self.name} refuses {where}: {'; '.join(problems)}")

    def _resolve(self, node):
        if "$ref" not in node:
            return node
        *_, section, name = node["$ref"].split("/")
        return self.document["components"][section][name]

    def _closed(self, schema):
        """The schema with unlisted properties forbidden. `allOf` is merged, or each part would forbid the others'."""
        own = dict(schema)
        parts = [self._closed(self._resolve(part)) for part in own.pop("allOf", [])]
        properties = {name: self._closed(it) for name, it in own.get("properties", {}).items()}
        required = list(own.get("required", []))
        if "items" in own:
            own["items"] = self._closed(own["items"])
        for part in parts:
            properties |= part.get("properties", {})
            required += part.get("required", [])
            own |= part
        if "properties" in own:
            own |= {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
        if own.get("nullable") and isinstance(own.get("type"), str):
            own["type"] = [own["type"], "null"]
        return own


def _json(content):
    return json.loads(content) if content else None


def _typed(value, parameter):
    """A query value as the number or boolean it spells, where one is expected."""
    if isinstance(value, str) and parameter and parameter["schema"].get("type") in ("number", "integer", "boolean"):
        return json.loads(value) if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", value) else value
    return value
