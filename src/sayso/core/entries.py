"""The facts that the log records. Their kinds and fields are a stored format: `versions` says how one may change."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, ClassVar, Literal

from pydantic import AwareDatetime, Field, JsonValue

from sayso.core.messages import Message, plan_of
from sayso.core.profile import Edit
from sayso.core.proposal import Claim, Proposal, Venue
from sayso.core.request import Given, Goal, Question, Resolved, Session
from sayso.core.rules import Cap
from sayso.kit import Booking, Failure, Frozen, Money, Offer


class Actor(StrEnum):
    USER = "user"
    MODEL = "model"
    SCAFFOLD = "scaffold"
    PROVIDER = "provider"
    OPERATOR = "operator"


KINDS: dict[str, type["Fact"]] = {}

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


class Fact(Frozen):
    kind: ClassVar[str]
    upgrades: ClassVar[tuple[Upgrade, ...]] = ()
    """The first turns a body of version 1 into one of version 2, and so on."""
    version: ClassVar[int]
    actor: ClassVar[Actor] = Actor.SCAFFOLD

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.version = len(cls.upgrades) + 1
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def step_id(self) -> str | None:
        step: str | None = vars(self).get("step")
        return step

    def about(self) -> str | None:
        """The plan it belongs to."""
        return (step := self.step_id()) and plan_of(step)


@dataclass(frozen=True)
class Entry:
    seq: int
    at: datetime
    cause: int | None
    fact: Fact


# The conversation


class UserCreated(Fact):
    kind = "user.created"
    actor = Actor.OPERATOR
    zone: str


class UserErased(Fact):
    """The last entry under a key that is then destroyed."""

    kind = "user.erased"
    actor = Actor.OPERATOR


class Restored(Fact):
    """The log was restored from a backup that ended just before this."""

    kind = "log.restored"
    actor = Actor.OPERATOR


class Admitted(Fact):
    """The operator invited the user, or shut them out."""

    kind = "user.admitted"
    actor = Actor.OPERATOR
    welcome: bool


class Joined(Fact):
    """An invitation was spent."""

    kind = "user.joined"
    actor = Actor.USER
    channel: str


class LimitSet(Fact):
    kind = "user.limited"
    actor = Actor.OPERATOR
    limit: Cap | None


class MemoryOffered(Fact):
    kind = "memory.offered"


class Linked(Fact):
    """The user's own account at a provider was linked, or unlinked. Its tokens are never in the log."""

    kind = "account.linked"
    actor = Actor.USER
    account: str
    """The provider, its mode, and the operator's account there."""
    linked: bool = True


class Attached(Fact):
    """A client took over the conversation."""

    kind = "client.attached"
    actor = Actor.USER
    channel: str
    address: str | None = None
    """Where that channel reaches the user."""


class Pin(Frozen):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    label: str | None = Field(None, max_length=300)


class ToolCall(Frozen):
    id: str = ""
    name: str
    arguments: JsonValue


class Received(Fact):
    """It holds one of text, a press, a pin, or the name of something that cannot be read."""

    kind = "message.received"
    actor = Actor.USER
    text: str | None = None
    press: str | None = None
    pin: Pin | None = None
    unreadable: str | None = None
    sent_at: AwareDatetime | None = None
    """By the platform's clock."""
    direct: bool = True
    """False for a forward, or a reply to some earlier message."""
    key: str | None = None
    """The channel's id for it, by which a repeat is recognised."""
    saw: int | None = None
    """The message that was delivered and in focus when this one arrived."""

    def is_late(self, now: datetime) -> bool:
        """So late that what it asks for may no longer be wanted."""
        return self.sent_at is not None and now - self.sent_at > timedelta(minutes=10)


class HostCalled(Fact):
    """A tool call from outside, such as another assistant's. It waits its turn, and can confirm nothing."""

    kind = "host.called"
    actor = Actor.MODEL
    host: str
    call: ToolCall


class FormSent(HostCalled):
    """One that the user made, by filling in a form."""

    kind = "form.sent"
    actor = Actor.USER


class HostAnswered(Fact):
    kind = "host.answered"
    call: int
    result: dict[str, JsonValue]


class Sent(Fact):
    kind = "message.sent"
    message: Message
    answers: int | None = None
    prompted: bool = True
    """False for a card that the user did not just ask for."""
    held: int | None = None
    """The entry at which it was held back, if it was."""

    def step_id(self) -> str | None:
        return self.message.step


