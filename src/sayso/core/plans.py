"""Plans and their steps. `plan_fold` derives them from log entries."""

from datetime import datetime, timedelta
from typing import Any, Literal, Self

from pydantic import AwareDatetime, Field, JsonValue

from sayso.core import entries as facts
from sayso.core.busy import CalendarCheck
from sayso.core.lifecycle import ENDINGS, UNBOOKED, State, state_of_plan
from sayso.core.outside import DOMAIN_PREFIX
from sayso.core.proposal import BOOK, Claim, Proposal, Venue
from sayso.core.request import Given, Goal, Question, Resolved
from sayso.core.spending import Charge
from sayso.core.standing_requests.kinds import Draft
from sayso.kit import Booking, Failure, Frozen, Miss, Mode, Money, Offer, Price, Stage, Value, When, Window

MOST_SHOWINGS = 2
ELSEWHERE = Venue(provider="sayso", domain="elsewhere", account="default", mode=Mode.LIVE)
"""The venue of whatever the user has booked with no help from Sayso. No adapter serves it."""

NewsKind = Literal["time_to_book", "fell_through", "diverted", "fired", "remark"]


class StepRequest(Frozen):
    """What the user asked for, as far as it has been resolved."""

    goal: Goal = Goal.PROPOSE
    given: dict[str, Given] = {}
    values: dict[str, Resolved] = {}
    questions: tuple[Question, ...] = ()
    choice: str | None = None
    """The key of the offer that was picked."""
    choice_is_assumed: bool = False
    """It was not the user who picked it from a list."""
    ignore_rules: bool = False
    budget: Money | None = None
    provider: str | None = None
    replaces: str | None = None
    """The booked step that this one is to take the place of."""
    standing: Draft | None = Field(None, exclude_if=lambda draft: draft is None)
    """With the goal of an edit: the request is to be saved as a watch or a repeat."""
    amendment: facts.Amended | None = None
    """A change that is wanted to the booking, and has yet to go through."""


class Search(Frozen):
    """What the provider last answered: its offers, or a setback."""

    operation: str = BOOK
    offers: tuple[Offer, ...] = ()
    shaped_by: tuple[str, ...] = ()
    """The user's rules that removed or reordered some offers."""
    unreached: tuple[str, ...] = ()
    setback: str | None = None
    failure: Failure | None = None
    misses: tuple[Miss, ...] = ()
    calendar: CalendarCheck | None = Field(None, exclude_if=lambda check: check is None)
    """What the user's own calendar said of the offers. Without one, the stored step is as it always was."""


class Attempt(Frozen):
    """A write whose outcome is not known yet."""

    claim: Claim
    checkpoints: dict[str, JsonValue] = {}
    pending: bool = False
    """The provider has said that it has the write."""
    referred: bool = False
    """The user has been asked what became of it."""


class History(Frozen):
    """What earlier cards and attempts have left behind."""

    previous: Proposal | None = None
    """The last card that came to nothing, so that the next can say what has changed."""
    previous_was_shown: bool = True
    spent: tuple[str, ...] = ()
    """The ids of the proposals that were confirmed."""
    doubts: tuple[Attempt, ...] = ()
    """Bookings found absent, which are looked for a while longer."""
    doubted_at: AwareDatetime | None = None
    declined_payments: tuple[str, ...] = ()
    spurned: tuple[str, ...] = ()
    """The keys of offers that a business took back, which are not offered again."""
    let_down_by: str | None = None
    """Why a booking was refused or fell through. Giving up now is a failure, and this is its cause."""

    @property
    def let_down(self) -> bool:
        return self.let_down_by is not None


class Purchase(Frozen):
    """The terms on which the booking was made, and what it has cost."""

    offer: Offer | None = None
    charges: tuple[Charge, ...] = ()
    cancellation: Offer | None = None
    """The terms on which the user cancelled it."""
    users_word: bool = False
    """We have only the user's word that it is booked."""


class Tracking(Frozen):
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
    """The log already says that the rate limit is holding it up, which it does once a phase."""


class News(Frozen):
    """Something that the user has yet to be told. It leads the next message about the step."""

    kind: NewsKind
    label: str
    """The step's label when it happened."""
    detail: str = ""


class FollowUp(Frozen):
    """What has been put to the user about a step, and what is still owed."""

    news: tuple[News, ...] = ()
    shown: int = 0
    """How often the step has been shown as it now stands."""
    reminded: bool = False
    unsettled: str = ""
    """What has changed in a step that this one depends on."""
    unsettled_at: AwareDatetime | None = None
    is_called_up: bool = False
    """That change is that the step's turn in its plan has come."""

    @property
    def events(self) -> tuple[News, ...]:
        """Return the news that must be told in any case. A remark only goes with the card or list that it is about."""
        return tuple(item for item in self.news if item.kind != "remark")


