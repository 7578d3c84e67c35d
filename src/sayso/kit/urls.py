"""The address of an API, as a setting."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator


def web_address(url: str) -> str:
    with suppress(ValueError):  # its words may quote a password
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url.rstrip("/")
    raise ValueError("must be an http:// or https:// address")


def _base(url: str) -> str:
    url = web_address(url)
    # URLs are logged, so a password in one would be too.
    if "@" in urlsplit(url).netloc or any(mark in "?#" or mark.isspace() for mark in url):
        raise ValueError("must have no password, query, fragment or space in it")
    return url


BaseUrl = Annotated[str, AfterValidator(_base)]
"""It has no last slash, so that a path can follow it."""
