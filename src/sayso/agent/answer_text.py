"""Separates a model's words from the reasoning and tool calls that its server left in the text.

A server parses those out by the model's template. With the wrong template or parser, they arrive as they were written.
"""

import ast
import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

_REASONING = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"<{_REASONING}>|\[THINK\]|<\|channel>|<\|channel\|>analysis"
_CLOSES = rf"</{_REASONING}>|\[/THINK\]|<channel\|>|<\|channel\|>final<\|message\|>"
_FROM_AN_OPENING_TAG = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES}|\Z)", re.DOTALL)
_CLOSING_TAG = re.compile(_CLOSES)

_CALL_TAG = r"</?(?:tool_calls?|tools|function_calls?)>|\[TOOL_CALLS\]|<\|python_tag\|>"
_FIRST_CALL = re.compile(rf"{_CALL_TAG}|<function=")
_BETWEEN_CALLS = re.compile(rf"(?:{_CALL_TAG}|```\w*|[\s,;\[\]])*")
_FUNCTION_ELEMENT = re.compile(r"<function=([\w-]+)>(.*?)</function>", re.DOTALL)
_PARAMETER_ELEMENT = re.compile(r"<parameter=(\w+)>(.*?)</parameter>", re.DOTALL)
_NAME_BEFORE_JSON = re.compile(r"([\w-]+)(?:\[ARGS\])?\s*(?=\{)")
_PYTHON_CALL = re.compile(r"""\w+\((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"'()])*\)""")
_CODE = re.compile(
    rf"""{_CALL_TAG}|</?(?:tool_call|function|parameter|invoke|situation)\b|<[|\uff5c]|\{{\s*(?:"|'|\w+\s*:)"""
)


class TextCall(NamedTuple):
    name: str
    arguments: str
    """A JSON object."""


def without_reasoning(text: str) -> str:
    """Remove reasoning, even if it has only one of its tags. Many templates put the opening one in the prompt."""
    return _CLOSING_TAG.split(_FROM_AN_OPENING_TAG.sub("", text))[-1].strip()


def looks_like_code(text: str, tools: Collection[str]) -> bool:
    """Say whether any of the text is JSON, a template's tag or a call to a tool, none of which a user should see."""
    called = re.findall(r"\b(\w+)\(\s*(?:\w+\s*=|[\"')])", text)
    return bool(_CODE.search(text)) or any(name in tools for name in called)


def split_calls(text: str, tools: Collection[str]) -> tuple[str, list[TextCall]]:
    """Return the words, and the calls that follow them. Unless every call is whole and to one of `tools`, none counts.

    Words may come only before a tag that marks a call. Without one, a call among words may be just an example.
    """
    tag = _FIRST_CALL.search(text)
    start = tag.start() if tag else 0
    code, calls = text[start:], []
    try:
        while code := _BETWEEN_CALLS.sub("", code, count=1):
            name, arguments, length = _first_call(code)
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
            if name not in tools or not isinstance(arguments, dict):
                return text, []
            calls.append(TextCall(name, json.dumps(arguments, ensure_ascii=False)))
            code = code[length:]
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError, MemoryError):
        return text, []
    return (text[:start].strip(), calls) if calls else (text, [])


def _first_call(code: str) -> tuple[str, Any, int]:
    """Read the call that the code starts with, and return its name, its arguments and its length."""
    if found := _FUNCTION_ELEMENT.match(code):
        return found[1], _element_arguments(found[2]), found.end()
    if found := _PYTHON_CALL.match(code):
        return *_python_call(found[0]), found.end()
    if found := _NAME_BEFORE_JSON.match(code):
        return found[1], *json.JSONDecoder().raw_decode(code, found.end())
    call, length = json.JSONDecoder().raw_decode(code)
    call = call.get("function", call)
    return call["name"], call["arguments" if "arguments" in call else "parameters"], length


def _element_arguments(body: str) -> Any:
    """Read a `<function>` element's body: JSON, or `<parameter>` elements, whose lists and objects are JSON."""
    if _PARAMETER_ELEMENT.sub("", body).strip():
        return json.loads(body)
    values = {name: value.strip() for name, value in _PARAMETER_ELEMENT.findall(body)}
    return {name: json.loads(value) if value.startswith(("{", "[")) else value for name, value in values.items()}


def _python_call(code: str) -> tuple[str, dict[str, Any]]:
    match ast.parse(code, mode="eval").body:
        case ast.Call(func=ast.Name(id=name), args=[], keywords=keywords):
            return name, {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
    raise ValueError("its arguments have no names")
