"""A proposal: the exact terms that one confirmation covers."""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from pydantic import AwareDatetime

from sayso.core.outside import DOMAIN_PREFIX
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

_NON_BINDING_FIELDS = {
    "notes",
    "facts",
    "phone",
    "charged_after",
    "summary",
    "journey",
    "wait",
    "ask_before",
    "expires_at",
    "private",
}
_LATER_FIELDS = {"itinerary", "refundable", "extras", "unmet", "questions"}
"""Those of an offer that the first version of the digest does not cover."""
_MAX_DRIFT_FOR_NOW = 2 * LONGEST_LIFE


class Venue(Frozen):
    """Where a booking is made: the provider, account and mode. A booking keeps them for life."""

    provider: str
    domain: str
    account: str
    mode: Mode

    @property
    def is_a_tool_server(self) -> bool:
        return self.domain.startswith(DOMAIN_PREFIX)


class Proposal(Frozen):
    """One operation on exact terms, as a card puts it to the user."""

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
    """True if the price may not move at all."""
    rules: tuple[str, ...] = ()
    """The user's rules that shaped the proposal."""
    caps: tuple[CapCheck, ...] = ()
    edit: Edit | None = None
    """Set if the proposal changes the user's rules or memory."""
    expires_at: AwareDatetime
    digest_version: int = 1

    @property
    def digest(self) -> str:
        """Hash the terms. A stored digest must stay valid, so each digest version keeps its own way of hashing."""
        if self.digest_version == 1:
            left_out: dict[str, Any] = {"offer": {*_NON_BINDING_FIELDS, *_LATER_FIELDS}}
            left_out["digest_version"] = True
            left_out["values"] = {"__all__": {"heard", "unsaid"}}
            terms = self.model_dump(mode="json", exclude=left_out)
        else:  # with no defaults, so that a field that is added later changes nothing
            terms = self.model_dump(mode="json", exclude={"offer": _NON_BINDING_FIELDS}, exclude_defaults=True)
        return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()

    @property
    def undoes(self) -> bool:
        """Say whether the proposal cancels, changes or deletes something that the user has. Any outside tool may."""
        return self.operation not in (BOOK, SAVE) or bool(self.edit and self.edit.remove) or self.venue.is_a_tool_server

    @property
    def over_cap(self) -> bool:
        return any(check.over for check in self.caps)

    def covers(self, fresh: Offer) -> bool:
        """Say whether confirming this proposal was also consent to the offer as it now stands."""
        apart = _NON_BINDING_FIELDS | {"itinerary", "refundable"} | (set() if self.exact else {"price"})
        if fresh.model_dump(exclude=apart) != self.offer.model_dump(exclude=apart):
            return False
        if not self.has_itinerary(fresh.itinerary):
            return False
        if fresh.price is None or self.ceiling is None:
            return fresh.price is None and self.ceiling is None
        return fresh.price.high.within(self.ceiling)

    def has_itinerary(self, itinerary: Sequence[Occasion]) -> bool:
        """Say whether `itinerary` has the same times and places as the offer.

        The times of something wanted "now" may drift while its card is read. A place may change to one that the card
        shows as a value, since the user can be asked for that after the offer was made.
        """
        values = [item.value for item in self.values.values()]
        is_for_now = any(isinstance(value, When) and value.at is None for value in values)
        slack = _MAX_DRIFT_FOR_NOW if is_for_now and not self.offer.seller else timedelta()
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
    """The offer as it was re-validated after the confirmation."""
    caps: tuple[CapCheck, ...] = ()
    """The spending caps as they were checked again after the confirmation."""
    at: AwareDatetime
    deadline: AwareDatetime
    message: int
    """The sequence number of the message that confirmed the proposal."""
