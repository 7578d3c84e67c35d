"""What a well-formed query means: the flight domain's values, or everything that stands in their way."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sayso.domains import flight
from sayso.domains.flight import ADULT_AGE, LAP_AGE, MOST_TRAVELLERS
from sayso.flights.query import Query
from sayso.flights.refusals import RefusedError
from sayso.flights.results import SearchIssue
from sayso.kit import Place, Value, Values, Window
from sayso.resolve import airports

Reference = Mapping[str, str]
"""The IANA time zone of each airport or city that may be searched, by its code."""


class _Ages(NamedTuple):
    least: int
    most: int
    assumed: int


_AGES = {
    "ADT": _Ages(ADULT_AGE, 130, ADULT_AGE),
    "STU": _Ages(ADULT_AGE, 130, ADULT_AGE),
    "YTH": _Ages(12, 25, 16),
    "UNN": _Ages(LAP_AGE, 17, 12),
    "CHD": _Ages(0, 17, 8),
    "INF": _Ages(0, 1, 1),
}
_ALWAYS_BUNDLED = "LHR"
_FURTHEST_BEHIND = "Etc/GMT+12"


def resolve(query: Query, reference: Reference | None, sources: Collection[str], now: datetime) -> Values:
    origin, destination = _places(query, reference)
    today = now.astimezone(ZoneInfo(origin.zone if origin else _FURTHEST_BEHIND)).date()
    issues = [
        *_route_issues(query, origin, destination),
        *_date_issues(query, today),
        *_passenger_issues(query),
        *_source_issues(query, sources),
    ]
    if issues or origin is None or destination is None:
        raise RefusedError("semantic_in", "validation", issues)
    return _values(query, origin, destination)


def _places(query: Query, reference: Reference | None) -> tuple[Place | None, Place | None]:
    try:
        if airports.by_code(_ALWAYS_BUNDLED) if reference is None else reference:
            return _place(query.origin, reference), _place(query.destination, reference)
        problem = "is empty"
    except (ImportError, OSError, LookupError, ValueError, TypeError) as error:
        problem = f"cannot be read ({type(error).__name__})"
    issue = SearchIssue(code="REFERENCE_DATA_UNAVAILABLE", message=f"the reference data on airports {problem}")
    raise RefusedError("semantic_in", "infra", [issue])


def _place(code: str, reference: Reference | None) -> Place | None:
    if reference is None:
        return airports.by_any_code(code)
    if code not in reference:
        return None
    return Place(address=code, airport=code, zone=ZoneInfo(reference[code]).key, latitude=0, longitude=0)


def _route_issues(query: Query, origin: Place | None, destination: Place | None) -> Iterator[SearchIssue]:
    for field, code, place in (("origin", query.origin, origin), ("destination", query.destination, destination)):
        if place is None:
            yield _issue("AIRPORT_NOT_FOUND", f"{code} is not a known airport or city", field)
    if query.origin == query.destination:
        yield _issue("ORIGIN_EQUALS_DESTINATION", "is the same as origin", "destination")


def _date_issues(query: Query, today: date) -> Iterator[SearchIssue]:
    days = {}
    for field, text in (("departure_date", query.departure_date), ("return_date", query.return_date)):
        if text is None:
            continue
        if (day := _real_day(text)) is None:
            yield _issue("DATE_INVALID", f"{text} is not a day that can be flown", field)
            continue
        days[field] = day
        if day < today:
            yield _issue("DATE_IN_PAST", f"{text} is in the past", field)
    if len(days) == 2 and days["return_date"] < days["departure_date"]:
        yield _issue("RETURN_BEFORE_DEPARTURE", "is before departure_date", "return_date")


def _real_day(text: str) -> date | None:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return None
    return day if day.year < date.max.year else None  # the calendar's last day has no end


def _passenger_issues(query: Query) -> Iterator[SearchIssue]:
    for index, group in enumerate(query.passengers):
        least, most, _ = _AGES[group.type]
        if group.age is not None and not least <= group.age <= most:
            yield _issue(
                "AGE_OUT_OF_RANGE", f"should be {least} to {most} for {group.type}", "passengers", index, "age"
            )
    ages = _ages(query)
    if len(ages) > MOST_TRAVELLERS:
        yield _issue("TOO_MANY_PASSENGERS", f"should hold at most {MOST_TRAVELLERS} people", "passengers")
    if sum(age < LAP_AGE for age in ages) > sum(age >= ADULT_AGE for age in ages):
        yield _issue("INFANTS_EXCEED_ADULTS", "should hold an adult for each infant", "passengers")


def _source_issues(query: Query, known: Collection[str]) -> Iterator[SearchIssue]:
    for index, name in enumerate(query.sources):
        if name not in known:
            yield _issue("SOURCE_NOT_FOUND", f"should be one of {', '.join(known)}", "sources", index)


def _issue(code: str, problem: str, *path: str | int) -> SearchIssue:
    return SearchIssue(code=code, path=path, message=f"{'.'.join(map(str, path))} {problem}")


def _ages(query: Query) -> list[int]:
    """One a person."""
    groups = query.passengers
    return [_AGES[it.type].assumed if it.age is None else it.age for it in groups for _ in range(it.count)]


def _values(query: Query, origin: Place, destination: Place) -> Values:
    ages = _ages(query)
    values: dict[str, Value] = {
        flight.ORIGIN.name: origin,
        flight.DESTINATION.name: destination,
        flight.DEPART.name: Window.whole(date.fromisoformat(query.departure_date), origin.zone),
        flight.ADULTS.name: sum(age >= ADULT_AGE for age in ages),
        flight.CHILDREN.name: ", ".join(str(age) for age in ages if age < ADULT_AGE),
        flight.CABIN.name: (query.cabin_class or "economy").replace("_", " "),
    }
    if query.return_date:
        values[flight.RETURN.name] = Window.whole(date.fromisoformat(query.return_date), destination.zone)
    if (most := query.most_connections) is not None:
        values[flight.STOPS.name] = [name for name, stops in flight.MOST_STOPS.items() if stops <= most][-1]
    return Values(values)