class Step(Frozen):
    """One thing to be booked. `lifecycle` has its states and the moves between them."""

    id: str
    domain: str
    label: str
    """A few words by which the user will know it."""
    label_stem: str = ""
    """For a visit: its label, up to the time that ends it. The provider may move that time."""
    seq: int
    """The last entry that moved it."""
    moved_at: AwareDatetime
    state: State = State.DRAFT
    reason: str = ""
    """Why it ended."""
    venue: Venue | None = None

    request: StepRequest = StepRequest()
    search: Search = Search()
    deferral: facts.Deferred | None = None
    """When to ask about something that cannot be reserved ahead, and when it will be too late."""
    repeat: str | None = Field(None, exclude_if=lambda repeat: repeat is None)
    """The id of the repeat that it is an occurrence of."""
    hand_off: Offer | None = None
    """The offer that the user was left to book themselves."""
    proposal: Proposal | None = None
    attempt: Attempt | None = None
    history: History = History()
    booking: Booking | None = None
    purchase: Purchase = Purchase()
    tracking: Tracking = Tracking()
    follow_up: FollowUp = FollowUp()

    def with_request(self, **changes: object) -> Self:
        return self.but(request=self.request.but(**changes))

    def with_search(self, **changes: object) -> Self:
        return self.but(search=self.search.but(**changes))

    def with_history(self, **changes: object) -> Self:
        return self.but(history=self.history.but(**changes))

    def with_purchase(self, **changes: object) -> Self:
        return self.but(purchase=self.purchase.but(**changes))

    def with_tracking(self, **changes: object) -> Self:
        return self.but(tracking=self.tracking.but(**changes))

    def with_follow_up(self, **changes: object) -> Self:
        return self.but(follow_up=self.follow_up.but(**changes))

    def with_value(self, name: str, value: Value) -> Self:
        """Return the step with another value in a resolved field, from the same source."""
        return self.with_request(values=self.request.values | {name: self.request.values[name].but(value=value)})

    def as_revised(self, *, same_search: bool = False, queued: bool | None = None) -> facts.Revised:
        """Return the entry that gives the step this request. It stays in or out of the queue, unless told."""
        request: dict[str, Any] = {name: value for name, value in self.request if name != "amendment"}
        request["queued"] = self.state is State.QUEUED if queued is None else queued
        request |= {"label": self.label, "label_stem": self.label_stem}
        return facts.Revised(step=self.id, venue=self.venue, same_search=same_search, **request)

    def set_back(self, operation: str, failure: Failure, reason: str) -> facts.SetBack:
        return facts.SetBack(step=self.id, operation=operation, reason=reason, failure=failure)

    def sendable_key(self, now: datetime) -> str | None:
        """Return the key of the step's claim, for as long as a write may still be sent under it."""
        is_live = self.attempt and self.state is State.SENDING and now < self.attempt.claim.deadline
        return self.attempt.claim.key if self.attempt and is_live else None

    @property
    def ending(self) -> State | None:
        return self.state if self.state in ENDINGS else None

    @property
    def noun(self) -> str:
        """Return its domain's name as it is written in a sentence."""
        return self.domain.replace("_", " ")

    @property
    def incidental(self) -> bool:
        """Say whether it only looks, asks for a price or edits the profile, which to the user is not a plan."""
        return self.request.goal in (Goal.LOOK, Goal.QUOTE, Goal.EDIT)

    @property
    def request_key(self) -> str:
        """Name what is being asked for now: the booking itself, or its next change."""
        return f"{self.id}/{len(self.history.spent)}" if self.booking else self.id

    @property
    def unbooked(self) -> bool:
        """Say whether it is open, with nothing booked and nothing that might be."""
        return self.state in UNBOOKED

    @property
    def is_woken(self) -> bool:
        """Say whether it was deferred and its time has come. That lasts through a card or a hand-off."""
        return self.deferral is not None and self.state is not State.DEFERRED

    @property
    def draft(self) -> Draft | None:
        """Return the watch or repeat that it is on the way to, if it is."""
        return self.request.standing if self.request.goal is Goal.EDIT else None

    @property
    def has_just_fired(self) -> bool:
        """Say whether a standing request has brought it up, and the user has yet to be shown it."""
        return any(item.kind == "fired" for item in self.follow_up.news)

    @property
    def is_an_unanswered_occurrence(self) -> bool:
        return self.repeat is not None and self.unbooked and not (self.history.spent or self.hand_off)

    @property
    def must_follow(self) -> bool:
        """Say whether a step that it depends on has changed, and it is free to be changed to match."""
        return bool(self.follow_up.unsettled) and not (self.ending or self.attempt or self.tracking.silence)

    @property
    def stands(self) -> bool:
        """Say whether it is booked, or was and took place."""
        return self.booking is not None and self.ending in (None, State.COMPLETED)

    @property
    def picked(self) -> Offer | None:
        """Return the offer that it has come to, or last came to."""
        card = self.proposal or (self.attempt.claim.proposal if self.attempt else self.history.previous)
        return self.purchase.offer or (card.offer if card else None)

    @property
    def requested(self) -> bool:
        """Say whether the provider has the booking, but has yet to accept it."""
        return self.booking is not None and self.booking.stage is Stage.REQUESTED

    @property
    def is_untracked(self) -> bool:
        """Say whether only the user can tell us how its booking stands."""
        return bool(self.tracking.silence or self.purchase.users_word)

    @property
    def agreed_price(self) -> Price | None:
        return self.purchase.offer.price if self.purchase.offer else None

    @property
    def essence(self) -> tuple[object, ...]:
        """Return what must not have changed while a provider was being asked, for its answer still to apply."""
        reference, key = self.booking and self.booking.reference, self.attempt and self.attempt.claim.key
        return self.request.values, reference, key, self.ending

    @property
    def seller(self) -> str | None:
        return self.picked.seller if self.picked and (self.booking or self.attempt) else None

    @property
    def depends_on(self) -> set[str]:
        return {item.tie.step for item in self.request.given.values() if item.tie}

    @property
    def pressing(self) -> bool:
        """Say whether it is late through no fault of the user's, so that "as soon as possible" is the best left."""
        return self.history.let_down or self.is_woken

    @property
    def is_from_elsewhere(self) -> bool:
        """Say whether the user booked it with no help from Sayso, which only keeps track of it."""
        return self.venue == ELSEWHERE

    @property
    def is_a_tool_call(self) -> bool:
        """Say whether it is a write to an outside tool, whose price and effect Sayso cannot know."""
        return self.domain.startswith(DOMAIN_PREFIX)

    @property
    def awaits_users_word(self) -> bool:
        """Say whether it is from elsewhere, with details that the user has yet to agree to."""
        return self.is_from_elsewhere and not self.ending and (self.unbooked or self.request.amendment is not None)

    @property
    def drafted_key(self) -> str:
        """Return the key by which the user's word names those details, so that it cannot land on later ones."""
        return f"{self.id} at {self.seq}"

    @property
    def is_changing(self) -> bool:
        """Say whether it is a change, a cancellation or a replacement that has been asked for, and is not settled."""
        if self.ending or self.is_from_elsewhere:
            return False
        if self.booking:
            return bool(self.proposal or self.request.amendment or self.attempt)
        return self.request.replaces is not None and self.state is not State.DEFERRED

    @property
    def awaits_charge(self) -> bool:
        return bool(self.ending and self.booking and self.booking.charge_follows)

    def has_card(self, proposal_id: str | None) -> bool:
        """Say whether this proposal is the one that awaits an answer."""
        return self.proposal is not None and self.proposal.id == proposal_id

    def live_card(self, now: datetime) -> Proposal | None:
        """Return the proposal that awaits an answer, unless it has expired."""
        return self.proposal if self.proposal and self.proposal.expires_at > now else None

    def wanted(self, operation: str) -> dict[str, Resolved]:
        """Return the values that an operation is to be carried out with."""
        amendment = self.request.amendment
        return amendment.values if amendment and amendment.operation == operation else self.request.values

    @property
    def wanted_at(self) -> datetime | None:
        for item in self.request.values.values():
            match item.value:
                case When(at=datetime() as moment) | Window(end=moment):
                    return moment
        return None


class Plan(Frozen):
    """One intent of the user's, and the steps that it takes."""

    id: str
    seq: int
    opened_at: AwareDatetime
    intent: str
    notes: str = ""
    left_out: dict[str, tuple[str, ...]] = Field({}, exclude_if=lambda words: not words)
    """Words of a request that basic mode did not act on, by `Step.request_key`."""
    steps: dict[str, Step] = {}

    @property
    def state(self) -> State:
        return state_of_plan({step.state for step in self.steps.values()})

    @property
    def incidental(self) -> bool:
        return all(step.incidental for step in self.steps.values())

    def place_of(self, step: Step) -> int:
        """Return a step's place in the plan, from 0. One that replaces another has that one's place."""
        while step.request.replaces:
            step = self.steps[step.request.replaces]
        return list(self.steps).index(step.id)

    @property
    def is_open(self) -> bool:
        return any(not step.ending for step in self.steps.values())

    @property
    def active(self) -> bool:
        """Say whether anything can still happen to it."""
        steps = self.steps.values()
        return not steps or any(not step.ending or step.history.doubts or step.awaits_charge for step in steps)
