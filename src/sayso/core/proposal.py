"""A proposal: the exact terms that one confirmation covers."""

import hashlib
import json
from datetime import timedelta

from pydantic import AwareDatetime

from sayso.core.profile import Edit
from sayso.core.request import Resolved, Source
from sayso.core.spending import CapCheck
from sayso.kit import Frozen, Mode, Money, Offer

LONGEST_LIFE = timedelta(minutes=10)
BOOK = "book"
CANCEL = "cancel"
CHANGE = "change"
SAVE = "save"
DELETE = "delete"

_NOT_BINDING = {"notes", "summary", "journey", "wait", "ask_before", "itinerary", "expires_at", "private"}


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

    @property
    def digest(self) -> str:
        terms = self.model_dump(mode="json", exclude={"offer": _NOT_BINDING})
        return hashlib.sha256(json.dumps(terms, sort_keys=True).encode()).hexdigest()

    @property
    def over_cap(self) -> bool:
        return any(check.over for check in self.caps)

    def covers(self, fresh: Offer) -> bool:
        """Whether confirming this proposal was also consent to the offer as it now stands."""
        free_to_move = _NOT_BINDING if self.exact else _NOT_BINDING | {"price"}
        if fresh.model_dump(exclude=free_to_move) != self.offer.model_dump(exclude=free_to_move):
            return False
        if fresh.price is None or self.ceiling is None:
            return fresh.price is None and self.ceiling is None
        return fresh.price.high.within(self.ceiling)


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
