"""A proposal: the exact terms that one confirmation covers."""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from pydantic import AwareDatetime

from sayso.core.profile import Edit
from sayso.core.request import Resolved, Source
from sayso.core.spending import CapCheck
from sayso.kit import Frozen, Mode, Money, Occasion, Offer, When

LONGEST_LIFE = timedelta(minutes=10)
DIGEST_VERSION = 2
BOOK = "book"
CANCEL = "cancel"
CHANGE = "change"
SAVE = "save"
DELETE = "delete"

_NOT_BINDING = {"notes", "summary", "journey", "wait", "ask_before", "expires_at", "private"}
_SLIDE_OF_NOW = 2 * LONGEST_LIFE


class Venue(Frozen):
    """The provider, account and mode. A booking keeps them for life."""

    provider: str
    domain: str
    account: str
    mode: Mode


class Proposal(Frozen):
    id: str
    user: str
    step: str
    venue: Venue
    operation: str
    reference: str | None
    """The booking it acts on, if any."""
    values: dict[str, Resolved]
    offer: Offer
    offer_source: Source
    ceiling: Money | None
    """The most that may be charged. None when the price is unknown."""
    exact: bool = False
    """The price may not move at all."""
    rules: tuple[str, ...] = ()
    """Those that shaped it."""
    caps: tuple[CapCheck, ...] = ()
    edit: Edit | None = None
    """Set if it changes the user's rules or memory."""
    expires_at: AwareDatetime
    digest_version: int = 1

    @property
    def digest(self) -> str:
        """A hash of the terms. One that is stored must go on holding, so each version keeps its own recipe."""
        if self.digest_version == 1:
            left_out: dict[str, Any] = {"offer": {*_NOT_BINDING, "itinerary"}, "digest_version": True}
            terms = self.model_dump(mode="json", exclude=left_out)
        else:  # with no defaults, so that a field that is added later changes nothing
            terms = self.model_dump(mode="json", exclude={"offer": _NOT_BINDING}, exclude_defaults=True)
        return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()

    @property
    def undoes(self) -> bool:
        """Whether it cancels, changes or deletes something that the user has."""
        return self.operation not in (BOOK, SAVE) or bool(self.edit and self.edit.remove)

    @property
    def over_cap(self) -> bool:
        return any(check.over for check in self.caps)

    def covers(self, fresh: Offer) -> bool:
        """Whether confirming this proposal was also consent to the offer as it now stands."""
        apart = _NOT_BINDING | ({"itinerary"} if self.exact else {"itinerary", "price"})
        if fresh.model_dump(exclude=apart) != self.offer.model_dump(exclude=apart):
            return False
        if not self.has_itinerary(fresh.itinerary):
            return False
        if fresh.price is None or self.ceiling is None:
            return fresh.price is None and self.ceiling is None
        return fresh.price.high.within(self.ceiling)

    def has_itinerary(self, itinerary: Sequence[Occasion]) -> bool:
        """Whether these are the offer's times and places.

        What is wanted "now" may slide by while its card is read. A place may become one that the card shows as a value,
        since the user can be asked for that after the offer was made.
        """
        values = [item.value for item in self.values.values()]
        is_for_now = any(isinstance(value, When) and value.at is None for value in values)
        slack = _SLIDE_OF_NOW if is_for_now and not self.offer.seller else timedelta()
        return len(itinerary) == len(self.offer.itinerary) and all(
            abs(fresh.starts_at - shown.starts_at) <= slack
            and abs(fresh.ends_at - shown.ends_at) <= slack
            and (fresh.zone, fresh.end_zone) == (shown.zone, shown.end_zone)
            and fresh.origin in (shown.origin, *values)
            and fresh.destination in (shown.destination, *values)
            for shown, fresh in zip(self.offer.itinerary, itinerary, strict=True)
        )


class Claim(Frozen):
    """A spent confirmation, and the right to send one write before the deadline."""

    key: str
    proposal: Proposal
    offer: Offer
    """As re-validated."""
    caps: tuple[CapCheck, ...] = ()
    """As checked again."""
    at: AwareDatetime
    deadline: AwareDatetime
    message: int
    """The message that confirmed it."""
