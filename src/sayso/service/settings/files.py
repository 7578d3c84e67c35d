"""Reads TOML and `.env` files as people write them: saved on Windows, or pasted from a web page."""

import io
import json
import logging
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from typing import Any, cast

from dotenv import dotenv_values

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CURLY_QUOTES = tuple("\u2018\u2019\u201c\u201d\u201e")
_NOT_AN_ASSIGNMENT = "is not NAME=value, or its quotes do not pair up"


class UnreadableError(Exception):
    """A file is malformed. The message names the file and the place, and never a value, which may be a secret."""


def read_toml(path: Traversable) -> dict[str, Any]:
    """Read a TOML file, and drop the spaces around its strings."""
    text = text_of(path)
    try:
        return {name: _trimmed(value) for name, value in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"{path} is not valid TOML: {error}.{_lookalike_hint(text, str(error))}") from None


def read_env(path: Traversable) -> dict[str, str]:
    """Read the variables of a `.env` file, without expanding `$NAME`."""
    text = io.StringIO(text_of(path), newline=None).read()
    lines = list(enumerate(text.split("\n"), start=1))
    with _skipped_lines() as skipped:
        variables = dotenv_values(stream=io.StringIO(text), interpolate=False)
    if skipped:  # python-dotenv counts the blank lines above a statement as part of it
        number = next(number for number, line in lines if number >= skipped[0] and line.strip())
        raise UnreadableError(f"{path}, line {number}, {_NOT_AN_ASSIGNMENT}.")
    for name, value in variables.items():
        if problem := _problem_with(name, value):
            starts_with_name = re.compile(rf"\s*(export\s+)?'?{re.escape(name)}'?\s*(=|#|$)")
            number = max((number for number, line in lines if starts_with_name.match(line)), default=1)
            raise UnreadableError(f"{path}, line {number}, {problem}.")
    return {name: (value or "").strip() for name, value in variables.items()}


@contextmanager
def _skipped_lines() -> Iterator[list[int]]:
    """Collect the numbers of the lines that python-dotenv cannot parse. It reports them only in its log."""
    numbers: list[int] = []

    def collect(record: logging.LogRecord) -> bool:
        numbers.extend(cast(tuple[int], record.args))
        return False

    logger = logging.getLogger("dotenv.main")
    level, disabled = logger.level, logger.disabled
    logger.setLevel(logging.WARNING)  # a program that embeds Sayso may have silenced it
    logger.disabled = False
    logger.addFilter(collect)
    try:
        yield numbers
    finally:
        logger.removeFilter(collect)
        logger.setLevel(level)
        logger.disabled = disabled


def _problem_with(name: str, value: str | None) -> str | None:
    """Say what is wrong with a variable that python-dotenv accepts, if anything."""
    if value is None or not _VARIABLE_NAME.fullmatch(name):
        return _NOT_AN_ASSIGNMENT
    if value.startswith(_CURLY_QUOTES):
        return "has curly quotes: use straight ones, or none"
    if any(character < " " for character in value.strip()):
        return "has a control character: a quote is missing, or a \\ needs single quotes"
    return None


def text_of(path: Traversable) -> str:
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


def _lookalike_hint(text: str, complaint: str) -> str:
    """Name the character at the place of a TOML error, if it is not ASCII.

    A curly quote or a no-break space looks right in an editor, so its place alone is no help.
    """
    if place := re.search(r"line (\d+), column (\d+)", complaint):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            return f" There is a {unicodedata.name(character, 'strange character').lower()} there."
    return ""
