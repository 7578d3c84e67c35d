"""The typed parts of a message. `scaffold/render` fills them in, and each channel lays them out in its own way."""

from enum import StrEnum

from sayso.kit import Frozen, Mode, Occasion


class Standing(StrEnum):
    """How a step stands. `label` is how that is put to the user."""

    NOT_BOOKED = "not_booked"
    AWAITING = "awaiting_your_yes"
    LATER = "to_be_booked_later"
    LEFT_TO_YOU = "for_you_to_book"
    REQUESTED = "requested"
    BOOKED = "booked"
    UNDER_WAY = "under_way"
    UNKNOWN = "outcome_unknown"
    DONE = "done"
    CANCELLED = "cancelled"
    DROPPED = "dropped"
    FAILED = "failed"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


class AgendaItem(Frozen):
    """One stretch of the user's time: a visit, a stay, or one leg of a journey."""

    step: str
    domain: str
    title: str
    occasion: Occasion
    place: str
    """Where to be when it starts."""
    state: str
    """The step's public state, for programs."""
    standing: Standing
    reference: str | None
    mode: Mode | None