class Held(Fact):
    """A notice that waits behind a card. It is sent ahead of the next message, or when its time is up."""

    kind = "message.held"
    message: Message
    until: AwareDatetime

    def step_id(self) -> str | None:
        return self.message.step


class Delivered(Fact):
    kind = "message.delivered"
    through: int


class NotTold(Fact):
    """A message could not be delivered, and will not be tried again."""

    kind = "message.undelivered"
    message: int
    reason: str


class TurnBegan(Fact):
    kind = "turn.began"
    message: int


class TurnEnded(Fact):
    kind = "turn.ended"
    message: int


class SessionChanged(Fact):
    kind = "session.changed"
    session: Session


class SessionEnded(Fact):
    kind = "session.ended"
    reason: Literal["idle", "asked", "forgetting"]


class Faulted(Fact):
    """A bug of ours, as opposed to a refusal or a provider's failure."""

    kind = "scaffold.faulted"
    error: str
    frames: tuple[str, ...] = ()


# The model


class ModelAnswered(Fact):
    kind = "model.answered"
    actor = Actor.MODEL
    model: str
    state_seq: int
    """It was shown the state as of this entry, and these messages."""
    messages: tuple[int, ...]
    text: str
    calls: tuple[ToolCall, ...]
    input_tokens: int
    output_tokens: int


class ModelFailed(Fact):
    kind = "model.failed"
    actor = Actor.MODEL
    model: str
    reason: str


class ToolCalled(Fact):
    kind = "tool.called"
    actor = Actor.MODEL
    step: str | None
    name: str
    refused: bool
    result: str


# Providers


class Exchange(Frozen):
    request: str
    status: int | None
    milliseconds: int
    answer: str | None = None
    """Kept whole for a write or an error."""


class Called(Fact):
    """One trip through the pipeline. Our reading of the answer is the entry that follows, if it was news."""

    kind = "provider.called"
    actor = Actor.PROVIDER
    step: str | None = None
    provider: str
    function: str
    gates: dict[str, bool] = {}
    confidence: float = 1
    exchanges: tuple[Exchange, ...]
    error: str | None = None
    check: bool = False
    """A poll or a look-up, from which the next one is timed."""
    answers: int | None = None
    """The latest signal that it was made after."""
    failure: Failure | None = None


class Signalled(Fact):
    """A verified webhook. It can only bring the next read forward."""

    kind = "provider.signalled"
    actor = Actor.PROVIDER
    step: str
    key: str
    type: str
    worth_a_read: bool


class FellBehind(Fact):
    """The provider's rate limit kept a booking from being read as often as its phase asks."""

    kind = "watch.behind"
    step: str
    bound: timedelta
    reads_per_hour: int


class Writing(Fact):
    """Committed before the request leaves."""

    kind = "provider.writing"
    step: str
    request: str
    body: JsonValue


# Plans


class PlanOpened(Fact):
    kind = "plan.opened"
    plan: str
    intent: str

    def about(self) -> str:
        return self.plan


class PlanNoted(Fact):
    kind = "plan.noted"
    actor = Actor.MODEL
    plan: str
    notes: str

    def about(self) -> str:
        return self.plan


class StepFact(Fact):
    """A fact that moves a step, and so must be legal in the lifecycle table."""

    step: str


class StepAdded(StepFact):
    kind = "step.added"
    domain: str


class Revised(StepFact):
    """The only way that a step's intent changes."""

    kind = "step.revised"
    label: str
    goal: Goal
    venue: Venue
    given: dict[str, Given]
    values: dict[str, Resolved]
    questions: tuple[Question, ...] = ()
    choice: str | None = None
    """The key of the offer that was picked."""
    ignore_rules: bool = False
    """Preferences are set aside. Caps, prohibitions and what is remembered never are."""
    provider: str | None = None
    """One that the user named, or that took over from another."""
    queued: bool = False
    """It waits for the steps before it in its plan, and nothing of it is resolved yet."""
    replaces: str | None = None
    """A booked step, to be offered for cancellation once this one is booked."""
    same_search: bool = False
    """Nothing changed that the offers depend on."""


class Amended(StepFact):
    """A change that is wanted to a booking. The step's own values stand until it goes through."""

    kind = "step.amended"
    operation: str
    label: str
    given: dict[str, Given]
    """Only what differs."""
    values: dict[str, Resolved]
    questions: tuple[Question, ...] = ()


class Withdrawn(StepFact):
    """The change is no longer wanted."""

    kind = "step.withdrawn"


