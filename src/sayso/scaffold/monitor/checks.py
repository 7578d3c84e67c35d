"""Does what is due for one step. `core/schedule.py` says what that is, and `sweep` says whose turn it is."""

from collections.abc import Awaitable, Callable

from sayso.core import entries as facts
from sayso.core.lifecycle import BOOKED, State
from sayso.core.messages import plan_of
from sayso.core.plans import Step
from sayso.core.schedule import Duty, next_due, over_at
from sayso.kit import Failure, ProviderError, describe_time
from sayso.scaffold.adapter_calls import operations, rate_budget
from sayso.scaffold.deps import Deps
from sayso.scaffold.execution import hand_offs, recovery, settlement, tracking
from sayso.scaffold.planning import dependents, present, transitions
from sayso.scaffold.render.providers import blame
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork, release_notices
from sayso.store import HELD_NOTICES, StoreError

_FAILURES_THAT_ARE_SILENCE = 5


async def check_step(deps: Deps, user: str, step_id: str) -> Failure | None:
    """Safe to run at any time, and twice: it does only what is due. Returns why a read failed, if one did."""
    if step_id == HELD_NOTICES:
        _send_held_notices(deps, user)
        return None
    step = deps.store.state(user).step(step_id)
    if step is None or (due := next_due(step)) is None or due.at > deps.clock():
        return None
    work, failure = UnitOfWork(deps, user, cause=step.tracking.signal or step.seq), None
    try:
        await _DUTIES[due.duty](work, step)
        await dependents.follow_up(work)
    except OvertakenError:
        pass
    except StoreError:
        raise
    except Exception as error:
        failure = _failed(work, step, error)
    work.log()
    return failure


async def refresh(work: UnitOfWork, step: Step) -> None:
    """Ask the provider how a step stands now. Raises `ProviderError` if it will not say."""
    can_be_read = step.state is State.RECOVERY if step.attempt else step.booking and step.tracking.stale_after
    if not can_be_read:
        return
    if work.message is not None:  # the monitor's own reads were granted when they were taken
        rate_budget.take_for_a_status(work, work.deps.provider_at(step.venue))
    if step.attempt:
        await recovery.reconcile(work, step)
    else:
        await tracking.tracked(work, step, await operations.track(work, step))


def _send_held_notices(deps: Deps, user: str) -> None:
    with deps.store.edit(user) as tx:
        if due := [seq for seq, notice in tx.state.chat.held.items() if notice.until <= tx.now]:
            tx.cause = due[0]
            release_notices(tx)


def _failed(work: UnitOfWork, step: Step, error: Exception) -> Failure | None:
    """A failed check is in the log, so that the step backs off. Enough of them put a booking in recovery."""
    expected = error if isinstance(error, ProviderError) else None
    words = expected.words if expected else type(error).__name__
    culprit = step.venue.provider if expected and step.venue else "scaffold"
    if expected is None:
        work.note_bug(error)
    with work.edit() as tx:
        latest = tx.state.step(step.id)
        if latest and latest.tracking.failures <= step.tracking.failures:  # it failed outside the pipeline
            tx.append(
                facts.Called(step=step.id, provider=culprit, function="check", exchanges=(), check=True, error=words)
            )
        if latest and latest.state in BOOKED and step.tracking.failures + 1 >= _FAILURES_THAT_ARE_SILENCE:
            transitions.void(tx, step.id, "the provider was not answering")
            reason = (
                blame(work.deps, step.venue, words, step.seller) if expected else "Something went wrong on my side."
            )
            tx.append(facts.WentSilent(step=step.id, reason=reason))
            present.show_in(work, tx, step.id, prompted=False)
    return expected.failure if expected else None


async def _track(work: UnitOfWork, step: Step) -> None:
    await refresh(work, step)
    if (end := over_at(step)) and end <= work.now:
        step = work.step(step.id)
        if step.state in BOOKED and over_at(step) == end:  # it has not been moved
            await _lapse(work, step)


async def _reconcile(work: UnitOfWork, step: Step) -> None:
    await recovery.reconcile(work, step)
    work.deps.provider_at(step.venue)  # raises if the account has gone, so that the step backs off


async def _wake(work: UnitOfWork, step: Step) -> None:
    if step.deferral and step.deferral.closes_at <= work.now:
        _missed(work, step, "Sayso was not running when it was time to ask you")
        return
    with work.edit_step(step) as tx:
        tx.append(facts.Woken(step=step.id))
    await settlement.offer_another(work, work.step(step.id))


async def _report_missed(work: UnitOfWork, step: Step) -> None:
    _missed(work, step, "it was not confirmed in time")


def _missed(work: UnitOfWork, step: Step, cause: str) -> None:
    with work.edit_step(step) as tx:
        transitions.void(tx, step.id, "its time had passed")
        asked = describe_time(step.deferral.wakes_at, tx.state.chat.local_zone) if step.deferral else ""
        tx.append(
            facts.Missed(
                step=step.id, reason=f"Your {step.label}, due to be asked about on {asked}, was missed: {cause}."
            )
        )
        present.show_in(work, tx, step.id, prompted=False)


async def _lapse(work: UnitOfWork, step: Step) -> None:
    with work.edit_step(step) as tx:
        if step.booking:
            transitions.void(tx, step.id, "the booking had ended")
            reason = "assumed, as its time has passed and the provider does not report completion"
            tx.append(facts.Ended(step=step.id, state="completed", reason=reason))
        else:
            transitions.drop(
                tx, step, "no way forward was taken" if step.history.let_down else "it was never confirmed"
            )
            rest = tx.state.plans[plan_of(step.id)].steps.values()
            for other in (
                [it for it in rest if it.state is State.QUEUED and not it.ending]
                if not any(it.booking for it in rest)
                else ()
            ):
                transitions.drop(tx, other, "nothing before it was booked")


_DUTIES: dict[Duty, Callable[[UnitOfWork, Step], Awaitable[object]]] = {
    Duty.TRACK: _track,
    Duty.RECONCILE: _reconcile,
    Duty.RECHECK_DOUBTS: recovery.check_doubts,
    Duty.FETCH_CHARGE: tracking.fetch_charge,
    Duty.RESUME: recovery.resume,
    Duty.TELL: settlement.offer_another,
    Duty.WAKE: _wake,
    Duty.REPORT_MISSED: _report_missed,
    Duty.FOLLOW: dependents.follow,
    Duty.REMIND: hand_offs.remind,
    Duty.LAPSE: _lapse,
}
