"""Parts of offers."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from sayso.kit import Call, Offer, Offers, Term

A = TypeVar("A")


def stated(texts: Mapping[str, object]) -> tuple[Term, ...]:
    """By label, leaving out those with nothing to say."""
    return tuple(Term(label=label, text=str(text)) for label, text in texts.items() if text)


def afresh(search: Callable[[Call[A]], Awaitable[Offers]]) -> Callable[[Call[A], Offer], Awaitable[Offer]]:
    """The `quote` of an operation that has only one offer."""

    async def quote(call: Call[A], _: Offer) -> Offer:
        return (await search(call)).items[0]

    return quote
