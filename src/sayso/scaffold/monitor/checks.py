"""Does what is due for one step. `core/schedule.py` says what that is, and `scheduler` says whose turn it is."""

from collections.abc import Awaitable, Callable
from functools import partial

from sayso.core import entries as facts
from sayso.core.lifecycle import BOOKED, State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.schedule import Duty, is_due, next_due, over_at
from sayso.core.standing_requests.schedule import is_a_check
from sayso.kit import Failure, ProviderError
from sayso.scaffold.adapter_calls import operations, rate_budget
from sayso.scaffold.deps import Deps
from sayso.scaffold.execution import hand_offs, next_steps, recovery, tracking
from sayso.scaffold.monitor.standing import checks as standing
from sayso.scaffold.monitor.standing import repeats
from sayso.scaffold.planning import dependents, present, transitions
from sayso.scaffold.render import news
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork, release_notices
from sayso.store import HELD_NOTICES, StoreError, Transaction, UserStore

_FAILURES_THAT_ARE_SILENCE = 5


async def check_step(deps: Deps, store: UserStore, step_id: str) -> Failure | None:
    """Do what is due, and return why a read failed, if one did. This is safe to run at any time, and twice."""
    if step_id == HELD_NOTICES:
        await store.edit(_send_held_notices)
        return None
    if is_a_check(step_id):
        return await standing.check(deps, store, step_id)
    state = await store.state(about=plan_of(step_id))
    step = state.step(step_id)
    if step is None or (due := next_due(step)) is None or not is_due(step, due, deps.clock()):
        return None
    work, failure = UnitOfWork(deps, store, cause=step.tracking.signal or step.seq, known=state), None
    try:
        await _DUTIES[due.duty](work, step)
        await dependents.follow_up(work)
    except OvertakenError:
        pass
    except StoreError:
        raise
    except ProviderError as error:
        failure = error.failure
        await work.edit(_log_failure, step, error)
    except Exception as error:
        work.note_bug(error)
        await work.edit(_log_failure, step, error)
    await work.log()
    return failure


async def refresh(work: UnitOfWork, step: Step) -> None:
    """Ask the provider how a step stands now. Raises `ProviderError` if it will not say."""
    can_be_read = step.state is State.RECOVERY if step.attempt else step.booking and step.tracking.stale_after
    if not can_be_read:
        return
    if work.message is not None:  # the monitor's own reads were granted when they were taken
        await rate_budget.take_for_a_status(work, work.deps.provider_at(step.venue))
    if step.attempt:
        await recovery.reconcile(work, step)
    else:
        await tracking.tracked(work, step, await operations.track(work, step))


def _send_held_notices(tx: Transaction) -> None:
    if due := [seq for seq, notice in tx.state.chat.held.items() if notice.until <= tx.now]:
        tx.cause = due[0]
        release_notices(tx)


def _log_failure(work: UnitOfWork, tx: Transaction, step: Step, error: Exception) -> None:
    """Log a failed check, so that the step backs off. After enough of them, a booking is taken to be silent."""
    if (latest := tx.state.step(step.id)) is None:
        return
    theirs = error if isinstance(error, ProviderError) else None
    if latest.tracking.failures <= step.tracking.failures:  # it failed outside the pipeline
        culprit = step.venue.provider if theirs and step.venue else "scaffold"
        words = theirs.words if theirs else type(error).__name__
        tx.append(facts.Called(step=step.id, provider=culprit, function="check", exchanges=(), check=True, error=words))
    if latest.state in BOOKED and step.tracking.failures + 1 >= _FAILURES_THAT_ARE_SILENCE:
        transitions.void(tx, step.id, "the provider was not answering")
        present.log_and_show(
            work, tx, step, facts.WentSilent(step=step.id, reason=news.silent(work.deps, step, theirs))
        )


async def _if_still_due(decide: Callable[[UnitOfWork, Transaction, Step], None], work: UnitOfWork, step: Step) -> None:
    """Run `decide` in a transaction. Raises `OvertakenError` if a turn has changed what is due since it was read."""

    def run(work: UnitOfWork, tx: Transaction, step: Step) -> None:
        latest = tx.state.plans[plan_of(step.id)].steps[step.id]
        if next_due(latest) != next_due(step):
            raise OvertakenError(step.id)
        decide(work, tx, latest)

    await work.edit_step(run, step)


async def _track(work: UnitOfWork, step: Step) -> None:
    await refresh(work, step)
    if (end := over_at(step)) and end <= work.now:
        step = work.step(step.id)
        if step.state in BOOKED and over_at(step) == end:  # it has not been moved
            await work.edit_step(_lapse, step)


async def _reconcile(work: UnitOfWork, step: Step) -> None:
    await recovery.reconcile(work, step)
    work.deps.provider_at(step.venue)  # raises if the account has gone, so that the step backs off


async def _wake(work: UnitOfWork, step: Step) -> None:
    if step.deferral and step.deferral.closes_at <= work.now:
        await _if_still_due(partial(_miss, was_asked=False), work, step)
    else:
        await _if_still_due(lambda _, tx, it: tx.extend([facts.Woken(step=it.id)]), work, step)
        await next_steps.offer_another(work, work.step(step.id))


def _miss(work: UnitOfWork, tx: Transaction, step: Step, *, was_asked: bool) -> None:
    if step.is_an_unanswered_occurrence:
        repeats.close(work, tx, step, was_asked=was_asked)
        return
    transitions.void(tx, step.id, "its time had passed")
    reason = news.missed(step, tx.state.chat.local_zone, was_asked=was_asked)
    present.log_and_show(work, tx, step, facts.Missed(step=step.id, reason=reason))


def _lapse(_: UnitOfWork, tx: Transaction, step: Step) -> None:
    if step.booking:
        transitions.void(tx, step.id, "the booking had ended")
        reason = "assumed, as its time has passed and the provider does not report completion"
        tx.append(facts.Ended(step=step.id, state="completed", reason=reason))
        return
    transitions.drop(tx, step, "no way forward was taken" if step.history.let_down else "it was never confirmed")
    rest = tx.state.plans[plan_of(step.id)].steps.values()
    if not any(other.booking for other in rest):
        for other in [it for it in rest if it.state is State.QUEUED]:
            transitions.drop(tx, other, "nothing before it was booked")


_DUTIES: dict[Duty, Callable[[UnitOfWork, Step], Awaitable[object]]] = {
    Duty.TRACK: _track,
    Duty.RECONCILE: _reconcile,
    Duty.RECHECK_DOUBTS: recovery.check_doubts,
    Duty.FETCH_CHARGE: tracking.fetch_charge,
    Duty.RESUME: recovery.resume,
    Duty.TELL: next_steps.offer_another,
    Duty.BRING_UP: repeats.bring_up,
    Duty.WAKE: _wake,
    Duty.REPORT_MISSED: partial(_if_still_due, partial(_miss, was_asked=True)),
    Duty.FOLLOW: dependents.follow,
    Duty.REMIND: partial(_if_still_due, hand_offs.remind),
    Duty.LAPSE: partial(_if_still_due, _lapse),
}
