"""A repeat's occurrences: each is opened as a plan of its own, and closed if its time passes unanswered."""

from itertools import takewhile

from sayso.core import entries as facts
from sayso.core.plans import Step
from sayso.core.schedule import last_useful_time
from sayso.core.standing_requests import occurrences
from sayso.core.standing_requests.kinds import Repeat
from sayso.core.standing_requests.progress import asked_through
from sayso.scaffold.monitor.standing import firing
from sayso.scaffold.planning import transitions
from sayso.scaffold.planning.standing.drafts import request_of
from sayso.scaffold.render.standing import news
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def ask(work: UnitOfWork, tx: Transaction, repeat: Repeat) -> None:
    """Open the next occurrence. If some have gone by while Sayso was down, say so once instead."""
    progress = tx.state.chat.progress[repeat.id]
    coming = occurrences.after(repeat, asked_through(repeat, progress))
    if not work.deps.serving(repeat.domain):
        firing.end(work, tx, repeat, news.cannot_run(repeat, news.no_provider(repeat.domain)))
    elif gone := list(takewhile(lambda it: it + repeat.span <= tx.now, coming)):
        tx.append(facts.OccurrencesMissed(request=repeat.id, through=gone[-1]))
        firing.tell(work, tx, news.missed(repeat, gone))
    elif occurrence := progress.next:
        given, values = occurrences.given_for(repeat, occurrence), occurrences.values_for(repeat, occurrence)
        step_id = firing.open_step(work, tx, repeat, request_of(repeat, given, values))
        tx.append(facts.Fired(request=repeat.id, step=step_id, lead=news.due(repeat), occurrence=occurrence))


def ask_to_go_on(work: UnitOfWork, tx: Transaction, repeat: Repeat) -> None:
    """Pause a repeat that goes unanswered, and ask about it, unless it has no time left to go on with."""
    if next(occurrences.after(repeat, tx.now - repeat.span), None) is None:
        firing.end(work, tx, repeat, news.ended(tx.state, repeat))
        return
    tx.append(facts.AskedToGoOn(request=repeat.id))
    work.send(tx, news.go_on(repeat), prompted=False)


async def bring_up(work: UnitOfWork, step: Step) -> None:
    """Bring up what has fired, unless it is an occurrence whose time has passed meanwhile."""
    if step.is_an_unanswered_occurrence and last_useful_time(step) <= work.now:
        await work.edit_step(close, step, was_asked=False)
    else:
        await firing.bring_up(work, step)


def close(work: UnitOfWork, tx: Transaction, step: Step, *, was_asked: bool) -> None:
    """End an occurrence whose time has passed, and say that nothing was booked."""
    why = "unanswered" if was_asked else "unasked"
    tx.append(facts.OccurrenceClosed(request=step.repeat or "", step=step.id, why=why))
    transitions.drop(tx, step, "its time passed with no answer")
    firing.tell(work, tx, news.unanswered(step, was_asked=was_asked))
