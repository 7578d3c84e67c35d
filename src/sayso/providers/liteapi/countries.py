"""A guest's nationality, as LiteAPI takes it."""


def country_code(text: str) -> str | None:
    """Return the ISO 3166 code that was typed, or None if it is no country's."""
    from phonenumbers import SUPPORTED_REGIONS  # slow to import, and most commands never need it

    code = text.strip(" .").upper()
    code = {"UK": "GB", "USA": "US"}.get(code, code)
    return code if code in SUPPORTED_REGIONS else None
