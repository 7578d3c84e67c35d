"""The address of an API, as a setting."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator


def _base(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http:// or https:// address")
    # URLs are logged, so a password in one would be too.
    if "@" in parts.netloc or any(mark in "?#" or mark.isspace() for mark in url):
        raise ValueError("must have no password, query, fragment or space in it")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base)]
"""It has no last slash, so that a path can follow it."""
