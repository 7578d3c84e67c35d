"""Standing rules. All but an `Instruction` are applied by code, and none can stand in for a confirmation."""

import re
from collections.abc import Iterable, Mapping
from datetime import time
from enum import Enum, auto
from typing import Annotated, Literal

from pydantic import AwareDatetime, Discriminator, Field

from sayso.core.base_rule import BaseRule
from sayso.core.listing import leg_in_words
from sayso.core.request import Resolved
from sayso.core.standing_requests.kinds import Reminder, Repeat, Watch
from sayso.kit import Disposition, Frozen, Money, Offer, Payment, Place, Value

Per = Literal["booking", "session", "day", "week", "month", "period"]

LIMIT = "limit"
"""The id of the operator's cap."""
_SAME_PLACE_KM = 0.2


class Condition(Frozen):
    field: str
    equals: Value | None = None
    """None means any airport. A count is met by that many or more."""

    def holds(self, values: Mapping[str, Resolved]) -> bool:
        value = values[self.field].value if self.field in values else None
        if isinstance(value, Place):
            if isinstance(self.equals, Place):
                return value.km_to(self.equals.latitude, self.equals.longitude) < _SAME_PLACE_KM
            return value.airport is not None
        if isinstance(value, int) and isinstance(self.equals, int):
            return value >= self.equals
        return value is not None and value == self.equals

    def is_at(self, place: Place) -> bool:
        return isinstance(self.equals, Place) and self.equals.address == place.address


class Cap(BaseRule):
    kind: Literal["cap"] = "cap"
    amount: Money
    per: Per
    starts: AwareDatetime | None = None
    until: AwareDatetime | None = None
    zone: str | None = Field(None, exclude_if=lambda zone: zone is None)  # left out, so that older digests hold
    """Where its days, weeks and months begin. None is the user's own zone, wherever they may be."""


def operators_limit(amount: Money, per: Per, zone: str | None = None) -> Cap:
    return Cap(id=LIMIT, text=f"At most {amount} a {per}", amount=amount, per=per, zone=zone)


class Preference(BaseRule):
    """A value for a field that the user leaves out."""

    kind: Literal["prefer"] = "prefer"
    field: str
    value: Value
    when: tuple[Condition, ...] = ()


class Ranking(BaseRule):
    kind: Literal["rank"] = "rank"
    by: Literal["cheapest", "fastest"]

    def sorted(self, offers: Iterable[Offer]) -> list[Offer]:
        """Sort the offers. Those that cannot be compared keep their order, after the rest."""

        def measure(offer: Offer) -> tuple[bool, float]:
            if self.by == "cheapest":
                return (False, float(offer.price.high.amount)) if offer.price else (True, 0)
            return (False, offer.journey.total_seconds()) if offer.journey else (True, 0)

        return sorted(offers, key=measure)


class ProviderDefault(BaseRule):
    kind: Literal["provider"] = "provider"
    provider: str


class Prohibition(BaseRule):
    kind: Literal["never"] = "never"
    words: tuple[str, ...]
    """Any of these, in an offer's name or a request's choices. With none, everything in its domains."""
    when: tuple[Condition, ...] = ()

    def forbids(self, provider: str, offer: Offer, values: Mapping[str, Resolved]) -> bool:
        chosen = (str(item.value) for item in values.values() if isinstance(item.value, str | Payment))
        journeys = (leg for leg in offer.itinerary if leg.is_a_journey)
        listed = (*(fact.text for fact in offer.facts), *map(leg_in_words, journeys))
        described = (provider, offer.title, offer.summary, *listed, offer.cancellation or "", *chosen)
        return all(condition.holds(values) for condition in self.when) and self.names(" · ".join(described))

    def names(self, text: str) -> bool:
        # Hyphens count as letters, so that "refundable" is not found in "non-refundable".
        patterns = (rf"(?<![\w-]){re.escape(word)}(?![\w-])" for word in self.words)
        return not self.words or any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


class Notices(BaseRule):
    """Overrides what an adapter declares for one of its domain's events."""

    kind: Literal["notices"] = "notices"
    event: str
    disposition: Disposition


class Instruction(BaseRule):
    """The user's own words, which only a model can follow."""

    kind: Literal["instruction"] = "instruction"
    words: str = Field("", exclude_if=lambda words: not words)  # left out, so that older digests hold
    """As the user gave them. Release 0.1 kept only `text`."""


class QuietHours(BaseRule):
    """When no standing request puts a card to the user, unless it would otherwise come too late."""

    kind: Literal["quiet"] = "quiet"
    start: time
    end: time
    """The same as the start, for none."""


Rule = Annotated[
    Cap
    | Preference
    | Ranking
    | ProviderDefault
    | Prohibition
    | Notices
    | Instruction
    | QuietHours
    | Watch
    | Repeat
    | Reminder,
    Discriminator("kind"),
]


def conditions_of(rule: Rule) -> tuple[Condition, ...]:
    return rule.when if isinstance(rule, Preference | Prohibition) else ()


def supersedes(new: Rule, old: Rule) -> bool:
    """Say whether two rules settle the same question, so that the new one takes the old one's place."""
    if type(new) is not type(old) or set(new.domains) != set(old.domains):
        return False
    same = {
        Cap: ("per", "starts", "until"),
        Preference: ("field", "when"),
        Prohibition: ("words", "when"),
        Notices: ("event",),
        Instruction: ("text",),
        Watch: ("id",),
        Repeat: ("id",),
        Reminder: ("booking",),
    }
    return all(getattr(new, part) == getattr(old, part) for part in same.get(type(new), ()))


class Winner(Enum):
    """Which of two rules decides, where they pull against each other."""

    TIGHTER_CAP = auto()
    PROHIBITION = auto()
    NARROWER_PREFERENCE = auto()
    PREFERENCE = auto()
    NEWER = auto()


def conflict(new: Rule, old: Rule) -> Winner | None:
    """Say which of two rules wins, or return None if they do not conflict."""
    if not new.overlaps(old):
        return None
    match sorted((new, old), key=lambda rule: rule.kind):
        case [Cap(), Cap()]:
            return Winner.TIGHTER_CAP
        case [Prohibition() as never, Preference() as prefer] if never.names(str(prefer.value)):
            return Winner.PROHIBITION
        case [Prohibition() as never, ProviderDefault() as default] if never.names(default.provider):
            return Winner.PROHIBITION
        case [Preference() as one, Preference() as other] if one.field == other.field and one.value != other.value:
            return Winner.NARROWER_PREFERENCE
        case [Preference(value=str()), Ranking()]:
            return Winner.PREFERENCE
        case [Ranking() as one_order, Ranking() as other_order] if one_order.by != other_order.by:
            return Winner.NEWER
    return None