class Offered(StepFact):
    kind = "step.offered"
    actor = Actor.PROVIDER
    operation: str
    offers: tuple[Offer, ...]
    rules: tuple[str, ...] = ()
    """Those that removed or reordered some."""
    unreached: tuple[str, ...] = ()


class SetBack(StepFact):
    """The provider could not offer anything. The intent is kept."""

    kind = "step.set_back"
    operation: str
    reason: str
    failure: Failure = Failure.UNAVAILABLE


class Diverted(StepFact):
    """One provider failed, and another has been turned to."""

    kind = "step.diverted"
    reason: str


class Deferred(StepFact):
    """It cannot be reserved ahead, so the user will be asked when its time nears."""

    kind = "step.deferred"
    wakes_at: AwareDatetime
    closes_at: AwareDatetime
    price: str
    """What it would cost now."""


class HandedOff(StepFact):
    """The user was given the means to book it themselves. Nothing is booked."""

    kind = "step.handed_off"
    offer: Offer


class Reported(StepFact):
    """They say that they have booked it, and are asked for the particulars."""

    kind = "step.reported"
    actor = Actor.USER


class Reminded(Fact):
    kind = "step.reminded"
    step: str


class Unsettled(Fact):
    """Something that this step depends on has changed."""

    kind = "step.unsettled"
    step: str
    reason: str


class Superseded(Fact):
    """Another step has been booked in this one's place, and whatever depended on it now depends on that."""

    kind = "step.superseded"
    step: str
    by: str


class Followed(Fact):
    """That change has been acted on."""

    kind = "step.followed"
    step: str


class Woken(StepFact):
    kind = "step.woken"


class Missed(StepFact):
    """A deferred step's time went by unconfirmed."""

    kind = "step.missed"
    reason: str


class Proposed(StepFact):
    kind = "gate.proposed"
    proposal: Proposal
    digest: str


class Voided(StepFact):
    kind = "gate.voided"
    proposal: str
    reason: str


class Confirmed(Fact):
    kind = "gate.confirmed"
    actor = Actor.USER
    step: str
    proposal: str
    digest: str
    pressed: bool


class Rejected(Fact):
    """A yes that did not count."""

    kind = "gate.rejected"
    step: str | None
    reason: str


class Claimed(StepFact):
    kind = "gate.claimed"
    claim: Claim


class Edited(StepFact):
    """A confirmation spent on the user's own rules or memory."""

    kind = "profile.edited"
    actor = Actor.USER
    proposal: str
    edit: Edit


class Checkpointed(StepFact):
    kind = "attempt.checkpointed"
    name: str
    value: JsonValue


class Lost(StepFact):
    """The outcome is unknown."""

    kind = "attempt.lost"
    reason: str
    pending: bool = False
    """The provider did say that it had the write."""


class Referred(StepFact):
    """The provider's records cannot settle a lost write, so the user has been asked."""

    kind = "attempt.referred"


class Refused(StepFact):
    kind = "attempt.refused"
    actor = Actor.PROVIDER
    failure: Failure
    words: str


class FoundAbsent(StepFact):
    """A lost write had still left no trace after its deadline and the provider's lag."""

    kind = "attempt.absent"
    users_word: bool = False
    """It is the user, and not the provider, who says that nothing came of it."""


class DoubtsChecked(Fact):
    """We looked again for the writes that were found absent, and have stopped looking for these."""

    kind = "attempt.rechecked"
    step: str
    closed: tuple[str, ...]
    fell_through: tuple[str, ...] = ()
    """The references of those that did turn up, but that the provider had since called off."""


class BookingFact(StepFact):
    actor = Actor.PROVIDER
    booking: Booking
    stale_after: timedelta | None
    """None if the provider cannot be asked about it."""
    offering: bool = False
    """It has failed, and the user is owed the news together with a way forward."""


class Succeeded(BookingFact):
    kind = "attempt.succeeded"


class Tracked(BookingFact):
    kind = "booking.changed"
    claim: Claim | None = None
    """For a booking that turned up late: what it came from."""


class Vouched(BookingFact):
    """The user's word, where the provider's cannot be had."""

    kind = "booking.vouched"
    actor = Actor.USER


class WentSilent(StepFact):
    kind = "booking.silent"
    reason: str


class HeardAgain(StepFact):
    kind = "booking.heard"


class Charged(Fact):
    """The final charge, where it came after the ending. None if it never did."""

    kind = "booking.charged"
    actor = Actor.PROVIDER
    step: str
    amount: Money | None


class Ended(StepFact):
    kind = "step.ended"
    state: Literal["completed", "cancelled", "failed"]
    reason: str
