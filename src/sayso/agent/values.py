"""The typed values that a tool takes. Each may also be a plain string, which the scaffold then has to read."""

import json
import re
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    StringConstraints,
    Tag,
    WithJsonSchema,
    model_validator,
)

from sayso import kit
from sayso.core import step_links
from sayso.core.request import Given
from sayso.resolve.places import nickname_key
from sayso.scaffold.agent_api.actions import is_oneself

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
TAGS = ("(string)", "(object)")
"""Names for the two forms of a value, which pydantic puts in the path of an error."""

_LEFT_OUT = ("null", "None", "undefined")
_DAILY_HOURS = re.compile(r" \d\d:\d\d-\d\d:\d\d$")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_unset(cls, given: object) -> object:
        """Some servers write an argument that was left out as the text "null"."""
        return {name: it for name, it in given.items() if it not in _LEFT_OUT} if isinstance(given, dict) else given


class Typed(Arguments):
    value: Words = pydantic.Field(min_length=1)
    words: Words = ""

    def as_given(self) -> Given:
        return Given(words=self.value, heard=self.words)


def _iso(value: str) -> str:
    if value != "now" and not value.startswith("@") and not step_links.offset_in(value):
        try:
            start, *ends = map(datetime.fromisoformat, _DAILY_HOURS.sub("", value).split("/", 1))
        except ValueError:
            raise ValueError('give a local ISO time like "2027-01-15T12:00", a date, START/END or "+1d"') from None
        if any(end.date() < start.date() for end in ends):
            raise ValueError("it ends before it starts")
    return value


class Time(Typed):
    value: Annotated[Words, AfterValidator(_iso)]


class Airport(Typed):
    value: Words = pydantic.Field(min_length=1, validation_alias=AliasChoices("code", "value"))


class Place(Typed):
    value: Words = pydantic.Field(min_length=1, validation_alias=AliasChoices("address", "value"))
    unit: Annotated[Words, StringConstraints(max_length=100)] = ""

    def as_given(self) -> Given:
        return super().as_given().but(unit=self.unit)


def _lower_case(value: object) -> object:
    return value.casefold().rstrip(".") or None if isinstance(value, str) else value


class Person(Arguments):
    who: Words | None = None
    given_name: Words | None = None
    family_name: Words | None = None
    title: Annotated[Literal["mr", "ms", "mrs", "miss", "dr"] | None, BeforeValidator(_lower_case)] = None
    gender: Annotated[Literal["female", "male"] | None, BeforeValidator(_lower_case)] = None
    born: Annotated[date | None, BeforeValidator(_lower_case)] = None
    phone: Words | None = None
    email: Words | None = None
    passport: Words | None = None

    def as_given(self) -> Given:
        parts = {"born_on" if name == "born" else name: str(it) for name, it in self if it and name != "who"}
        who = self.who or ""
        return (
            Given(words=who, parts=parts)
            if is_oneself(Given(words=who))
            else Given(nickname=nickname_key(who), parts=parts)
        )


class Money(Arguments):
    amount: Decimal = pydantic.Field(gt=-(10**15), lt=10**15)
    currency: Annotated[str, StringConstraints(to_upper=True, max_length=3)] = ""

    @model_validator(mode="after")
    def _fits_its_currency(self) -> Self:
        if kit.Money.of(self.amount, self.currency or "USD").amount != self.amount:
            raise ValueError(
                f"{self.amount} has too many decimal places for {self.currency or 'a sum with no currency'}"
            )
        return self

    def __str__(self) -> str:
        """Write it with the currency's own number of decimals, which can be read in only one way."""
        return f"{kit.Money.of(self.amount, self.currency or 'USD').amount:f} {self.currency}".strip()


def unquoted(value: object) -> object:
    """Read an object or a list that a server has sent as a string of JSON."""
    if isinstance(value, str) and re.match(r'\s*(\{\s*"|\[\s*[{"])', value):
        return json.loads(value)
    return value


def _form(value: object) -> str:
    return TAGS[isinstance(value, dict | Arguments)]


def or_words(typed: Any) -> Any:
    either = Annotated[Words, Tag(TAGS[0])] | Annotated[typed, Tag(TAGS[1])]
    return Annotated[either, Discriminator(_form), BeforeValidator(unquoted)]


def _number_as_money(value: object) -> object:
    """As text, 7.125 would be read as thousands."""
    return {"amount": str(value)} if isinstance(value, float) else value


AnyMoney: Any = Annotated[or_words(Money), BeforeValidator(_number_as_money)]
BriefMoney: Any = Annotated[AnyMoney, WithJsonSchema({"type": "string"})]
BriefTime: Any = Annotated[or_words(Time), WithJsonSchema({"type": "string"})]
"""These take the typed value too, but their schemas leave it out, since it would cost tokens in every tool."""
AnyPerson: Any = or_words(Person)
AnyPlace: Any = or_words(Place)


def as_given(value: object) -> Given:
    return value.as_given() if isinstance(value, Typed | Person) else Given(words="" if value is None else str(value))
