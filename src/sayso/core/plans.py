"""Plans and their steps. `folding` derives them from log entries."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime, JsonValue

from sayso.core import entries as facts
from sayso.core.lifecycle import State, state_of_plan
from sayso.core.proposal import BOOK, Claim, Proposal, Venue
from sayso.core.request import Given, Goal, Question, Resolved
from sayso.core.spending import Charge
from sayso.kit import Booking, Failure, Frozen, Offer, Stage, When, Window

MOST_SHOWINGS = 2


class Attempt(Frozen):
    claim: Claim
    checkpoints: dict[str, JsonValue] = {}
    lost: bool = False
    pending: bool = False
    referred: bool = False


class Watch(Frozen):
    """How the monitor's reads of a step have gone."""

    stale_after: timedelta | None = None
    """None if the provider cannot be asked."""
    checked_at: AwareDatetime | None = None
    heard_at: AwareDatetime | None = None
    """The last check that was answered."""
    failures: int = 0
    signal: int | None = None
    """The entry of a webhook that no read has followed yet."""
    silence: str | None = None
    """Why there has been no news for too long."""
    behind: bool = False
    """That the rate limit is holding it up has been logged, which is done once a phase."""


class Step(Frozen):
    id: str
    domain: str
    seq: int
    """The last entry that moved it."""
    moved_at: AwareDatetime

    label: str
    """A few words by which the user will know it."""
    goal: Goal = Goal.PROPOSE
    venue: Venue | None = None
    given: dict[str, Given] = {}
    values: dict[str, Resolved] = {}
    questions: tuple[Question, ...] = ()

    ignore_rules: bool = False
    provider: str | None = None
    deferral: facts.Deferred | None = None
    woken: bool = False
    queued: bool = False
    replaces: str | None = None
    unsettled: str = ""
    """What has changed in a step that it depends on."""
    unsettled_at: AwareDatetime | None = None
    handed: Offer | None = None
    reported: bool = False
    reminded: bool = False
    shown: int = 0
    """How often it has been put to the user as it now stands."""
    amendment: facts.Amended | None = None

    operation: str = BOOK
    """What the offers, or the setback, are about."""
    offers: tuple[Offer, ...] = ()
    shaped_by: tuple[str, ...] = ()
    unreached: tuple[str, ...] = ()
    choice: str | None = None
    spurned: tuple[str, ...] = ()
    """The keys of offers that a business took back, which are not offered again."""
    setback: str | None = None
    failure: Failure | None = None
    news: str = ""
    """What the user has yet to be told. It leads the next message about the step."""

    proposal: Proposal | None = None
    previous: Proposal | None = None
    """The last card that came to nothing, for the next to say what has changed."""
    spent: tuple[str, ...] = ()
    attempt: Attempt | None = None
    doubts: tuple[Attempt, ...] = ()
    """Bookings found absent, which are looked for a while longer."""
    doubted_at: AwareDatetime | None = None
    declined_payments: tuple[str, ...] = ()
    let_down: bool = False
    """A booking was refused or fell through, so giving up now is a failure."""

    booking: Booking | None = None
    taken: Offer | None = None
    """The offer that was booked."""
    charges: tuple[Charge, ...] = ()
    users_word: bool = False
    """We have only the user's word that it is booked."""
    watch: Watch = Watch()

    ending: State | None = None
    reason: str = ""

    @property
    def state(self) -> State:
        if self.ending:
            return self.ending
        if self.attempt:
            return State.RECOVERY if self.attempt.lost else State.SENDING
        if self.watch.silence:
            return State.SILENT
        if self.booking:
            return State.IN_PROGRESS if self.booking.stage is Stage.UNDERWAY else State.EXECUTED
        return State.PROPOSED if self.proposal else State.DRAFT

    @property
    def incidental(self) -> bool:
        """It only asks for a price or edits the profile, so the user does not think of it as a plan."""
        return self.goal in (Goal.QUOTE, Goal.EDIT)

    @property
    def unbooked(self) -> bool:
        """Open, with nothing booked and nothing that might be."""
        return self.state in (State.DRAFT, State.PROPOSED)

    @property
    def asleep(self) -> bool:
        return self.deferral is not None and not self.woken

    @property
    def must_follow(self) -> bool:
        return bool(self.unsettled) and not (self.ending or self.attempt or self.watch.silence)

    @property
    def stands(self) -> bool:
        """It is booked, or was and took place."""
        return self.booking is not None and self.ending in (None, State.COMPLETED)

    @property
    def picked(self) -> Offer | None:
        """The offer that it has come to, or last came to."""
        card = self.proposal or (self.attempt.claim.proposal if self.attempt else self.previous)
        return self.taken or (card.offer if card else None)

    @property
    def requested(self) -> bool:
        """The provider has it, but has yet to accept."""
        return self.booking is not None and self.booking.stage is Stage.REQUESTED

    @property
    def seller(self) -> str | None:
        return self.picked.seller if self.picked and (self.booking or self.attempt) else None

    @property
    def depends_on(self) -> set[str]:
        return {item.tie.step for item in self.given.values() if item.tie}

    @property
    def pressing(self) -> bool:
        """It is late through no fault of the user's, so that "as soon as possible" is the best left."""
        return self.let_down or self.woken

    @property
    def awaits_charge(self) -> bool:
        return bool(self.ending and self.booking and self.booking.charge_follows)

    def wanted(self, operation: str) -> dict[str, Resolved]:
        """The values that an operation is to be carried out with."""
        return self.amendment.values if self.amendment and self.amendment.operation == operation else self.values

    @property
    def wanted_at(self) -> datetime | None:
        for item in self.values.values():
            match item.value:
                case When(at=datetime() as moment) | Window(end=moment):
                    return moment
        return None


class Plan(Frozen):
    id: str
    seq: int
    opened_at: AwareDatetime
    intent: str
    notes: str = ""
    steps: dict[str, Step] = {}

    @property
    def state(self) -> State:
        return state_of_plan({step.state for step in self.steps.values()})

    @property
    def incidental(self) -> bool:
        return all(step.incidental for step in self.steps.values())

    @property
    def active(self) -> bool:
        """Whether anything can still happen to it."""
        steps = self.steps.values()
        return not steps or any(not step.ending or step.doubts or step.awaits_charge for step in steps)
