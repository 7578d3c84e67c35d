"""Bounds what an adapter makes of a large answer. The rest of Sayso sorts, stores and shows that with no thread."""

from itertools import islice
from typing import Any

from pydantic import BaseModel

from sayso.core.text import MAX_NESTING_LEVELS, cut
from sayso.kit import Booking, Failure, Lookup, Offer, Offers, ProviderError

MOST_OFFERS = 1000
_MOST_SPARE_OFFERS = 5000
_LARGEST_KEPT_BYTES = 500_000
_BYTES_PER_PART = 20
_MOST_PARTS, _LONGEST_TEXT = 100, 10_000


def trimmed(holder: list[Any]) -> Any:
    """Take an answer out of the list that alone holds it, and return as much of it as is kept.

    A booking that is too large is cut short, since it exists whatever its size. An offer is left out instead, since a
    user must see all that they agree to.
    """
    answer = holder.pop()
    if isinstance(answer, Offers):
        surplus, answer = [*answer.items, *answer.misses, *answer.details], _best_of(answer)
        while surplus:  # freed all at once, they would stop every other thread
            surplus.pop()
    if isinstance(answer, Offer) and _is_too_large(answer):
        raise ProviderError(Failure.UNREADABLE, "its offer was too large to read")
    return _cut_short(answer) if isinstance(answer, Booking | Lookup) and _is_too_large(answer) else answer


def _best_of(found: Offers) -> Offers:
    details = found.details
    if details and isinstance(details[0], Offer):
        details = tuple(it for it in details[:_MOST_SPARE_OFFERS] if not _is_too_large(it))
    items, misses = (
        tuple(it for it in some[:MOST_OFFERS] if not _is_too_large(it)) for some in (found.items, found.misses)
    )
    if (found.items or found.misses) and not (items or misses):
        raise ProviderError(Failure.UNREADABLE, "its offers were too large to read")
    return found.but(items=items, misses=misses, details=details, unreached=found.unreached[:_MOST_PARTS])


def _is_too_large(value: object) -> bool:
    size_bytes, unseen = 0, [value]
    while unseen and size_bytes <= _LARGEST_KEPT_BYTES:
        part = unseen.pop()
        part = vars(part) if isinstance(part, BaseModel) else part
        if isinstance(part, str):
            size_bytes += len(part)
        elif isinstance(part, dict | list | tuple):
            size_bytes += _BYTES_PER_PART * len(part)
            unseen += part.values() if isinstance(part, dict) else part
    return size_bytes > _LARGEST_KEPT_BYTES


def _cut_short(value: Any, levels: int = MAX_NESTING_LEVELS) -> Any:
    if isinstance(value, str):
        return cut(value, _LONGEST_TEXT)
    if levels and isinstance(value, BaseModel):
        return value.model_copy(update=_cut_short(vars(value), levels))
    if levels and isinstance(value, dict):
        return {name: _cut_short(part, levels - 1) for name, part in islice(value.items(), _MOST_PARTS)}
    if levels and isinstance(value, list | tuple):
        return [_cut_short(part, levels - 1) for part in value[:_MOST_PARTS]]
    return value
