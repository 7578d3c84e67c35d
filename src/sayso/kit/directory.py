"""Businesses that are connected one at a time, and so are listed in `sayso.toml`."""

import asyncio
import re
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from sayso.kit.errors import Failure, ProviderError, Refusal
from sayso.kit.frozen import Frozen
from sayso.kit.values import Occasion, Place

_WITHIN_KM = 50
_SECONDS_EACH = 20  # inside the whole call's time
_SMALL_WORDS = frozenset({"the", "a", "an", "and", "s", "my"})


class Business(Frozen):
    """Subclass it to add what a provider knows it by."""

    name: str = Field(min_length=1)
    kinds: tuple[str, ...] = ()
    """What people come for, such as "haircut" or "italian"."""
    address: str
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    timezone: str
    phone: str | None = None
    page: str | None = Field(None, pattern=r"^https?://\S+$")
    """Where a person can book for themselves."""

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("it is not a time zone like America/New_York") from None

    def place(self, *, invented: bool) -> Place:
        address = f"{self.name}, {self.address}"
        return Place(
            address=address, latitude=self.latitude, longitude=self.longitude, zone=self.timezone, invented=invented
        )

    def visit(self, starts_at: datetime, length: timedelta, *, invented: bool) -> Occasion:
        place = self.place(invented=invented)
        return Occasion(
            starts_at=starts_at, ends_at=starts_at + length, zone=self.timezone, origin=place, destination=place
        )


B = TypeVar("B", bound=Business)
R = TypeVar("R")


def matching(businesses: Sequence[B], *, name: str | None, kind: str | None, near: Place | None, zone: str) -> list[B]:
    """Nearest first. One that is named is taken wherever it is. With none, the request is left to another provider."""
    found = [it for it in businesses if not name or _words(name) <= _words(it.name)]
    of_the_kind = [it for it in found if not kind or any(_alike(kind, other) for other in it.kinds)]
    found = of_the_kind or (found if name else [])
    if near:
        found.sort(key=lambda it: near.km_to(it.latitude, it.longitude))
        close = [it for it in found if near.km_to(it.latitude, it.longitude) <= _WITHIN_KM]
        found = close or (found if name else [])
    else:
        found = [it for it in found if it.timezone == zone] or found
    if not found:
        wanted = f'called "{name}"' if name else f'for "{kind}"' if kind else ""
        raise Refusal(
            Failure.UNSERVED, " ".join(filter(None, ("I know of nowhere", wanted, f"near {near}" if near else "")))
        )
    return found


@dataclass(frozen=True)
class Answers(Generic[R]):
    found: list[R]
    errors: dict[str, ProviderError]
    """By the business's name."""

    @property
    def unreached(self) -> tuple[str, ...]:
        return tuple(name for name, error in self.errors.items() if error.failure is not Failure.UNAVAILABLE)

    def none_free(self, words: str) -> ProviderError:
        """What to raise if nothing was found. Where one failed, "nothing is free" may be untrue."""
        for name, error in self.errors.items():
            if error.failure is Failure.UNAVAILABLE:
                return error
            told, detail = (f"I couldn't get {name}'s times ({it.rstrip('.')})" for it in (error.words, str(error)))
            return ProviderError(error.failure, told, detail=detail)
        return Refusal(Failure.UNAVAILABLE, words)


async def ask_each(businesses: Sequence[B], ask: Callable[[B], Awaitable[R]]) -> Answers[R]:
    """All at once. One that fails, or is slow, costs only its own answer."""

    async def guarded(business: B) -> R | ProviderError:
        try:
            async with asyncio.timeout(_SECONDS_EACH):
                return await ask(business)
        except ProviderError as error:
            return error
        except TimeoutError:
            return ProviderError(Failure.OUTAGE, "it did not answer in time")
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            return ProviderError(Failure.UNREADABLE, detail=f"its answer could not be read ({type(error).__name__})")

    answers = await asyncio.gather(*map(guarded, businesses))
    errors = {
        it.name: answer for it, answer in zip(businesses, answers, strict=True) if isinstance(answer, ProviderError)
    }
    return Answers([answer for answer in answers if not isinstance(answer, ProviderError)], errors)


def _alike(one: str, other: str) -> bool:
    return _words(one) <= _words(other) or _words(other) <= _words(one)


def _words(text: str) -> set[str]:
    """Split a name into words without accents, which people leave off and programs save in two ways."""
    plain = "".join(it for it in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(it))
    return set(re.findall(r"\w+", plain)) - _SMALL_WORDS
