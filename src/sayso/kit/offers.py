"""What adapters answer with: offers before a write, and bookings after it."""

from datetime import timedelta
from enum import StrEnum
from typing import Literal, Self

from pydantic import AwareDatetime, Field, JsonValue

from sayso.kit.errors import Failure
from sayso.kit.frozen import Frozen
from sayso.kit.money import Money, Price
from sayso.kit.questions import Question
from sayso.kit.values import Occasion, Part, Place


class Term(Frozen):
    label: str
    text: str


class Refund(Frozen):
    amount: Money | None
    """None is unknown."""
    form: str
    """How it comes back, as in "as credit, not cash"."""
    cash: bool

    def __str__(self) -> str:
        if self.amount is None:
            return "unknown"
        return f"{self.amount} {self.form}" if self.amount.amount else "nothing"


class Extra(Frozen):
    """Something bought with an offer, such as a seat. It is a line of the offer's price, which includes it."""

    label: str
    """Tells it from the offer's other extras: "Seat, JFK to ORD"."""
    text: str
    """What exactly it is: "14A, window"."""
    price: Money


class Need(Frozen):
    """What an offer must know of one person. For any other field, it says that the field is required."""

    parts: tuple[Part, ...] = ()
    who: str = ""
    """Tells them from the others, as in "aged 6"."""


class Offer(Frozen):
    """One way to carry out an operation, and its terms. Making one changes nothing."""

    key: str
    """The same for the same thing, however often it is quoted."""
    title: str
    seller: str | None = None
    """The business, where the provider only connects to it."""
    where: Place | None = None
    """The seller's address, or that of the place to be stayed at. A list shows how far off it is."""
    phone: str | None = None
    """The number to ring about the booking."""
    price: Price | None
    """What the operation costs. None is unknown."""
    extras: tuple[Extra, ...] = ()
    """Added by `quote`, for the fields that are `priced`. Binding."""
    unmet: dict[str, str] = {}
    """By the name of a field: why this offer goes without what was asked for, in a sentence. Binding."""
    due_later: Money | Literal["unknown"] | None = None
    """On top of the price, and not paid through Sayso."""
    charged_after: bool = False
    """The price is taken once it is over, so until then it counts as still due."""
    refund: Refund | None = None
    cancellation: str | None = None
    """None is unknown."""
    refundable: bool | None = None
    """False if cancelling would give nothing back, which a card then sets off."""
    terms: tuple[Term, ...] = ()
    """Binding: if one changes, the user is asked again."""
    notes: tuple[Term, ...] = ()
    """Shown but not binding, such as an estimated wait."""
    facts: tuple[Term, ...] = ()
    """What a list compares, in a few words each. Each text must read well without its label, which heads a column."""
    summary: str = ""
    """One line for a list, if there are no `facts`. With neither, a list shows the terms."""
    needs: dict[str, Need] = {}
    """By the name of a field."""
    questions: tuple[Question, ...] = ()
    """Asked once the offer is picked. Binding."""
    itinerary: tuple[Occasion, ...] = ()
    """Left out, it follows from the request's own times and places."""
    do_it_yourself: str | None = None
    """A link or a phone number. An offer with one is handed off to the user, and is never sent."""
    journey: timedelta | None = None
    wait: timedelta | None = None
    """Until the journey starts, if it is booked for now."""
    ask_before: timedelta | None = None
    """Set if it cannot be reserved ahead: how long before the time wanted to quote it, and ask the user."""
    expires_at: AwareDatetime | None = None
    private: dict[str, JsonValue] = {}
    """Handed back to the adapter, and never shown to a user or a model."""


class Miss(Frozen):
    """An offer that would do, but for some of the user's wishes."""

    fields: tuple[str, ...]
    """The names of the fields that rule it out. Each is optional, or a window that holds part of a day."""
    offer: Offer


class Offers(Frozen):
    items: tuple[Offer, ...]
    """Best first."""
    unreadable: int = 0
    """How many more the answer held that could not be read."""
    unreached: tuple[str, ...] = ()
    """Businesses that may have more, but did not answer."""
    misses: tuple[Miss, ...] = ()
    """If there are no `items`: what was left out, best first. The user is told which wish did it, and offered these."""
    details: tuple[object, ...] = Field((), exclude=True, repr=False)
    """If `items` is a shortlist: all that could be read, in the domain's own types. It is never stored."""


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
    id: str | None = None
    """The provider's own name for it, if the user is given another."""
    status: str
    """The provider's own word. It picks the adapter's `Phase`, and a change in it is an event."""
    stage: Stage | None
    """None for a status the adapter does not know: it is shown, and never guessed at."""
    summary: str
    """One sentence for the user."""
    details: tuple[Term, ...] = ()
    """A change in these is an event too."""
    progress: str = ""
    """A passing remark that changes often, such as how far off it is."""
    suggests: tuple[str, ...] = ()
    """The operations to offer now, if its phase offers a next step."""
    failure: Failure | None = None
    """Why it failed, if that makes another provider the better one to try."""
    itinerary: tuple[Occasion, ...] = ()
    """Left out, it is the offer's."""
    starts_at: AwareDatetime | None = None
    over_at: AwareDatetime | None = None
    """For a provider that never reports completion: when to assume it."""
    charged: Money | None = None
    charge_lines: tuple[Term, ...] = ()
    """What the provider's receipt lists. The user is told these if the charge is not the price agreed."""
    charge_follows: bool = False
    """It has ended, and a later `track` should bring the final charge."""
    private: dict[str, JsonValue] = {}


class Lookup(Frozen):
    """What became of a write whose answer was lost: one booking, several, or none."""

    found: tuple[Booking, ...] = ()
    conclusive: bool = True
    """False if finding none proves nothing."""
    guessed: bool = False
    """What was found only resembles the write, as the provider keeps no key of ours."""
    current: Booking | None = None
    """For a write to a booking: how that stands, if the write is not to be seen in it."""

    @classmethod
    def of_cancellation(cls, booking: Booking) -> Self:
        """From a fresh reading of the booking that was to be cancelled."""
        return cls(found=(booking,)) if booking.stage is Stage.CANCELLED else cls(current=booking)
