"""Search parameters, as tests of a resource. One that is not listed here is refused."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any

from sayso.sandbox import hours
from sayso.sandbox.calls import Refusal, invalid
from sayso.sandbox.documents import Json
from sayso.sandbox.fhir.clinics import HOURS

Pairs = list[tuple[str, str]]
Test = Callable[[Any], bool]


def span(wanted: str) -> tuple[float, float]:
    """The times that a date parameter admits, the end excluded. A bare date is a day at the clinic."""
    prefix, text = (wanted[:2], wanted[2:]) if wanted[:2].isalpha() else ("eq", wanted)
    try:
        if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", text):
            midnight = datetime.combine(date.fromisoformat(text), time(), HOURS.zone)
            low, high = midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()
        else:
            low, high = hours.epoch(text), hours.epoch(text) + 1
        after = {"eq": (low, high), "ge": (low, math.inf), "gt": (high, math.inf)}
        return (after | {"le": (-math.inf, high), "lt": (-math.inf, low)})[prefix]
    except (ValueError, KeyError):
        raise invalid(f"{wanted!r} is not a date or an instant after eq, ge, gt, le or lt. Is + encoded?") from None


def _instant(wanted: str) -> Test:
    low, high = span(wanted)
    return lambda value: low <= hours.epoch(value) < high


def _day(wanted: str) -> Test:
    low, high = span(wanted)
    return lambda value: low <= datetime.combine(date.fromisoformat(value), time(), HOURS.zone).timestamp() < high


def _code(wanted: str) -> Test:
    return lambda value: wanted == (str(value).lower() if isinstance(value, bool) else value)


def _token(wanted: str) -> Test:
    system, bar, code = wanted.rpartition("|")
    return lambda value: (
        code == value.get("code", value.get("value")) and (not bar or system == value.get("system", ""))
    )


def _reference(wanted: str) -> Test:
    return lambda value: wanted in (value, value.partition("/")[2])


def _prefix(wanted: str) -> Test:
    return lambda value: value.casefold().startswith(wanted.casefold())


ACTOR = ("participant.actor.reference", _reference)
NAMES = {
    "family": ("name.family", _prefix),
    "given": ("name.given", _prefix),
    "family:exact": ("name.family", _code),
    "given:exact": ("name.given", _code),
}
PARAMETERS: dict[str, dict[str, tuple[str, Callable[[str], Test]]]] = {
    "Location": {},
    "Practitioner": {**NAMES},
    "Patient": {**NAMES, "birthdate": ("birthDate", _day), "identifier": ("identifier", _token)},
    "Schedule": {
        "actor": ("actor.reference", _reference),
        "active": ("active", _code),
        "service-type": ("serviceType.coding", _token),
    },
    "Slot": {
        "schedule": ("schedule.reference", _reference),
        "status": ("status", _code),
        "start": ("start", _instant),
        "service-type": ("serviceType.coding", _token),
    },
    "Appointment": {
        "identifier": ("identifier", _token),
        "patient": ACTOR,
        "practitioner": ACTOR,
        "location": ACTOR,
        "slot": ("slot.reference", _reference),
        "date": ("start", _instant),
        "status": ("status", _code),
    },
}


def matching(kind: str, pairs: Pairs, candidates: Iterable[Json]) -> Iterator[Json]:
    tests = [_criterion(kind, name, wanted) for name, wanted in pairs]
    return (resource for resource in candidates if all(test(resource) for test in tests))


def _criterion(kind: str, name: str, wanted: str) -> Test:
    if name not in PARAMETERS[kind] or not wanted:
        raise Refusal(400, "not-supported", f"{name!r} is empty, or is not a search parameter of {kind} here.")
    path, build = PARAMETERS[kind][name]
    choices = [build(re.sub(r"\\(.)", r"\1", choice)) for choice in re.split(r"(?<!\\),", wanted)]
    return lambda resource: any(test(value) for value in _values(resource, path) for test in choices)


def _values(resource: Json, path: str) -> list[Any]:
    values: list[Any] = [resource]
    for step in path.split("."):
        found = [value[step] for value in values if step in value]
        values = [item for it in found for item in (it if isinstance(it, list) else [it])]
    return values
