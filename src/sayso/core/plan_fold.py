"""What each log entry does to its plan, as a pure fold."""

from collections.abc import Mapping

from sayso.core import charges
from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.itinerary import is_a_slot
from sayso.core.lifecycle import ENDINGS, LEFT_TO_THE_USER, MOVES, IllegalMoveError, State
from sayso.core.plans import MOST_SHOWINGS, Attempt, News, NewsKind, Plan, Step, StepRequest, Tracking
from sayso.core.proposal import BOOK, CANCEL, Claim, Venue
from sayso.core.request import Given, Source, Tie
from sayso.core.spending import Charge
from sayso.kit import Failure, Money, Offer, Payment, Stage, When, describe_time


def fold(plan: Plan | None, entry: Entry) -> Plan | None:
    """Return the plan as it is after this entry. Raise `IllegalMoveError` rather than record an illegal move."""
    match fact := entry.fact:
        case facts.PlanOpened() if plan is None:
            return Plan(id=fact.plan, seq=entry.seq, opened_at=entry.at, intent=fact.intent)
        case facts.PlanNoted() if plan:
            return plan.but(notes=fact.notes, left_out=plan.left_out | fact.left_out)
        case facts.StepAdded() if plan and plan.state not in ENDINGS and fact.step not in plan.steps:
            step = Step(id=fact.step, domain=fact.domain, label=fact.domain, seq=entry.seq, moved_at=entry.at)
        case facts.StepFact() if plan and fact.step in plan.steps:
            step = _timed(_move(plan.steps[fact.step], fact), entry)
        case facts.PlanOpened() | facts.PlanNoted() | facts.StepFact():
            raise IllegalMoveError(f"{fact.kind} does not fit plan {fact.about()}")
        case facts.Superseded() if plan and plan.active:
            return plan.but(steps={key: _relinked(step, fact) for key, step in plan.steps.items()})
        case _ if plan and plan.active and (before := plan.steps.get(fact.step_id() or "")):
            if (step := _observed(before, entry)) is before:
                return plan
        case _:
            return plan
    return plan.but(steps=plan.steps | {step.id: step})


def _move(step: Step, fact: facts.StepFact) -> Step:
    """Apply a fact, provided that the lifecycle table allows both it and the state that it leads to."""
    if allowed := MOVES[step.state].get(type(fact)):
        moved = _after(step, fact)
        if (state := _next_state(moved, fact)) in allowed:
            return moved.but(state=state, hand_off=moved.hand_off if state in LEFT_TO_THE_USER else None)
    raise IllegalMoveError(f"{fact.kind} is not a legal move for {step.id}, which is {step.state}")


def _next_state(step: Step, fact: facts.StepFact) -> State:
    """Work out the state of a step that has taken in a fact, and still has its old state."""
    match fact:
        case facts.Ended():
            return State(fact.state)
        case facts.Edited():
            return State.COMPLETED
    if step.attempt:
        return State.RECOVERY if isinstance(fact, facts.Lost) or step.state is State.RECOVERY else State.SENDING
    if step.tracking.silence:
        return State.SILENT
    if step.booking:
        return State.IN_PROGRESS if step.booking.stage is Stage.UNDERWAY else State.EXECUTED
    return State.PROPOSED if step.proposal else _next_state_before_a_card(step, fact)


def _next_state_before_a_card(step: Step, fact: facts.StepFact) -> State:
    free = State.WOKEN if step.deferral else State.DRAFT
    match fact:
        case facts.Deferred():
            return State.DEFERRED
        case facts.HandedOff():
            return State.HANDED_OFF
        case facts.Reported():
            return State.REPORTED
        case facts.Revised():
            return step.state if step.state is State.REPORTED else State.QUEUED if fact.queued else free
        case facts.SetBack():
            return free if step.state in LEFT_TO_THE_USER else step.state
        case facts.Woken() | facts.Missed():
            return free if step.state in (State.DEFERRED, State.WOKEN) else step.state
        case facts.Offered() | facts.Diverted():
            return step.state
    return free


