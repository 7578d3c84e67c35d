"""The shape of a search's input. No message quotes a value, which could be a key put in the wrong place."""

import re
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, StrictStr, ValidationError
from pydantic_core import ErrorDetails

from sayso.core.text import one_line
from sayso.domains.flight import MOST_TRAVELLERS
from sayso.flights.refusals import RefusedError
from sayso.flights.results import SearchIssue
from sayso.kit import Frozen

_KEY = re.compile(r"duffel_(test|live)_.*")
_LONGEST_NAME = 60


def _code(given: object) -> str:
    if not (isinstance(given, str) and re.fullmatch(r"[A-Za-z0-9]{3}", given.strip())):
        raise ValueError("should be a code of three letters")
    return given.strip().upper()


def _day(given: object) -> str:
    text = given.isoformat() if isinstance(given, date) else given
    if not (isinstance(text, str) and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text.strip())):
        raise ValueError("should be a date written YYYY-MM-DD")
    return text.strip()


Code = Annotated[str, BeforeValidator(_code)]
Day = Annotated[str, BeforeValidator(_day)]


class Passengers(Frozen):
    type: Annotated[Literal["ADT", "CHD", "INF", "UNN", "STU", "YTH"], BeforeValidator(_code)]
    count: StrictInt = Field(ge=1, le=MOST_TRAVELLERS)
    age: StrictInt | None = Field(None, ge=0, le=130)


class Query(Frozen):
    origin: Code
    destination: Code
    departure_date: Day
    return_date: Day | None = None
    passengers: list[Passengers] = Field(min_length=1, max_length=MOST_TRAVELLERS)
    cabin_class: Literal["economy", "premium_economy", "business", "first"] | None = None
    currency: Code | None = None
    direct_only: StrictBool = False
    max_connections: StrictInt | None = Field(None, ge=0, le=5)
    max_results: StrictInt = Field(50, ge=1, le=200)
    sort_by: Literal["price", "duration", "departure", "arrival", "connections"] = "price"
    sort_order: Literal["asc", "desc"] = "asc"
    sources: list[StrictStr] = []

    @property
    def most_connections(self) -> int | None:
        """In each direction."""
        return 0 if self.direct_only else self.max_connections


def read_query(given: object) -> Query:
    if isinstance(given, Mapping):
        given = {name: value for name, value in given.items() if value is not None or name not in Query.model_fields}
    try:
        return Query.model_validate(given)
    except ValidationError as error:
        raise RefusedError("schema_in", "validation", map(_issue, error.errors(include_input=False))) from None


def _issue(fault: ErrorDetails) -> SearchIssue:
    path = tuple(part if isinstance(part, int) else _quotable(part) for part in fault["loc"])
    field = ".".join(map(str, path)) or "the input"
    match fault["type"]:
        case "missing":
            code, problem = "FIELD_MISSING", "is missing"
        case "extra_forbidden" | "invalid_key":
            near = get_close_matches(str(path[-1]), (Query if len(path) == 1 else Passengers).model_fields, n=1)
            code, problem = "FIELD_UNKNOWN", f"is not a field (did you mean {near[0]}?)" if near else "is not a field"
        case "model_type":
            code, problem = "FIELD_INVALID", "should be a mapping of fields"
        case "too_short" | "too_long":
            code, problem = "FIELD_INVALID", f"should hold 1 to {MOST_TRAVELLERS} people"
        case _:
            code, problem = "FIELD_INVALID", re.sub(r"^(Input|Value error,) ", "", fault["msg"])
    return SearchIssue(code=code, path=path, message=f"{field} {problem}")


def _quotable(name: str) -> str:
    return _KEY.sub("[secret]", one_line(name))[:_LONGEST_NAME]
