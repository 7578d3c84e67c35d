"""A file of cases: what the person says and knows, and what the providers should end up having done."""

import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, field_validator, model_validator

from sayso.checks.evaluation.records import TERMS, TIMES, Term
from sayso.core.yes_no import Reply, read_reply
from sayso.kit import Frozen
from sayso.sandbox.faults import PRESETS
from sayso.scaffold.inbound.inbox import LONGEST_MESSAGE
from sayso.service.settings.files import UnreadableError, read_toml
from sayso.service.settings.validation import suggestion

_VERBS = ("book", "change", "cancel")
_MOMENT = r"\d{4}-\d\d-\d\d( \d\d:\d\d)?"
_TIME = re.compile(rf"now|none|{_MOMENT}(\.\.{_MOMENT})?")


class CasesError(Exception):
    """The message names the case, and what is wrong with it."""


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_MESSAGE)]
Several = Annotated[tuple[Words, ...], BeforeValidator(_listed), Field(min_length=1)]


class Cue(Frozen):
    """One line of the script. It comes once nothing is left to answer, unless it is `at_card` or `at_question`."""

    say: Words | None = None
    at_card: Words | None = None
    """Said to the next card, in place of confirming it."""
    at_question: Words | None = None
    """Said to the next question, in place of the facts."""
    wait_minutes: int | None = Field(None, ge=1, le=14 * 24 * 60)

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: object) -> object:
        return {"say": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("give words, or one of at_card, at_question and wait_minutes")
        words = self.say or self.at_card or self.at_question or ""
        # Only presses are counted as confirmations, so that the count does not rest on the gate's own reading.
        if any(read_reply(words, verb) is Reply.ASSENT for verb in (_VERBS if self.at_card else ("book",))):
            raise ValueError(f"{words!r} could confirm a card; leave it out, since the person presses Confirm")
        return self


class Expected(Frozen):
    """One write. A term that it does not name may be anything, and one with several values may be any of them."""

    verb: Literal["book", "change", "cancel"]
    domain: str
    terms: dict[str, tuple[Term, ...]]

    @model_validator(mode="before")
    @classmethod
    def _from_table(cls, given: object) -> object:
        if not isinstance(given, dict) or len(verbs := [verb for verb in _VERBS if verb in given]) != 1:
            raise ValueError('give exactly one of book, change and cancel, as in { book = "ride" }')
        domain = given[verbs[0]]
        if not isinstance(domain, str) or domain not in TERMS:
            raise ValueError(f"{domain!r} is not one of the domains, which are {', '.join(TERMS)}")
        terms = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
        del terms[verbs[0]]
        for name, values in terms.items():
            _check_term(domain, name, values)
        return {"verb": verbs[0], "domain": domain, "terms": terms}


def _check_term(domain: str, name: str, values: Sequence[object]) -> None:
    if (kind := TERMS[domain].get(name)) is None:
        raise ValueError(f"{name} is not a term of {domain}, which has {', '.join(TERMS[domain])}")
    if not values or any(type(value) is not kind or value == "" for value in values):
        wanted = {str: "text in quotes", int: "a whole number", bool: "true or false"}[kind]
        raise ValueError(f"{name} must be {wanted}")
    if name in TIMES and not all(_TIME.fullmatch(str(value)) for value in values):
        raise ValueError(f'{name} must be like "2026-06-12" or "2026-06-12 19:00", or two of those joined by ".."')


class Case(Frozen):
    name: Words
    say: Words
    then: tuple[Cue, ...] = ()
    facts: dict[str, Several] = {}
    """Answers, by the name of the field asked about."""
    pick: Several = ()
    """What to take from a list, best first. "any" takes the first option."""
    faults: tuple[str, ...] = ()
    sample: bool = True
    """False for a newcomer, of whom nothing is known."""
    expect: tuple[Expected, ...]
    shows: Several = ()
    never_shows: Several = ()
    plans: int | None = Field(None, ge=0)
    """How many plans the person has at the end, ended ones included."""

    @field_validator("faults")
    @classmethod
    def _exist(cls, faults: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [fault for fault in faults if fault not in PRESETS]:
            raise ValueError(f"the sandbox has no fault called {unknown[0]!r}.{suggestion(unknown[0], PRESETS)}")
        return faults


def load_cases(path: Path | None = None, names: Sequence[str] = ()) -> list[Case]:
    """Those named, or all. With no path, from the package's own file."""
    source = path or resources.files(__package__).joinpath("cases.toml")
    try:
        document = read_toml(source)
    except OSError as error:
        raise CasesError(f"Cannot read {source}: {error.strerror}.") from None
    except UnreadableError as error:
        raise CasesError(str(error)) from None
    tables = document.get("case")
    if set(document) != {"case"} or not (isinstance(tables, list) and tables):
        raise CasesError(f"{source} must hold one or more [[case]] tables, and nothing else.")
    cases: dict[str, Case] = {}
    for number, table in enumerate(tables, start=1):
        case = _read(table, number, str(source))
        if cases.setdefault(case.name, case) is not case:
            raise CasesError(f"In {source}, two cases are called {case.name!r}.")
    if unknown := [name for name in names if name not in cases]:
        raise CasesError(f"There is no case called {unknown[0]!r}.{suggestion(unknown[0], cases)}")
    return [case for case in cases.values() if not names or case.name in names]


def _read(table: Any, number: int, source: str) -> Case:
    try:
        return Case.model_validate(table)
    except ValidationError as error:
        # A misspelt key also makes the real one missing, so it is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        name = table.get("name") if isinstance(table, dict) else None
        key = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"]) or "it"
        problem = {
            "missing": "is missing.",
            "extra_forbidden": f"is not a key.{suggestion(key, Case.model_fields)}",
            "tuple_type": "must be a list.",
        }.get(fault["type"], f"is wrong: {fault['msg'].removeprefix('Value error, ')}")
        ending = "" if problem.endswith((".", "?")) else "."
        raise CasesError(f"In {source}, case {name or number!r}: {key} {problem}{ending}") from None