def _after(step: Step, fact: facts.StepFact) -> Step:
    """Return the step with what a fact adds to it, or takes from it."""
    match fact:
        case facts.Revised():
            return _revised(step, fact)
        case facts.Diverted():
            return step.with_follow_up(news=(*step.follow_up.news, _news(step, "diverted", fact.reason)))
        case facts.Deferred():  # an occurrence that cannot be reserved is not brought up until it can be booked
            news = tuple(item for item in step.follow_up.news if item.kind != "fired")
            return step.but(deferral=fact).with_search(offers=()).with_follow_up(news=news)
        case facts.HandedOff():
            return _asking_nothing(step).but(hand_off=fact.offer).with_follow_up(reminded=False)
        case facts.Reported():
            return step
        case facts.Vouched() if step.is_from_elsewhere:
            return _with_booking(_as_amended(step).with_purchase(users_word=True).with_follow_up(reminded=False), fact)
        case facts.Vouched() if step.state is State.REPORTED:
            step = step.with_purchase(offer=step.hand_off, users_word=True).with_follow_up(reminded=False)
            return _with_booking(step.with_request(questions=()), fact)
        case facts.Woken() if step.deferral:
            return step.with_follow_up(news=(_news(step, "time_to_book"),))
        case facts.Missed():
            return _asking_nothing(step).but(deferral=None).with_search(setback=fact.reason, failure=None)
        case facts.WentSilent() if step.proposal is None:
            return _asking_nothing(step).with_request(amendment=None).with_tracking(silence=fact.reason)
        case facts.HeardAgain():
            return step.with_tracking(silence=None)
        case facts.Vouched() if not step.attempt and (step.tracking.silence or step.purchase.users_word):
            return _with_booking(step, fact)
        case facts.Amended() if step.proposal is None:
            step = step.with_request(amendment=fact, questions=fact.questions)
            return step.with_search(operation=fact.operation, offers=(), setback=None)
        case facts.Withdrawn() if step.proposal is None:
            step = _asking_nothing(step).with_follow_up(news=())
            return step.with_request(amendment=None).with_search(setback=None)
        case facts.Offered():
            step = _with_remarks(step, fact.remarks)
            return step.with_request(questions=()).with_search(
                operation=fact.operation,
                offers=fact.offers,
                shaped_by=fact.rules,
                unreached=fact.unreached,
                setback=None,
                misses=(),
            )
        case facts.SetBack():
            step = step.with_search(operation=fact.operation, offers=(), misses=fact.misses)
            return step.with_search(setback=fact.reason, failure=fact.failure)
        case facts.Proposed() if step.proposal is None:
            return _with_remarks(step, ()).but(proposal=fact.proposal)
        case facts.Voided() if step.has_card(fact.proposal):
            step = step.with_history(previous=step.proposal, previous_was_shown=step.follow_up.shown > 0)
            step = step.but(proposal=None)
            return step.with_search(offers=()) if step.booking else step
        case facts.Claimed(claim=claim) if claim.proposal == step.proposal:
            step = _charged_for(step, claim).with_history(previous=None, spent=(*step.history.spent, claim.proposal.id))
            return step.but(proposal=None, attempt=Attempt(claim=claim), deferral=None).with_search(offers=())
        case facts.Edited() if step.proposal and (step.proposal.id, step.proposal.edit) == (fact.proposal, fact.edit):
            return step.but(proposal=None).with_history(previous=None, spent=(fact.proposal,))
        case facts.Tracked(claim=Claim() as claim):
            return _with_booking(_charged_for(step, claim).with_purchase(offer=claim.offer), fact)
        case facts.Tracked():
            return _with_booking(step.with_purchase(users_word=False), fact)
        case facts.Ended() if step.proposal is None:
            cause = step.history.let_down_by if fact.state == "failed" else None  # release 0.1 did not log it here
            return _asking_nothing(step).but(reason=cause or fact.reason).with_history(previous=None)
        case _ if step.attempt:
            return _after_claim(step, step.attempt, fact)
    raise IllegalMoveError(f"{fact.kind} does not match the proposal of {step.id}")


def _revised(step: Step, fact: facts.Revised) -> Step:
    """Give the step its new request. One that has woken stays awake, unless something else is now wanted."""
    step = step if fact.same_search else _with_remarks(step, ())
    stays_awake = step.is_woken and _wish(fact.given) == _wish(step.request.given)
    request = {name: value for name, value in fact if name in StepRequest.model_fields}
    return step.but(
        label=fact.label,
        label_stem=fact.label_stem,
        venue=fact.venue,
        request=step.request.but(**request),
        search=step.search.but(setback=None, misses=(), offers=step.search.offers if fact.same_search else ()),
        deferral=step.deferral if stays_awake else None,
    )


def _after_claim(step: Step, attempt: Attempt, fact: facts.StepFact) -> Step:
    match fact:
        case facts.Checkpointed():
            return step.but(attempt=attempt.but(checkpoints=attempt.checkpoints | {fact.name: fact.value}))
        case facts.Lost():
            return step.but(attempt=attempt.but(pending=fact.pending))
        case facts.Referred():
            return step.but(attempt=attempt.but(referred=True))
        case facts.BookingFact():
            return _with_booking(_went_through(step, attempt.claim, fact), fact)
    return _came_to_nothing(step, attempt, fact)


