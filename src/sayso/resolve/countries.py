"""Countries, by name or code."""

from sayso.resolve.airport_data import atlas
from sayso.resolve.spelling import key

COUNTRY_NAMES = {
    "AE": ("uae",),
    "CV": ("capeverde",),
    "CZ": ("czechrepublic",),
    "GB": ("uk", "britain", "greatbritain"),
    "KR": ("korea",),
    "NL": ("holland",),
    "TR": ("turkiye",),
    "US": ("usa", "america", "unitedstatesofamerica"),
}
"""What people call a country, besides its name in the airport data."""


def country_code(words: str) -> str | None:
    """Return the ISO 3166 code for a country's English name or its code, or None if the words are neither."""
    wanted = key(words)
    for name, code in {(town.area.country, town.area.country_code) for town in atlas().towns}:
        if wanted in (key(name), code.casefold(), *COUNTRY_NAMES.get(code, ())):
            return code
    return None
