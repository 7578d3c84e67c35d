"""Looks at a plan that has come due: follows its bookings, reconciles its lost writes, and ends what has lapsed."""

import logging

from sayso.core import entries as facts
from sayso.core.lifecycle import BOOKED
from sayso.core.plans import Step
from sayso.core.schedule import doubts_due_at, due_at, over_at
from sayso.kit import ProviderError
from sayso.scaffold import calls, outcomes, recovery, showing, steps
from sayso.scaffold.work import OvertakenError, Work
from sayso.scaffold.world import World
from sayso.store import StoreError

_FAILURES_BEFORE_TELLING = 4

logger = logging.getLogger(__name__)


async def check_plan(world: World, user: str, plan_id: str) -> None:
    """Safe to run at any time, and twice: it does only what is due."""
    plan = world.store.state(user).plans.get(plan_id)
    for step in plan.steps.values() if plan else ():
        work = Work(world, user, cause=step.seq)
        try:
            await _check(work, step)
        except OvertakenError:
            pass
        except StoreError:
            raise
        except Exception as error:
            # Logged as a failed check, so that the step backs off rather than staying due.
            logger.debug("checking %s failed", step.id, exc_info=True)
            failed = facts.Called(step=step.id, provider="scaffold", function="check", exchanges=(), check=True)
            work.note(failed.but(error=f"{type(error).__name__}: {error}"))
        work.log()


async def refresh(work: Work, step: Step) -> None:
    """Ask the provider how a step stands now. Raises `ProviderError` if it will not say."""
    if step.attempt:
        if step.attempt.lost:
            await recovery.reconcile(work, step)
    elif step.booking and step.stale_after:
        await outcomes.tracked(work, step, await calls.track(work, step))


async def _check(work: Work, step: Step) -> None:
    if (due := doubts_due_at(step)) and due <= work.now:
        await recovery.check_doubts(work, step)
    if (due := due_at(step)) is None or due > work.now:
        return
    if step.attempt and not step.attempt.lost:
        await recovery.resume(work, step)
    elif step.attempt or (step.booking and step.stale_after):
        work.world.provider_at(step.venue)  # raises if the account has gone, which is no passing failure
        try:
            await refresh(work, step)
        except ProviderError as error:  # logged by the pipeline, and tried again later
            if step.failed_checks == _FAILURES_BEFORE_TELLING:
                _say_out_of_touch(work, step, error)
            return
        step = work.step(step.id)
        if step.state in BOOKED and (end := over_at(step)) and end <= work.now:  # and it has not been moved
            _lapse(work, step)
    else:
        _lapse(work, step)


def _say_out_of_touch(work: Work, step: Step, error: ProviderError) -> None:
    cause = work.world.blame(step.venue, error.words)
    with work.edit_step(step) as tx:
        showing.notify(work, tx, step, f"I can't get news of your {step.label}. {cause} I'll keep trying.")


def _lapse(work: Work, step: Step) -> None:
    with work.edit_step(step) as tx:
        if step.booking:
            steps.void(tx, step.id, "the booking had ended")
            reason = "assumed, as its time has passed and the provider does not report completion"
            tx.append(facts.Ended(step=step.id, state="completed", reason=reason))
        else:
            steps.drop(tx, step, "no way forward was taken" if step.let_down else "it was never confirmed")
