"""Rules for a named time zone: "London time", "PST", "UTC+2", "Asia/Tokyo"."""

from datetime import UTC, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from .grammar import Piece, Rules
from .parts import DAY, Part, Setting, Unreadable, Zone

rules = Rules()

_ABBREVIATIONS = {
    "America/New_York": "et est edt",
    "America/Chicago": "ct cst cdt",
    "America/Denver": "mt mst mdt",
    "America/Los_Angeles": "pt pst pdt",
    "America/Anchorage": "akst akdt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst",
    "Europe/Paris": "cet cest",
    "Europe/Athens": "eet eest",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt",
}
_BY_ABBREVIATION = {short: name for name, shorts in _ABBREVIATIONS.items() for short in shorts.split()}
# Names in common use that the zone database lacks.
_NICKNAMES = {
    "America/New_York": ["eastern", "east coast", "ny", "nyc", "boston", "miami"],
    "America/Chicago": ["central"],
    "America/Denver": ["mountain"],
    "America/Los_Angeles": ["pacific", "west coast", "la", "california", "san francisco", "seattle"],
    "Europe/London": ["uk", "british"],
    "Europe/Paris": ["central european"],
    "Asia/Kolkata": ["india", "delhi", "mumbai"],
    "Asia/Shanghai": ["china", "beijing"],
}


@cache
def known_zones() -> frozenset[str]:
    """Return the name of every zone. They are kept, since listing them walks the disk."""
    return frozenset(available_timezones())


@cache
def _names() -> dict[str, str]:
    """Zone names by how they are said: in full, by city, or by nickname."""
    zones = sorted(known_zones())
    return {
        **{zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in zones if not zone.startswith("Etc/")},
        **{zone.lower(): zone for zone in zones},
        **{nickname: zone for zone, nicknames in _NICKNAMES.items() for nickname in nicknames},
    }


@rules.add(r"(?:utc|gmt|z)(?: time| (?P<sign>[+-]) (?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?")
def _offset(piece: Piece, setting: Setting) -> Part:
    offset = timedelta(hours=int(piece["hours"] or 0), minutes=int(piece["minutes"] or 0))
    return Zone(timezone(-offset if piece["sign"] == "-" else offset) if offset else UTC)


@rules.add(rf"(?P<short>ist|{'|'.join(_BY_ABBREVIATION)})(?: time)?")
def _abbreviation(piece: Piece, setting: Setting) -> Part:
    """Abbreviations are shared around the world, so the place's own and the user's own come first."""
    short = piece["short"].upper()
    for zone in (setting.zone, setting.now.tzinfo):
        if zone and any((setting.now + days * DAY).astimezone(zone).tzname() == short for days in (0, 120, 240)):
            return Zone(zone, short)
    if short == "IST":
        raise Unreadable("IST could be Indian, Irish or Israeli time, so please name the city.")
    return Zone(ZoneInfo(_BY_ABBREVIATION[piece["short"]]), short if len(short) > 2 else None)


@rules.add(r"local time|(?P<mine>my|our) time")
def _local(piece: Piece, setting: Setting) -> Part:
    return Zone((piece["mine"] and setting.now.tzinfo) or setting.zone)


_FIRST_WORD = r"(?:new|los|las|san|sao|hong|kuala|buenos|mexico|tel|east|west|central|el|addis)"


@rules.add(
    r"(?P<name>[a-z]+/\S+)(?: time)?",
    r"(?P<name>eastern|central|mountain|pacific)(?: standard| daylight)? time",
    rf"(?!(?:a|at|in|on|what|same|this|that) )(?P<name>(?:{_FIRST_WORD} )?[a-z]+) time",
)
@rules.add(r"(?P<name>eastern|central|mountain|pacific)", findable=False)
def _place(piece: Piece, setting: Setting) -> Part:
    if piece["name"] not in _names():
        raise Unreadable(f"I don't know a time zone called “{piece['name'][:40]}”.")
    return Zone(ZoneInfo(_names()[piece["name"]]))


def is_unknown_zone(piece: Piece) -> bool:
    """Whether a piece only looks like a zone, as "closing time" does."""
    return piece.rule.meaning is _place and piece["name"] not in _names()
