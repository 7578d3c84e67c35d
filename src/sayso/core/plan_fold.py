"""What each log entry does to its plan, as a pure fold."""

from collections.abc import Mapping

from sayso.core import charges
from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.lifecycle import ENDINGS, MOVES, IllegalMoveError, State
from sayso.core.plans import MOST_SHOWINGS, Attempt, Plan, Step, Watch
from sayso.core.proposal import BOOK, Claim
from sayso.core.request import Given
from sayso.core.spending import Charge
from sayso.kit import Failure, Offer, Payment, Stage, When, describe_time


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
            step = _timed(_move(plan.steps[fact.step], fact), entry)
        case facts.PlanOpened() | facts.PlanNoted() | facts.StepFact():
            raise IllegalMoveError(f"{fact.kind} does not fit plan {fact.about()}")
        case facts.Superseded() if plan and plan.active:
            return plan.but(steps={key: _retied(step, fact) for key, step in plan.steps.items()})
        case _ if plan and plan.active and (before := plan.steps.get(fact.step_id() or "")):
            if (step := _observed(before, entry)) is before:
                return plan
        case _:
            return plan
    return plan.but(steps=plan.steps | {step.id: step})


def _timed(step: Step, entry: Entry) -> Step:
    step = step.but(seq=entry.seq, moved_at=entry.at)
    match entry.fact:
        case facts.Proposed() | facts.Revised():
            return step.but(shown=0)
        case facts.FoundAbsent():
            return step.but(doubted_at=entry.at)
        case facts.Vouched(booking=booking) if (
            step.taken and step.taken.do_it_yourself and step.venue and _is_new(step)
        ):
            key, mode = f"{step.id} {entry.seq}", step.venue.mode
            charge = Charge(key=key, at=entry.at, domain=step.domain, mode=mode, amount=booking.charged, direct=True)
            return step.but(charges=(*step.charges, charge))
        case facts.BookingFact() | facts.Lost():
            return step.but(watch=step.watch.but(checked_at=entry.at, heard_at=entry.at, failures=0))
    return step


def _retied(step: Step, fact: facts.Superseded) -> Step:
    if fact.step not in step.depends_on:
        return step
    tied = {name: it.tie for name, it in step.given.items() if it.tie and it.tie.step == fact.step}
    return step.but(
        given=step.given | {name: step.given[name].but(tie=tie.but(step=fact.by)) for name, tie in tied.items()}
    )


def _is_new(step: Step) -> bool:
    return step.booking is not None and step.booking.stage is Stage.BOOKED


def _observed(step: Step, entry: Entry) -> Step:
    """Facts that are no move, and so may come in any state."""
    watch = step.watch
    match fact := entry.fact:
        case facts.Called(check=True):
            watch = watch.but(checked_at=entry.at, signal=None if fact.answers == watch.signal else watch.signal)
            watch = watch.but(failures=watch.failures + 1) if fact.error else watch.but(failures=0, heard_at=entry.at)
            return step.but(watch=watch)
        case facts.Signalled(worth_a_read=True):
            return step.but(watch=watch.but(signal=entry.seq))
        case facts.FellBehind():
            return step.but(watch=watch.but(behind=True))
        case facts.DoubtsChecked():
            doubts = tuple(doubt for doubt in step.doubts if doubt.claim.key not in fact.closed)
            return step.but(doubts=doubts, doubted_at=entry.at)
        case facts.Charged() if step.booking:
            booking = step.booking.but(charged=fact.amount, charge_follows=False)
            return step.but(booking=booking, charges=charges.as_booked(step.charges, booking))
        case facts.Reminded():
            return step.but(reminded=True)
        case facts.Unsettled():
            return step.but(unsettled=fact.reason, unsettled_at=entry.at)
        case facts.Followed():
            return step.but(unsettled="")
        case facts.Sent(held=None) if step.news or (step.shown < MOST_SHOWINGS and not step.ending):
            return step.but(news="", shown=min(step.shown + 1, MOST_SHOWINGS))
    return step


def _move(step: Step, fact: facts.StepFact) -> Step:
    allowed = MOVES[step.state].get(type(fact), set())
    if allowed and (moved := _after(step, fact)).state in allowed:
        return moved
    raise IllegalMoveError(f"{fact.kind} is not a legal move for {step.id}, which is {step.state}")


