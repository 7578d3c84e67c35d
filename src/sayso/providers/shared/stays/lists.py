"""From many hotels' rates to one list: the hotel that was named, the wishes, and the order."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from sayso.domains.stay import HOTEL, NEAR, REFUNDS
from sayso.kit import Failure, Miss, Offer, Offers, Refusal, Values
from sayso.providers.shared.names import words_in
from sayso.providers.shared.offers import fitting_or_missed

T = TypeVar("T")

RADIUS_KM = 5
_MOST_NAMED = 6


class _NoSuchHotel(Refusal):
    """No hotel of the name asked for is among the results."""


async def narrow_then_wide(
    search: Callable[[Mapping[str, object]], Awaitable[Offers]], filters: Mapping[str, object]
) -> Offers:
    """Search with the provider's own filters. If that finds nothing, search without them, for the near misses."""
    if filters:
        with suppress(_NoSuchHotel):
            if (found := await search(filters)).items:
                return found
    return await search({})


def as_named(values: Values, hotels: Sequence[T], name_of: Callable[[T], str]) -> Sequence[T]:
    """Keep only the hotel that the user named, if they named one."""
    if not (name := values.get(HOTEL)):
        return hotels
    wanted = words_in(name) - {"the", "hotel"}
    if named := [hotel for hotel in hotels if wanted <= words_in(name_of(hotel))]:
        return named
    others = ", ".join(map(name_of, hotels[:_MOST_NAMED]))
    instead = f". Those with rooms include {others}" if others else ""
    raise _NoSuchHotel(Failure.UNAVAILABLE, f'it has no room at a hotel called "{name}" near {values[NEAR]}{instead}')


def of_one_hotel(tested: Iterable[Miss], unreadable: int) -> Offers:
    """Keep the cheapest of each kind of rate, in order of price."""
    cheapest: dict[tuple[str, ...], Miss] = {}
    for it in sorted(tested, key=lambda it: _total(it.offer)):
        cheapest.setdefault((it.offer.key, *it.fields), it)
    return fitting_or_missed(list(cheapest.values())).but(unreadable=unreadable)


def merged(hotels: Sequence[Offers], unreadable: int) -> Offers:
    """Put each hotel's cheapest first, so that a short list is of hotels and not of one hotel's rooms."""
    firsts = sorted((offer for offers in hotels for offer in offers.items[:1]), key=_total)
    others = sorted((offer for offers in hotels for offer in offers.items[1:]), key=_total)
    misses = sorted((miss for offers in hotels for miss in offers.misses if not firsts), key=_nearest_first)
    unreadable += sum(offers.unreadable for offers in hotels)
    return Offers(items=(*firsts, *others), unreadable=unreadable, misses=tuple(misses))


def _nearest_first(miss: Miss) -> tuple[bool, Decimal]:
    """A room that refunds a part is nearer to a refundable one than the cheapest is."""
    return REFUNDS.name in miss.fields and not miss.offer.refundable, _total(miss.offer)


def _total(offer: Offer) -> Decimal:
    return offer.price.high.amount if offer.price else Decimal()
