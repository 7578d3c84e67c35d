"""Parts of offers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from sayso.kit import Call, Miss, Money, Offer, Offers, Price, Refund, Term

A = TypeVar("A")
T = TypeVar("T")

_FIRST_SCREEN, _MOST_OFFERS = 8, 20


def stated(texts: Mapping[str, object]) -> tuple[Term, ...]:
    """By label, leaving out those with nothing to say."""
    return tuple(Term(label=label, text=str(text)) for label, text in texts.items() if text)


def fitting_or_missed(tested: Sequence[Miss]) -> Offers:
    """Offer those that miss no wish. If there are none, all are near misses."""
    fitting = tuple(it.offer for it in tested if not it.fields)
    return Offers(items=fitting, misses=() if fitting else tuple(tested))


def first_screen_then_more(pick: Callable[[int], Sequence[T]]) -> tuple[T, ...]:
    """Make a list whose first screen is a fair sample by itself. `pick` gives such a sample of any size."""
    first = pick(_FIRST_SCREEN)
    return (*first, *(offer for offer in pick(_MOST_OFFERS) if offer not in first))[:_MOST_OFFERS]


def spread(items: Sequence[T], most: int) -> list[T]:
    """Pick items at even steps, from the first to the last."""
    count = min(most, len(items))
    return [items[number * (len(items) - 1) // max(count - 1, 1)] for number in range(count)]


def in_minor_units(amount: int, currency: str) -> Money:
    """Read an amount in the currency's smallest unit, which for the yen is the yen itself."""
    zero = Money.of(0, currency)
    return zero.but(amount=Decimal(amount).scaleb(int(zero.amount.as_tuple().exponent)))


def offer_to_cancel(currency: str, refund: Refund, *, notes: tuple[Term, ...] = ()) -> Offer:
    """Make the offer to cancel what was paid for in advance, which costs nothing more."""
    return Offer(key="cancel", title="Cancel", price=Price.exactly(Money.of(0, currency)), refund=refund, notes=notes)


def afresh(search: Callable[[Call[A]], Awaitable[Offers]]) -> Callable[[Call[A], Offer], Awaitable[Offer]]:
    """The `quote` of an operation that has only one offer."""

    async def quote(call: Call[A], _: Offer) -> Offer:
        return (await search(call)).items[0]

    return quote