def _after(step: Step, fact: facts.StepFact) -> Step:
    match fact:
        case facts.Revised():
            request = {name: value for name, value in fact if name not in ("step", "same_search")}
            if not step.woken or _wish(fact.given) != _wish(step.given):
                step = step.but(deferral=None, woken=False)
            if not step.reported:
                step = step.but(handed=None)
            return step.but(**request, setback=None, offers=step.offers if fact.same_search else ())
        case facts.Diverted():
            return step.but(news=f"{step.news}\n{fact.reason}".strip())
        case facts.Deferred():
            return step.but(deferral=fact, woken=False, offers=())
        case facts.HandedOff():
            return step.but(handed=fact.offer, reported=False, reminded=False, offers=(), questions=())
        case facts.Reported() if step.handed:
            return step.but(reported=True)
        case facts.Vouched() if step.reported and not step.booking:
            taken = step.but(taken=step.handed, handed=None, reported=False, reminded=False, users_word=True)
            return _with_booking(taken.but(questions=()), fact)
        case facts.Woken() if step.deferral:
            return step.but(woken=True, news=f"It's time to book your {step.label}.")
        case facts.Missed():
            return step.but(deferral=None, woken=False, offers=(), questions=(), setback=fact.reason, failure=None)
        case facts.WentSilent() if step.proposal is None:
            return step.but(watch=step.watch.but(silence=fact.reason), offers=(), questions=(), amendment=None)
        case facts.HeardAgain():
            return step.but(watch=step.watch.but(silence=None))
        case facts.Vouched() if not step.attempt and (step.watch.silence or step.users_word):
            return _with_booking(step, fact)
        case facts.Amended() if step.proposal is None:
            return step.but(amendment=fact, questions=fact.questions, operation=fact.operation, offers=(), setback=None)
        case facts.Withdrawn() if step.proposal is None:
            return step.but(amendment=None, questions=(), offers=(), setback=None)
        case facts.Offered():
            return step.but(
                operation=fact.operation,
                offers=fact.offers,
                shaped_by=fact.rules,
                unreached=fact.unreached,
                questions=(),
                setback=None,
            )
        case facts.SetBack():
            step = step.but(handed=None, reported=False)
            return step.but(operation=fact.operation, offers=(), setback=fact.reason, failure=fact.failure)
        case facts.Proposed() if step.proposal is None:
            return step.but(proposal=fact.proposal)
        case facts.Voided() if step.proposal and step.proposal.id == fact.proposal:
            return step.but(proposal=None, previous=step.proposal, offers=() if step.booking else step.offers)
        case facts.Claimed(claim=claim) if claim.proposal == step.proposal:
            step = step.but(spent=(*step.spent, claim.proposal.id), charges=charges.claimed(step.charges, claim))
            return step.but(proposal=None, previous=None, offers=(), attempt=Attempt(claim=claim), deferral=None)
        case facts.Edited() if step.proposal and (step.proposal.id, step.proposal.edit) == (fact.proposal, fact.edit):
            return step.but(proposal=None, previous=None, spent=(fact.proposal,), ending=State.COMPLETED)
        case facts.Tracked(claim=Claim() as claim):
            return _with_booking(step.but(taken=claim.offer, charges=charges.claimed(step.charges, claim)), fact)
        case facts.Tracked():
            return _with_booking(step.but(users_word=False), fact)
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
    if isinstance(fact, facts.BookingFact):
        step = step.but(charges=charges.succeeded(step.charges, attempt.claim))
    match fact:
        case facts.Checkpointed():
            return step.but(attempt=attempt.but(checkpoints=attempt.checkpoints | {fact.name: fact.value}))
        case facts.Lost():
            return step.but(attempt=attempt.but(lost=True, pending=fact.pending))
        case facts.Referred():
            return step.but(attempt=attempt.but(referred=True))
        case facts.BookingFact() if (change := step.amendment) and change.operation == proposal.operation:
            step = step.but(label=change.label, given=step.given | change.given, values=change.values)
            return _with_booking(step.but(attempt=None, amendment=None, taken=_still_true(step)), fact)
        case facts.BookingFact() if booking:
            vouched = isinstance(fact, facts.Vouched)
            return _with_booking(step.but(attempt=None, taken=attempt.claim.offer, users_word=vouched), fact)
        case facts.BookingFact():
            return _with_booking(step.but(attempt=None), fact)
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
        if step.taken and step.taken.seller:
            step = step.but(choice=None, spurned=(*step.spurned, step.taken.key))
        return step.but(
            booking=None,
            taken=None,
            amendment=None,
            let_down=True,
            operation=BOOK,
            offers=(),
            setback=booking.summary,
            failure=booking.failure,
            news=f"Your {step.label} has fallen through. {booking.summary}" if fact.offering else "",
            users_word=False,
            watch=Watch(),
        )
    if booking.stage is None and step.booking:
        booking = booking.but(stage=step.booking.stage)
    if (taken := step.taken) and taken.seller and taken.itinerary and booking.itinerary:  # a visit is known by its time
        old, new = (describe_time(it.itinerary[0].starts_at, it.itinerary[0].zone) for it in (taken, booking))
        step = step.but(taken=taken.but(itinerary=booking.itinerary), label=step.label.replace(old, new))
    same_phase = step.booking is not None and step.booking.status == booking.status
    watch = step.watch.but(stale_after=fact.stale_after, silence=None, behind=step.watch.behind and same_phase)
    return step.but(booking=booking, watch=watch, setback=None, let_down=False, deferral=None, woken=False, news="")


def _wish(given: Mapping[str, Given]) -> dict[str, object]:
    """What was asked for, less the way of paying, which changes with the provider."""
    said = {name: item.words for name, item in given.items() if item.words and not isinstance(item.value, Payment)}
    return {**said, **{name: item.value for name, item in given.items() if isinstance(item.value, When)}}
