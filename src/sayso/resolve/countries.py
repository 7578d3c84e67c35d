"""Countries, by name, code or time zone."""

from functools import cache
from importlib import resources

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
    "US": ("us", "usa", "america", "unitedstatesofamerica"),
}
"""What people call a country, besides its name in the airport data."""


def country_code(words: str) -> str | None:
    """Return the ISO 3166 code for a country's English name or its code, or None if the words are neither.

    A code must be in capitals, since "no", "me" and "n/a" do not mean Norway, Montenegro and Namibia.
    """
    wanted = key(words)
    for name, code in {(town.area.country, town.area.country_code) for town in atlas().towns}:
        if words == code or wanted in (key(name), *COUNTRY_NAMES.get(code, ())):
            return code
    return None


def country_of(zone: str) -> str | None:
    return _by_zone().get(zone)


@cache
def _by_zone() -> dict[str, str]:
    table = resources.files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
