"""TOML and `.env` files as people write them: saved on Windows, or pasted from a web page."""

import io
import json
import re
import tomllib
import unicodedata
from importlib.resources.abc import Traversable
from typing import Any

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CURLY_QUOTES = tuple("\u2018\u2019\u201c\u201d\u201e")


class UnreadableError(Exception):
    """The message names the file and the place. It never quotes a value, which may be a secret."""


def read_toml(path: Traversable) -> dict[str, Any]:
    """Its strings come without the spaces around them."""
    text = _text_of(path)
    try:
        return {name: _trimmed(value) for name, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"{path} is not valid TOML: {error}.{_lookalike(text, str(error))}") from None


def read_env(path: Traversable) -> dict[str, str]:
    """Nothing in a value is expanded."""
    text = _text_of(path)
    from dotenv.parser import parse_stream  # its own loader would skip a bad line

    variables = {}
    for name, value, (source, line), is_bad in parse_stream(io.StringIO(text, newline=None)):
        blank_lines = source.removesuffix(source.lstrip()).count("\n")
        where = f"{path}, line {line + blank_lines},"
        if name is None and not is_bad:
            continue
        if name is None or value is None or not _VARIABLE.fullmatch(name):
            raise UnreadableError(f"{where} is not NAME=value, or its quotes do not pair up.")
        if value.startswith(_CURLY_QUOTES):
            raise UnreadableError(f"{where} has curly quotes: use straight ones, or none.")
        if any(character < " " for character in value.strip()):
            raise UnreadableError(f"{where} has a control character: a quote is missing, or a \\ needs single quotes.")
        variables[name] = value.strip()
    return variables


def _text_of(path: Traversable) -> str:
    raw = path.read_bytes()
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError:
        raise UnreadableError(f"{path} is not Unicode text: save it as UTF-8.") from None


def _trimmed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _trimmed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    return value.strip() if isinstance(value, str) else value


def _lookalike(text: str, complaint: str) -> str:
    """A curly quote or a no-break space looks right in an editor, so its place alone is no help."""
    if place := re.search(r"line (\d+), column (\d+)", complaint):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f" There is a {unicodedata.name(character, 'strange character').lower()} there."
    return ""
