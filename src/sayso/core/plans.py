"""Plans and their steps, as a pure fold over log entries."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime, JsonValue

from sayso.core import charges
from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.lifecycle import ENDINGS, MOVES, IllegalMoveError, State, state_of_plan
from sayso.core.proposal import BOOK, Claim, Proposal, Venue
from sayso.core.request import Given, Goal, Question, Resolved
from sayso.core.spending import Charge
from sayso.kit import Booking, Failure, Frozen, Offer, Payment, Stage, When, Window


class Attempt(Frozen):
    claim: Claim
    checkpoints: dict[str, JsonValue] = {}
    lost: bool = False
    pending: bool = False
    referred: bool = False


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
    amendment: facts.Amended | None = None

    operation: str = BOOK
    """What the offers, or the setback, are about."""
    offers: tuple[Offer, ...] = ()
    shaped_by: tuple[str, ...] = ()
    choice: str | None = None
    setback: str | None = None
    worth_retrying: bool = True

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
    stale_after: timedelta | None = None
    checked_at: AwareDatetime | None = None
    failed_checks: int = 0

    ending: State | None = None
    reason: str = ""

    @property
    def state(self) -> State:
        if self.ending:
            return self.ending
        if self.attempt:
            return State.RECOVERY if self.attempt.lost else State.SENDING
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
        return self.state not in ENDINGS or any(step.doubts for step in self.steps.values())


def fold(plan: Plan | None, entry: Entry) -> Plan | None:
    """The plan after this entry, which is about it. Raises rather than record an illegal move."""
    match fact := entry.fact:
        case facts.PlanOpened() if plan is None:
            return Plan(id=fact.plan, seq=entry.seq, opened_at=entry.at, intent=fact.intent)
        case facts.PlanNoted() if plan:
            return plan.but(notes=fact.notes)
        case facts.StepAdded() if plan and plan.state not in ENDINGS and fact.step not in plan.steps:
            step = Step(id=fact.step, domain=fact.domain, label=fact.domain, seq=entry.seq, moved_at=entry.at)
        case facts.StepFact() if plan and fact.step in plan.steps:
            step = _move(plan.steps[fact.step], fact).but(seq=entry.seq, moved_at=entry.at)
            if isinstance(fact, facts.FoundAbsent):
                step = step.but(doubted_at=entry.at)
        case facts.Called(step=str(checked), check=True) if plan:
            failures = plan.steps[checked].failed_checks + 1 if fact.error else 0
            step = plan.steps[checked].but(checked_at=entry.at, failed_checks=failures)
        case facts.DoubtsChecked() if plan:
            step = plan.steps[fact.step]
            doubts = tuple(doubt for doubt in step.doubts if doubt.claim.key not in fact.closed)
            step = step.but(doubts=doubts, doubted_at=entry.at)
        case facts.PlanOpened() | facts.PlanNoted() | facts.StepFact():
            raise IllegalMoveError(f"{fact.kind} does not fit plan {fact.about()}")
        case _:
            return plan
    return plan.but(steps=plan.steps | {step.id: step})


def _move(step: Step, fact: facts.StepFact) -> Step:
    allowed = MOVES[step.state].get(type(fact), set())
    if allowed and (moved := _after(step, fact)).state in allowed:
        return moved
    raise IllegalMoveError(f"{fact.kind} is not a legal move for {step.id}, which is {step.state}")


def _after(step: Step, fact: facts.StepFact) -> Step:
    match fact:
        case facts.Revised():
            request = {name: value for name, value in fact if name not in ("step", "same_search")}
            return step.but(**request, setback=None, offers=step.offers if fact.same_search else ())
        case facts.Amended() if step.proposal is None:
            return step.but(amendment=fact, questions=fact.questions, operation=fact.operation, offers=(), setback=None)
        case facts.Withdrawn() if step.proposal is None:
            return step.but(amendment=None, questions=(), offers=(), setback=None)
        case facts.Offered():
            return step.but(
                operation=fact.operation, offers=fact.offers, shaped_by=fact.rules, questions=(), setback=None
            )
        case facts.SetBack():
            return step.but(
                operation=fact.operation, offers=(), setback=fact.reason, worth_retrying=fact.worth_retrying
            )
        case facts.Proposed() if step.proposal is None:
            return step.but(proposal=fact.proposal)
        case facts.Voided() if step.proposal and step.proposal.id == fact.proposal:
            return step.but(proposal=None, previous=step.proposal, offers=() if step.booking else step.offers)
        case facts.Claimed(claim=claim) if claim.proposal == step.proposal:
            step = step.but(spent=(*step.spent, claim.proposal.id), charges=charges.claimed(step.charges, claim))
            return step.but(proposal=None, previous=None, offers=(), attempt=Attempt(claim=claim))
        case facts.Edited() if step.proposal and (step.proposal.id, step.proposal.edit) == (fact.proposal, fact.edit):
            return step.but(proposal=None, previous=None, spent=(fact.proposal,), ending=State.COMPLETED)
        case facts.Tracked(claim=Claim() as claim):
            return _with_booking(step.but(taken=claim.offer, charges=charges.claimed(step.charges, claim)), fact)
        case facts.Tracked():
            return _with_booking(step, fact)
        case facts.Ended() if step.proposal is None:
            return step.but(ending=State(fact.state), reason=fact.reason, offers=(), questions=(), previous=None)
        case _ if step.attempt:
            return _after_claim(step, step.attempt, fact)
    raise IllegalMoveError(f"{fact.kind} does not match the proposal of {step.id}")


def _after_claim(step: Step, attempt: Attempt, fact: facts.StepFact) -> Step:
    proposal = attempt.claim.proposal
    booking = proposal.operation == BOOK
    came_to_nothing = step.but(attempt=None, previous=proposal, let_down=step.let_down or booking)
    came_to_nothing = came_to_nothing.but(charges=charges.came_to_nothing(step.charges, attempt.claim))
    if isinstance(fact, facts.Succeeded):
        step = step.but(charges=charges.succeeded(step.charges, attempt.claim))
    match fact:
        case facts.Checkpointed():
            return step.but(attempt=attempt.but(checkpoints=attempt.checkpoints | {fact.name: fact.value}))
        case facts.Lost():
            return step.but(attempt=attempt.but(lost=True, pending=fact.pending))
        case facts.Referred():
            return step.but(attempt=attempt.but(referred=True))
        case facts.Succeeded() if (change := step.amendment) and change.operation == proposal.operation:
            step = step.but(label=change.label, given=step.given | change.given, values=change.values)
            return _with_booking(step.but(attempt=None, amendment=None, taken=_still_true(step)), fact)
        case facts.Succeeded():
            taken = attempt.claim.offer if booking else step.taken
            return _with_booking(step.but(attempt=None, taken=taken), fact)
        case facts.Refused(failure=Failure.PAYMENT):
            used = (item.value.id for item in proposal.values.values() if isinstance(item.value, Payment))
            return came_to_nothing.but(declined_payments=(*step.declined_payments, *used))
        case facts.FoundAbsent() if booking:
            return came_to_nothing.but(doubts=(*step.doubts, attempt))
    return came_to_nothing


def _still_true(step: Step) -> Offer | None:
    """The offer that was booked, less the terms that the booking itself reports and a change has replaced."""
    if step.taken is None or step.booking is None:
        return None
    reported = {term.label for term in step.booking.details}
    return step.taken.but(summary="", terms=tuple(term for term in step.taken.terms if term.label not in reported))


def _with_booking(step: Step, fact: facts.BookingFact) -> Step:
    booking = fact.booking
    step = step.but(charges=charges.as_booked(step.charges, booking))
    if booking.stage is Stage.FAILED:
        return step.but(
            booking=None,
            taken=None,
            amendment=None,
            let_down=True,
            operation=BOOK,
            offers=(),
            setback=booking.summary,
            worth_retrying=True,
        )
    if booking.stage is None and step.booking:
        booking = booking.but(stage=step.booking.stage)
    return step.but(booking=booking, stale_after=fact.stale_after, setback=None, let_down=False)
