"""A tool's arguments as a JSON Schema that is small, and that every model server accepts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from sayso.agent.reasoner import Tool
from sayso.kit import Field, PersonField

_CONTACT_PARTS = ("who", "given_name", "family_name", "phone", "email")


@cache
def as_tool(name: str, arguments: type[BaseModel]) -> Tool:
    schema = arguments.model_json_schema(schema_generator=_Lean)
    schema = _inlined(schema, schema.pop("$defs", {}))
    return Tool(name, schema.pop("description"), schema)


def abridged(tool: Tool, fields: Iterable[Field[Any]]) -> Tool:
    """Return the tool as our own model sees it on every call. What is left out is still taken, and the guide has it.

    A time, a person or a list's entry is listed only as an object, and a person only with their likely parts.
    """
    people = {it.name: it for it in fields if isinstance(it, PersonField)}
    properties = {name: _abridged(it, people.get(name)) for name, it in tool.parameters["properties"].items()}
    return replace(tool, parameters=tool.parameters | {"properties": properties})


def _abridged(
    schema: JsonSchemaValue, person: PersonField | None = None, *, is_listed: bool = False
) -> JsonSchemaValue:
    if "items" in schema:
        return schema | {"items": _abridged(schema["items"], person, is_listed=True)}
    if "properties" in schema:
        properties = {name: _abridged(it, is_listed=is_listed) for name, it in schema["properties"].items()}
        return schema | {"properties": properties}
    if "anyOf" not in schema:
        return schema
    words, typed = schema["anyOf"][0], _without(schema["anyOf"][1], "required")
    if person and not person.on_a_ticket:
        needed = (*_CONTACT_PARTS, *(part.removesuffix("_on") for part in person.parts))
        typed |= {"properties": {name: it for name, it in typed["properties"].items() if name in needed}}
    if is_listed or typed["properties"].keys() & {"value", "given_name"}:
        return _without(schema, "anyOf") | typed
    return schema | {"anyOf": [words, typed]}


def _inlined(part: Any, definitions: dict[str, Any]) -> Any:
    """Put each definition where it is used, since the chat templates of local servers do not follow a reference."""
    if isinstance(part, dict) and "$ref" in part:
        part = definitions[part["$ref"].rpartition("/")[2]] | _without(part, "$ref")
    if isinstance(part, dict):
        return {key: _inlined(value, definitions) for key, value in part.items()}
    return [_inlined(value, definitions) for value in part] if isinstance(part, list) else part


class _Lean(GenerateJsonSchema):
    """Schemas without titles, nulls and limits, which cost tokens on every call and tell a model nothing."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string"}

    def date_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string"}

    def decimal_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "number"}

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        """An empty string is taken, to clear a field, but Gemini refuses a schema that lists it."""
        return {"type": "string", "enum": [choice for choice in schema["expected"] if choice]}

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return _without(super().model_schema(schema), "title", "additionalProperties")

    def list_schema(self, schema: Any) -> JsonSchemaValue:
        return _without(super().list_schema(schema), "minItems", "maxItems")


def _without(schema: JsonSchemaValue, *keys: str) -> JsonSchemaValue:
    return {key: value for key, value in schema.items() if key not in keys}