def _went_through(step: Step, claim: Claim, fact: facts.BookingFact) -> Step:
    step = step.but(attempt=None).with_purchase(charges=charges.succeeded(step.purchase.charges, claim))
    change, operation = step.request.amendment, claim.proposal.operation
    if change and change.operation == operation:
        kept = _still_true(step)
        return _as_amended(step).with_purchase(offer=kept and kept.but(unmet=kept.unmet | claim.offer.unmet))
    if operation == BOOK:
        return step.with_purchase(offer=claim.offer, users_word=isinstance(fact, facts.Vouched))
    return step.with_purchase(cancellation=claim.offer) if operation == CANCEL else step


def _as_amended(step: Step) -> Step:
    if (change := step.request.amendment) is None:
        return step
    step = step.with_request(given=step.request.given | change.given, values=change.values, amendment=None)
    return step.but(label=change.label, label_stem=change.label_stem)


def _came_to_nothing(step: Step, attempt: Attempt, fact: facts.StepFact) -> Step:
    proposal, history = attempt.claim.proposal, step.history
    was_to_book = proposal.operation == BOOK
    step = step.but(attempt=None).with_history(previous=proposal, previous_was_shown=True)
    if was_to_book:
        step = step.with_history(let_down_by=_why_not_booked(attempt.claim.offer, fact))
    step = step.with_purchase(charges=charges.came_to_nothing(step.purchase.charges, attempt.claim))
    match fact:
        case facts.Refused(failure=Failure.PAYMENT):
            used = (item.value.id for item in proposal.values.values() if isinstance(item.value, Payment))
            return step.with_history(declined_payments=(*history.declined_payments, *used))
        case facts.FoundAbsent() if was_to_book:
            return step.with_history(doubts=(*history.doubts, attempt))
    return step


def _why_not_booked(offer: Offer, fact: facts.StepFact) -> str:
    if isinstance(fact, facts.Refused):
        return f"{offer.seller or 'the provider'} refused it: {fact.words}"
    return f"the request never reached {offer.seller or 'the provider'}"


def _with_booking(step: Step, fact: facts.BookingFact) -> Step:
    booking, taken = fact.booking, step.purchase.offer
    step = step.with_purchase(charges=charges.as_booked(step.purchase.charges, booking))
    if booking.stage is Stage.FAILED:
        return _fell_through(step, fact)
    if booking.stage is None and step.booking:
        booking = booking.but(stage=step.booking.stage)
    if taken and is_a_slot(taken) and booking.itinerary:  # a visit is known by its time
        visit = booking.itinerary[0]
        label = step.label_stem + describe_time(visit.starts_at, visit.zone) if step.label_stem else step.label
        step = step.but(label=label).with_purchase(offer=taken.but(itinerary=booking.itinerary))
    is_same_phase = step.booking is not None and step.booking.status == booking.status
    step = step.with_tracking(stale_after=fact.stale_after, silence=None, behind=step.tracking.behind and is_same_phase)
    step = step.with_search(setback=None).with_history(let_down_by=None).with_follow_up(news=())
    return step.but(booking=booking, deferral=None)


def _fell_through(step: Step, fact: facts.BookingFact) -> Step:
    """Take the booking away and keep the request, so that something else can be offered."""
    booking, taken = fact.booking, step.purchase.offer
    if taken and taken.seller:
        step = step.with_request(choice=None).with_history(spurned=(*step.history.spurned, taken.key))
    return (
        step.but(booking=None, tracking=Tracking())
        .with_request(amendment=None)
        .with_search(operation=BOOK, offers=(), setback=booking.summary, failure=booking.failure)
        .with_history(let_down_by=booking.summary)
        .with_purchase(offer=None, users_word=False)
        .with_follow_up(news=(_news(step, "fell_through", booking.summary),) if fact.offering else ())
    )


def _timed(step: Step, entry: Entry) -> Step:
    """Record when a move was made, in whichever parts of the step go by that."""
    step = step.but(seq=entry.seq, moved_at=entry.at)
    match entry.fact:
        case facts.Proposed() | facts.Revised() | facts.Amended() if step.follow_up.shown:
            return step.with_follow_up(shown=0)
        case facts.FoundAbsent():
            return step.with_history(doubted_at=entry.at)
        case facts.Vouched(booking=booking) if step.venue and step.is_from_elsewhere:
            paid = _paid_by_the_user(step, step.venue, entry, booking.charged).but(final=True)
            return step.with_purchase(charges=() if booking.stage is Stage.CANCELLED else (paid,))
        case facts.Vouched(booking=booking) if step.venue and _is_newly_booked_by_the_user(step):
            charge = _paid_by_the_user(step, step.venue, entry, booking.charged)
            return step.with_purchase(charges=(*step.purchase.charges, charge))
        case facts.BookingFact() | facts.Lost():
            return step.with_tracking(checked_at=entry.at, heard_at=entry.at, failures=0)
    return step


