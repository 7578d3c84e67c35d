"""The kinds of setting that a chat platform has."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr


def shaped(pattern: str, description: str) -> AfterValidator:
    """Its complaint never quotes the value."""

    def checked(value: str | SecretStr) -> str | SecretStr:
        if not re.fullmatch(pattern, value if isinstance(value, str) else value.get_secret_value()):
            raise ValueError(f"must be {description}")
        return value

    return AfterValidator(checked)


def _base(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.query or parts.fragment:
        raise ValueError("must be an http:// or https:// address")
    return url.rstrip("/")


BaseUrl = Annotated[str, AfterValidator(_base)]
Secret = Annotated[SecretStr, shaped(r"[!-~]+", "printable ASCII, without spaces")]
