"""What a standing request tells the user as it runs and when it ends, and the list of them."""

from collections.abc import Sequence
from datetime import datetime

from sayso.core import costs
from sayso.core.message_parts import Row
from sayso.core.messages import Action, Keep, Kind, Message
from sayso.core.plans import Step
from sayso.core.standing_requests import schedule
from sayso.core.standing_requests.kinds import Reminder, Repeat, StandingRequest, Watch
from sayso.core.standing_requests.progress import MOST_UNANSWERED
from sayso.core.state import UserState
from sayso.kit import Occasion, Offer, describe_day, describe_time
from sayso.reports.agenda import title_of
from sayso.scaffold.render.options import listed_as
from sayso.scaffold.render.standing import words
from sayso.scaffold.render.text import capitalised, choice, numbered, plain


def listing(state: UserState) -> Message:
    if not (requests := schedule.current(state)):
        return plain("You have no watches, repeats or reminders.")
    rows, actions = [], []
    for request in requests:
        kind, what = request.kind.capitalize(), words.subject_of(request)
        rows.append(Row(label=kind, text=f"{capitalised(what)}. {words.how_it_stands(state, request)}"))
        actions.append(Action(label=f"Remove {words.named(request)}", command=Keep(request=request.id, wanted=False)))
        if state.chat.progress[request.id].is_asked_to_go_on:
            actions.append(
                Action(label=f"Go on with {words.named(request)}", command=Keep(request=request.id, wanted=True))
            )
    return Message(
        kind=Kind.TEXT,
        title="Your standing requests",
        rows=tuple(rows),
        actions=numbered(actions),
        footer="None of them books without your yes.",
    )


def found(watch: Watch, best: Offer, *others: Offer) -> str:
    """Name the find, since a question may come before its card."""
    total = costs.all_in(best)
    what = listed_as(best) + (f", for {total}" if total and total.amounts else "")
    more = f" There {'is 1 other' if len(others) == 1 else f'are {len(others)} others'} too." if others else ""
    return f"{capitalised(words.named(watch))} has found: {what}.{more}"


def due(repeat: Repeat) -> str:
    return f"This is for {words.named(repeat)}."


def unanswered(step: Step, *, was_asked: bool) -> str:
    cause = "it was not confirmed in time" if was_asked else "Sayso was not running when it was time to ask you"
    if was_asked and step.search.setback:
        cause = "I had nothing to offer you for it"
    return f"Nothing was booked for your {step.label}: {cause}."


def missed(repeat: Repeat, occurrences: Sequence[datetime]) -> str:
    first, last = (words.occasion(repeat, occurrences[place]) for place in (0, -1))
    which = first if len(occurrences) == 1 else f"{len(occurrences)} times, from {first} to {last}"
    return f"Sayso was not running, so {words.named(repeat)} did not ask about {which}. Nothing was booked for that."


def go_on(repeat: Repeat) -> Message:
    text = f"I've paused {words.named(repeat)}, as the last {MOST_UNANSWERED} times went unanswered. Shall I go on?"
    answers = (("Yes, go on", True), ("No, remove it", False))
    actions = (Action(label=label, command=Keep(request=repeat.id, wanted=it)) for label, it in answers)
    return choice("go_on", text, actions)


def going_on(state: UserState, request: StandingRequest) -> Message:
    return plain(f"OK, I'll go on with {words.named(request)}. {words.how_it_stands(state, request)}.")


def reminder(request: Reminder, step: Step, leg: Occasion) -> str:
    when = describe_day(leg.local_start) if leg.is_whole_days else describe_time(leg.starts_at, leg.zone)
    opening = "It's time to get going" if request.is_assumed else "A reminder"
    where = f", {'from' if leg.is_a_journey else 'at'} {leg.origin}" if leg.origin else ""
    return f"{opening}: {leg.title or title_of(step)}. It starts on {when}{where}."


def reminder_missed(step: Step) -> str:
    return f"Sayso was not running when it was time to remind you of your {step.label}."


def cannot_look(watch: Watch, cause: str) -> str:
    return f"{capitalised(words.named(watch))} can't search just now. {cause} I'll keep trying."


def cannot_run(request: StandingRequest, cause: str) -> str:
    return f"{capitalised(words.named(request))} can't run, so I've ended it. {cause}"


def no_provider(domain: str) -> str:
    return f"Its {domain.replace('_', ' ')} provider is no longer set up."


def other_currency(watch: Watch, currency: str) -> str:
    return f"The prices are in {currency}, so I can't compare them with {watch.budget}. Ask again in {currency}."


def ended(state: UserState, request: Watch | Repeat) -> str:
    name, progress = capitalised(words.named(request)), state.chat.progress[request.id]
    if isinstance(request, Repeat):
        return f"{name} has come to its end. Ask me if you want it to go on."
    if schedule.is_over(state, request):
        return f"{name} has ended, as the booking that it was to better no longer stands."
    return f"{name} has ended, {'and nothing was booked from it' if progress.found else 'and found nothing'}."


def no_longer_needed(request: StandingRequest) -> str:
    return f"{capitalised(words.named(request))} was no longer needed."


def ended_with(before: UserState, after: UserState) -> list[str]:
    """Say which requests a booking or a cancellation has just brought to an end. Any other watch says so itself."""
    gone = (it for it in schedule.current(before) if schedule.is_over(after, it))
    told = (it for it in gone if isinstance(it, Reminder) or after.chat.progress[it.id].is_met)
    return [f"That ends {words.named(it)}." for it in told]
