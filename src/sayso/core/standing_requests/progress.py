"""How far each standing request has got, as a pure fold over the log."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import AwareDatetime

from sayso.core import entries as facts
from sayso.core.entries import Entry
from sayso.core.standing_requests import occurrences
from sayso.core.standing_requests.kinds import Reminder, Repeat, StandingRequest, Watch
from sayso.kit import Frozen, Stage

MOST_UNANSWERED = 3
_MOST_FINDS_KEPT = 300


class Progress(Frozen):
    saved_in: int
    """The entry of the edit that saved it, to which all that it does leads back."""
    since: AwareDatetime
    """When it was last saved, or went on."""
    not_before: AwareDatetime | None = None
    open: dict[str, AwareDatetime] = {}
    """The steps that it has opened or watches, until the user settles them. A repeat's each have their occurrence."""
    booking: str | None = None
    """The booked step that it is about, or the one that has since replaced that."""

    # A watch
    looks_at: AwareDatetime | None = None
    failures: int = 0
    unserved_by: tuple[str, ...] = ()
    found: tuple[str, ...] = ()
    is_met: bool = False

    # A repeat
    through: AwareDatetime | None = None
    """The latest occurrence that is settled."""
    next: AwareDatetime | None = None
    unanswered: int = 0
    handed_off: str | None = None
    """The latest occurrence that was left to the user to book. It counts as unanswered until they say how it went."""
    is_asked_to_go_on: bool = False

    # A reminder
    reminded_at: AwareDatetime | None = None


def fold(known: dict[str, Progress], requests: Mapping[str, StandingRequest], entry: Entry) -> dict[str, Progress]:
    """Return the progress of each of `requests`, which are those that the user has after this entry."""
    folded = {}
    for key, request in requests.items():
        progress = _after(known.get(key) or Progress(saved_in=entry.seq, since=entry.at), request, entry)
        if progress is not known.get(key) and isinstance(request, Repeat):
            progress = progress.but(next=next(occurrences.after(request, asked_through(request, progress)), None))
        folded[key] = progress
    return known if folded == known else folded


def asked_through(repeat: Repeat, progress: Progress) -> datetime:
    """Return the moment after which occurrences are still to be asked about.

    It lies halfway to the next one, so that moving a repeat from 8:00 to 8:30 does not ask twice about one morning.
    """
    asked = filter(None, (progress.through, *progress.open.values()))
    return max([progress.since - repeat.span, *(moment + repeat.gap / 2 for moment in asked)])


def _after(progress: Progress, request: StandingRequest, entry: Entry) -> Progress:
    match fact := entry.fact:
        case facts.Edited() if any(item.id == request.id for item in fact.edit.add):
            booking = request.booking if isinstance(request, Watch | Reminder) else None
            watched = {request.step: entry.at} if isinstance(request, Watch) and request.step else {}
            kept = {"open": watched | progress.open, "through": progress.through, "found": progress.found}
            return Progress(saved_in=entry.seq, since=entry.at, booking=booking).but(**kept)
        case facts.Edited() if progress.not_before:  # the quiet hours may have changed
            return progress.but(not_before=None)
        case facts.Superseded() if fact.step == progress.booking:
            return progress.but(booking=fact.by)
        case facts.StandingFact() if fact.request == request.id:
            return _after_its_own(progress, fact, entry.at)
        case facts.StepFact() if fact.step in progress.open:
            return _after_its_step(progress, request, fact)
        case facts.Ended() if progress.through and progress.through < entry.at:  # it may only have lapsed
            return progress
        case facts.Reported() | facts.Vouched() | facts.SetBack() | facts.Ended() if fact.step == progress.handed_off:
            return progress.but(unanswered=0, is_asked_to_go_on=False)
    return progress


def _after_its_own(progress: Progress, fact: facts.StandingFact, now: datetime) -> Progress:
    match fact:
        case facts.Postponed():
            return progress.but(not_before=fact.until)
        case facts.Looked(unserved_by=str(provider)):
            return progress.but(unserved_by=(*progress.unserved_by, provider))
        case facts.Looked():
            return progress.but(looks_at=fact.next_at, failures=progress.failures + 1 if fact.error else 0)
        case facts.Fired():
            found = (*progress.found, *fact.found)[-_MOST_FINDS_KEPT:]
            return progress.but(open=progress.open | {fact.step: fact.occurrence or now}, found=found)
        case facts.OccurrenceClosed(why="changed"):  # so it is asked about again, as it now is
            return progress.but(open=_without(progress, fact.step))
        case facts.OccurrenceClosed() if fact.step in progress.open:
            return _settled(progress, fact.step).but(unanswered=progress.unanswered + (fact.why == "unanswered"))
        case facts.OccurrencesMissed():
            return progress.but(through=fact.through)
        case facts.AskedToGoOn():
            return progress.but(is_asked_to_go_on=True)
        case facts.WentOn():
            return progress.but(since=now, unanswered=0, is_asked_to_go_on=False)
        case facts.ReminderSent():
            return progress.but(reminded_at=now)
    return progress


def _after_its_step(progress: Progress, request: StandingRequest, fact: facts.StepFact) -> Progress:
    if isinstance(request, Repeat) and isinstance(fact, facts.HandedOff):
        return _settled(progress, fact.step).but(unanswered=progress.unanswered + 1, handed_off=fact.step)
    if isinstance(request, Repeat):
        is_answered = isinstance(fact, facts.Claimed | facts.Ended)
        return _settled(progress, fact.step).but(unanswered=0, is_asked_to_go_on=False) if is_answered else progress
    if isinstance(fact, facts.Succeeded | facts.Vouched) and fact.booking.stage not in (Stage.FAILED, Stage.CANCELLED):
        return progress.but(is_met=True)
    is_let_go = isinstance(fact, facts.Withdrawn | facts.Ended)
    return progress.but(open=_without(progress, fact.step)) if is_let_go else progress


def _settled(progress: Progress, step: str) -> Progress:
    occurrence = progress.open[step]
    return progress.but(open=_without(progress, step), through=max(occurrence, progress.through or occurrence))


def _without(progress: Progress, step: str) -> dict[str, datetime]:
    return {key: moment for key, moment in progress.open.items() if key != step}
