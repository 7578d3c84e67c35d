"""What adapters answer with: offers before a write, and bookings after it."""

from datetime import timedelta
from enum import StrEnum

from pydantic import AwareDatetime, JsonValue

from sayso.kit.frozen import Frozen
from sayso.kit.money import Money, Price


class Term(Frozen):
    label: str
    text: str


class Offer(Frozen):
    """One way to carry out an operation, and its terms. Making one changes nothing."""

    key: str
    """The same for the same thing, however often it is quoted."""
    title: str
    price: Price | None
    """What the operation costs. None is unknown."""
    due_later: Money | None = None
    cancellation: str | None = None
    """None is unknown."""
    terms: tuple[Term, ...] = ()
    """Binding: if one changes, the user is asked again."""
    notes: tuple[Term, ...] = ()
    """Shown but not binding, such as an estimated wait."""
    journey: timedelta | None = None
    expires_at: AwareDatetime | None = None
    private: dict[str, JsonValue] = {}
    """Handed back to the adapter, and never shown to a user or a model."""


class Offers(Frozen):
    items: tuple[Offer, ...]
    """Best first."""
    unreadable: int = 0
    """How many more the answer held that could not be read."""


class Stage(StrEnum):
    REQUESTED = "requested"
    """Received, but the provider has yet to accept it."""
    BOOKED = "booked"
    UNDERWAY = "underway"
    COMPLETED = "completed"
    CANCELLED = "cancelled"
    """Called off on the user's side."""
    FAILED = "failed"
    """Called off on the provider's side, so the user still needs one."""


class Booking(Frozen):
    """A booking as the provider last described it."""

    reference: str
    status: str
    """The provider's own word. It picks the adapter's `Phase`, and a change in it is an event."""
    stage: Stage | None
    """None for a status the adapter does not know: it is shown, and never guessed at."""
    summary: str
    """One sentence for the user."""
    details: tuple[Term, ...] = ()
    """A change in these is an event too."""
    starts_at: AwareDatetime | None = None
    charged: Money | None = None
    private: dict[str, JsonValue] = {}


class Lookup(Frozen):
    """What became of a write whose answer was lost: one booking, several, or none."""

    found: tuple[Booking, ...] = ()
    conclusive: bool = True
    """False if finding none proves nothing."""
