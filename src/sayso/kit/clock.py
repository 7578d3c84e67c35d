"""Times as they are shown, so that no part of one can be read two ways."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo


def describe_time(moment: datetime, zone: str | None = None) -> str:
    """Such as "Thu 11 Jun, 6:10 am EDT". A zone with no abbreviation is shown by its offset."""
    local = moment.astimezone(ZoneInfo(zone)) if zone else moment
    return f"{describe_day(local)}, {describe_clock(local)} {describe_zone(local)}"


def describe_zone(moment: datetime) -> str:
    name, offset = moment.tzname() or "", f"{moment:%z}"
    return name if name.isalpha() else f"UTC{offset[:3]}:{offset[3:5]}"


def describe_day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def describe_clock(moment: datetime | time) -> str:
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'am' if moment.hour < 12 else 'pm'}"
