"""Does what is due for one standing request."""

from datetime import timedelta

from sayso.core import entries as facts
from sayso.core import notices
from sayso.core.standing_requests import schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, Watch
from sayso.core.standing_requests.schedule import Due, Duty
from sayso.kit import Failure
from sayso.scaffold.deps import Deps
from sayso.scaffold.monitor.standing import firing, repeats, watches
from sayso.scaffold.planning import present
from sayso.scaffold.render.standing import news
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import StoreError, Transaction, UserStore

_REST_AFTER_A_BUG = timedelta(minutes=15)
_STILL_OF_USE = timedelta(minutes=5)


async def check(deps: Deps, store: UserStore, name: str) -> Failure | None:
    """Do what is due, and return why a search failed, if one did. This is safe to run at any time, and twice."""
    state = await store.state()
    if (due := schedule.checks(state).get(name)) is None or due.at > deps.clock():
        return None
    work = UnitOfWork(deps, store, cause=state.chat.progress[due.request.id].saved_in, known=state)
    try:
        if isinstance(watch := due.request, Watch) and due.duty is Duty.LOOK and not _must_wait(work, due):
            return await watches.look(work, watch)
        await work.edit(_do, name)
    except StoreError:
        raise
    except Exception as error:
        work.note_bug(error)
        await work.log(facts.Postponed(request=due.request.id, until=work.now + _REST_AFTER_A_BUG))
    return None


def _must_wait(work: UnitOfWork, due: Due) -> bool:
    useful_until = schedule.last_useful_time(due, work.known.chat.progress[due.request.id])
    return notices.quiet_until(work.state.chat, work.now, useful_until) is not None


def _do(work: UnitOfWork, tx: Transaction, name: str) -> None:
    """Do what takes no provider, if it is still due now that the user is locked."""
    if (due := schedule.checks(tx.state).get(name)) is None or due.at > tx.now:
        return
    request, useful_until = due.request, schedule.last_useful_time(due, tx.state.chat.progress[due.request.id])
    if isinstance(request, Reminder):
        (_remind if due.duty is Duty.REMIND else _clear_away)(work, tx, request)
    elif due.duty is Duty.END and tx.state.chat.progress[request.id].is_met:
        _clear_away(work, tx, request)
    elif due.duty is Duty.END:
        firing.end(work, tx, request, news.ended(tx.state, request))
    elif until := notices.quiet_until(tx.state.chat, tx.now, useful_until):
        tx.append(facts.Postponed(request=request.id, until=until))
    elif isinstance(request, Repeat):
        (repeats.ask if due.duty is Duty.ASK else repeats.ask_to_go_on)(work, tx, request)


def _remind(work: UnitOfWork, tx: Transaction, reminder: Reminder) -> None:
    """Send a reminder. Quiet hours do not hold it, since the user confirmed its time."""
    *_, leg = (leg for at, leg in schedule.reminders_left(tx.state, reminder) if at <= tx.now)
    step = tx.state.step(tx.state.chat.progress[reminder.id].booking or "")
    tx.append(facts.ReminderSent(request=reminder.id))
    if step and tx.now < schedule.start_of(leg) + _STILL_OF_USE:
        present.notify(work, tx, step, news.reminder(reminder, step, leg), urgent=True)
    elif step:
        firing.tell(work, tx, news.reminder_missed(step))


def _clear_away(_: UnitOfWork, tx: Transaction, request: Watch | Repeat | Reminder) -> None:
    tx.append(facts.StandingEnded(request=request.id, reason=news.no_longer_needed(request)))