def _observed(step: Step, entry: Entry) -> Step:
    """Apply a fact that is no move, and so may come in any state."""
    tracking, follow_up = step.tracking, step.follow_up
    match fact := entry.fact:
        case facts.Called(check=True):
            signal = None if fact.answers == tracking.signal else tracking.signal
            if fact.error:
                return step.with_tracking(checked_at=entry.at, signal=signal, failures=tracking.failures + 1)
            return step.with_tracking(checked_at=entry.at, signal=signal, failures=0, heard_at=entry.at)
        case facts.Signalled(worth_a_read=True):
            return step.with_tracking(signal=entry.seq)
        case facts.FellBehind():
            return step.with_tracking(behind=True)
        case facts.DoubtsChecked():
            doubts = tuple(doubt for doubt in step.history.doubts if doubt.claim.key not in fact.closed)
            return step.with_history(doubts=doubts, doubted_at=entry.at)
        case facts.Charged() if step.booking:
            booking = step.booking.but(charged=fact.amount, charge_follows=False)
            return step.but(booking=booking).with_purchase(charges=charges.as_booked(step.purchase.charges, booking))
        case facts.Sorted():
            return step.with_search(offers=tuple(step.search.offers[place] for place in fact.order))
        case facts.CalendarChecked():
            return step.with_search(calendar=fact.check)
        case facts.Fired():
            step = step.but(repeat=fact.request) if fact.occurrence else step
            return step.with_follow_up(news=(_news(step, "fired", fact.lead),))
        case facts.Reminded():
            return step.with_follow_up(reminded=True)
        case facts.Unsettled():
            step, is_called_up = _following(step, fact.links), step.state is State.QUEUED
            return step.with_follow_up(unsettled=fact.reason, unsettled_at=entry.at, is_called_up=is_called_up)
        case facts.Followed():
            return step.with_follow_up(unsettled="", is_called_up=False)
        case facts.Sent(held=None) if follow_up.news or (follow_up.shown < MOST_SHOWINGS and not step.ending):
            return step.with_follow_up(news=(), shown=min(follow_up.shown + 1, MOST_SHOWINGS))
    return step


def _relinked(step: Step, fact: facts.Superseded) -> Step:
    """Point whatever the step takes from a superseded booking at the one that replaced it."""
    if fact.step not in step.depends_on:
        return step
    given = step.request.given
    linked = {name: it.tie for name, it in given.items() if it.tie and it.tie.step == fact.step}
    relinked = {name: given[name].but(tie=tie.but(step=fact.by)) for name, tie in linked.items()}
    return step.with_request(given=given | relinked)


def _following(step: Step, links: Mapping[str, Tie]) -> Step:
    """Add these links. Any that was ahead of a change now goes by what the change turned out to be."""
    given = step.request.given
    caught_up = {name: it.but(tie=it.tie.but(is_ahead=False)) for name, it in given.items() if it.tie}
    added = {name: Given(tie=tie, source=Source.ASSUMED) for name, tie in links.items()}
    return step.with_request(given=given | caught_up | added)


def _asking_nothing(step: Step) -> Step:
    return step.with_request(questions=()).with_search(offers=())


def _charged_for(step: Step, claim: Claim) -> Step:
    return step.with_purchase(charges=charges.claimed(step.purchase.charges, claim))


def _news(step: Step, kind: NewsKind, detail: str = "") -> News:
    return News(kind=kind, label=step.label, detail=detail)


def _with_remarks(step: Step, remarks: tuple[str, ...]) -> Step:
    """Put these in place of any remarks on the last list."""
    return step.with_follow_up(news=(*step.follow_up.events, *(_news(step, "remark", it) for it in remarks)))


def _paid_by_the_user(step: Step, venue: Venue, entry: Entry, amount: Money | None) -> Charge:
    key = f"{step.id} {entry.seq}"
    return Charge(key=key, at=entry.at, domain=step.domain, mode=venue.mode, amount=amount, direct=True)


def _is_newly_booked_by_the_user(step: Step) -> bool:
    taken = step.purchase.offer
    return bool(taken and taken.do_it_yourself and step.booking and step.booking.stage is Stage.BOOKED)


def _still_true(step: Step) -> Offer | None:
    """Return the offer that was booked, less the terms that the booking itself reports and a change has replaced."""
    taken = step.purchase.offer
    if taken is None or step.booking is None:
        return None
    reported = {term.label for term in step.booking.details}
    return taken.but(summary="", facts=(), terms=tuple(term for term in taken.terms if term.label not in reported))


def _wish(given: Mapping[str, Given]) -> dict[str, object]:
    """Return what was asked for, less the way of paying, which changes with the provider."""
    said = {name: item.words for name, item in given.items() if item.words and not isinstance(item.value, Payment)}
    return {**said, **{name: item.value for name, item in given.items() if isinstance(item.value, When)}}
