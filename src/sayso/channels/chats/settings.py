"""The kinds of setting that a chat platform has."""

import re
from typing import Annotated

from pydantic import AfterValidator, SecretStr


def shaped(pattern: str, description: str) -> AfterValidator:
    """Its complaint never quotes the value."""

    def checked(value: str | SecretStr) -> str | SecretStr:
        if not re.fullmatch(pattern, value if isinstance(value, str) else value.get_secret_value()):
            raise ValueError(f"must be {description}")
        return value

    return AfterValidator(checked)


Secret = Annotated[SecretStr, shaped(r"[!-~]+", "printable ASCII, without spaces")]
