"""Turns a server's definitions and results into bounded text that holds no credential."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sayso.core.outside import OutsideTool, Returned
from sayso.core.text import cut, storable_data
from sayso.tool_servers.limits import (
    LARGEST_SCHEMA_CHARACTERS,
    LONGEST_DESCRIPTION_CHARACTERS,
    LONGEST_RESULT_CHARACTERS,
)

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock, Tool

Scrub = Callable[[str], str]

_TOOL_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_DEEPEST_SCHEMA_LEVELS = 48


class Listed(NamedTuple):
    tool: OutsideTool
    says_it_writes: bool
    """The server's own word, which is used only to warn the operator."""
    flaw: str = ""
    """Why it cannot be used, whether accepted or not."""

    @property
    def has_usable_name(self) -> bool:
        return bool(_TOOL_NAME.fullmatch(self.tool.name))


def listing(tools: Sequence["Tool"], scrub: Scrub) -> dict[str, Listed]:
    uses = Counter(tool.name for tool in tools)
    each = (_listed(tool, scrub, is_repeated=uses[tool.name] > 1) for tool in tools)
    return {it.tool.name: it for it in each}


def returned(result: "CallToolResult", scrub: Scrub) -> Returned:
    parts = [_text_of(block) for block in result.content]
    has_text = any(block.type == "text" and block.text for block in result.content)
    if result.structured_content is not None and not has_text:  # the text, if any, is meant to repeat it
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return bounded("\n".join(parts), scrub, is_error=result.is_error)


def bounded(text: str, scrub: Scrub, *, is_error: bool) -> Returned:
    text = scrub(text)  # first, since a cut could leave half of a secret
    if (left_out := len(text) - LONGEST_RESULT_CHARACTERS) > 0:
        text = f"{text[:LONGEST_RESULT_CHARACTERS]}\n[Cut here: {left_out:,} more characters are left out.]"
    return Returned(text=text, is_error=is_error)


def _listed(tool: "Tool", scrub: Scrub, *, is_repeated: bool) -> Listed:
    whole = json.dumps(tool.model_dump(mode="json", by_alias=True, exclude_unset=True), sort_keys=True)
    schema = tool.input_schema
    flaw = ""
    if not _TOOL_NAME.fullmatch(tool.name):
        flaw = "its name is not up to 64 letters, digits, dots, hyphens and underscores"
    elif is_repeated:
        flaw = "two tools have this name"
    elif len(json.dumps(schema)) > LARGEST_SCHEMA_CHARACTERS or storable_data(schema, _DEEPEST_SCHEMA_LEVELS) != schema:
        flaw = "its schema is too large"
    definition = OutsideTool(
        name=cut(scrub(tool.name), 65) if flaw else tool.name,
        description=cut(scrub(tool.description or tool.title or ""), LONGEST_DESCRIPTION_CHARACTERS),
        parameters={} if flaw else _scrubbed(schema, scrub),
        digest=hashlib.sha256(whole.encode()).hexdigest(),
    )
    hints = tool.annotations
    writes = (
        hints is not None and not hints.read_only_hint and (hints.read_only_hint is False or hints.destructive_hint)
    )
    return Listed(definition, bool(writes), flaw)


def _scrubbed(schema: Any, scrub: Scrub) -> Any:
    """Scrub the prose and the sample values of a schema. Its names and keywords stay, so that it means the same."""
    if isinstance(schema, list):
        return [_scrubbed(it, scrub) for it in schema]
    if not isinstance(schema, dict):
        return scrub(schema) if isinstance(schema, str) else schema
    return {
        name: part if name in ("type", "required", "$ref") else _scrubbed(part, scrub) for name, part in schema.items()
    }


def _text_of(block: "ContentBlock") -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource_link":
        return f"[A link to {block.uri}, which was not opened.]"
    if block.type == "resource":
        return getattr(block.resource, "text", None) or f"[A file, {block.resource.uri}, which is left out.]"
    return f"[An {block.type} item, {block.mime_type}, which is left out.]"
