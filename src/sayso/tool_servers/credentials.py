"""Strikes a server's credentials out of what it says, in case it repeats them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, unquote, urlsplit

from sayso.core.text import storable
from sayso.tool_servers.settings import ServerSettings

_STRUCK = "[secret]"
_NAMES_A_SECRET = re.compile(r"key|token|secret|pass|pwd|auth|cookie|credential|(?<![a-z])pin", re.IGNORECASE)
# A result is of no use without these: a calendar's address has its user's name in it, and a file's has its folder.
_NAMES_NO_SECRET = re.compile(r"(?:^|[_-])(?:user|username|email|host|path|dir|file|home|tz|timezone|lang)$", re.I)
_KEY_IN_A_PATH = re.compile(r"(?=.*[0-9])[^/]{16,}|[^/]{24,}")
_SHORTEST_NAMED_SECRET = 4
_SHORTEST_SECRET = 8  # a shorter value, such as "true" or "1000", would be struck where it means something else


def credentials_in(settings: ServerSettings) -> set[str]:
    named = (settings.env | settings.headers).items()
    found = {secret for name, value in named for secret in _in_value(name, value.get_secret_value())}
    return found | set(_in_url(settings.address))


def identity_of(settings: ServerSettings) -> str:
    """Hash what says where a call acts, such as a folder or an account's name. It is logged, so no secret goes in."""
    given = {name: value.get_secret_value() for name, value in (settings.env | settings.headers).items()}
    described = json.dumps([settings.command or settings.address, given], sort_keys=True)
    return hashlib.sha256(scrub(described, credentials_in(settings)).encode()).hexdigest()[:12]


def scrub(text: str, secrets: Iterable[str]) -> str:
    """Return valid Unicode without the secrets, whether they are written plainly, as in JSON or as in a URL."""
    spellings = {it for secret in secrets for it in (secret, json.dumps(secret)[1:-1], quote(secret, safe=""))}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = text.replace(spelling, _STRUCK)
    return storable(text)


def _in_value(name: str, value: str) -> Iterator[str]:
    if "://" in value:
        yield from _in_url(value)
    elif not _NAMES_NO_SECRET.search(name):
        shortest = _SHORTEST_NAMED_SECRET if _NAMES_A_SECRET.search(name) else _SHORTEST_SECRET
        without_scheme = re.sub(r"(?i)^(bearer|basic|token) +", "", value)
        if len(without_scheme) >= shortest:
            yield without_scheme


def _in_url(url: str) -> Iterator[str]:
    with suppress(ValueError):
        parts = urlsplit(url)
        yield from _in_value("password", unquote(parts.password or parts.username or ""))
        yield from (unquote(it) for it in parts.path.split("/") if _KEY_IN_A_PATH.fullmatch(it))
        for name, _, value in (pair.partition("=") for pair in parts.query.split("&")):
            yield from _in_value(name, unquote(value or name))
