"""Every message about a step but its card and receipt, drawn from its state alone and alike in every domain."""

from collections.abc import Iterable, Iterator
from datetime import time, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core.entries import Deferred
from sayso.core.itinerary import is_a_slot
from sayso.core.lifecycle import State
from sayso.core.message_parts import Asked
from sayso.core.messages import Action, Answer, Decline, Kind, Link, Message, Retry, Settle, plan_of
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, CANCEL, Claim, Venue
from sayso.core.request import Given, Goal, Question, times_in
from sayso.core.state import UserState
from sayso.kit import Booking, Failure, Offer, Place, When, Window, WindowField, describe_time
from sayso.reports.calendar import calendar_of
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import cards, changes, details, misses, options, outside, people, profile, tracker
from sayso.scaffold.render.providers import title_of, whom
from sayso.scaffold.render.questions import BOOKED_FOR, COST
from sayso.scaffold.render.standing import cards as standing
from sayso.scaffold.render.standing import shortcuts
from sayso.scaffold.render.text import about, choice, lines, numbered, plain, questions, some, web_addresses

_FURTHER_AHEAD = timedelta(days=14)
_OTHER_TIMES = (timedelta(hours=-3), timedelta(hours=3), timedelta(days=1))


def other_clock(step: Step) -> str:
    """Warn that an hour was read on the user's own clock, for want of a place, where the business has another."""
    offer = step.proposal.offer if step.proposal else next(iter(step.search.offers), None)
    values = [item.value for item in step.request.values.values()]
    times = (it for it in values if isinstance(it, When) or (isinstance(it, Window) and not it.is_whole_day))
    wanted = next(times, None)
    if not (wanted and step.unbooked and offer and is_a_slot(offer)):
        return ""
    visit = offer.itinerary[0]
    ours, theirs = (visit.starts_at.astimezone(ZoneInfo(zone)) for zone in (wanted.zone, visit.zone))
    if ours.utcoffset() == theirs.utcoffset() or any(isinstance(it, Place) for it in values):
        return ""
    return (
        f"I took your time as {ours.tzname()}, but {offer.seller} goes by {theirs.tzname()}."
        ' To go by its clock, name the town, as in "near New York".'
    )


def progress(step: Step, booking: Booking) -> str:
    details = (f"{term.label}: {term.text}" for term in booking.details)
    return lines(f"Your {step.label}: {booking.summary}", booking.progress, *details)


def status(step: Step, booking: Booking) -> Message:
    return plain(progress(step, booking), step).but(rows=(cards.reference_row(booking.reference),))


def vouched(step: Step, booking: Booking) -> Message:
    return plain(f"Your {step.label}: {booking.summary}", step)


def self_booked(state: UserState, step: Step, booking: Booking) -> Message:
    noted = plain(f"Noted: {step.label}. {booking.summary}", step)
    return noted.but(calendar=calendar_of(step), tracker=tracker.of_trip(state, step))


def _awaited(step: Step) -> str:
    """Name what a step's card or question is about, which for a booking is not the booking itself."""
    if step.booking is None:
        return step.label
    is_cancelling = step.proposal and step.proposal.operation == CANCEL
    return f"{'cancelling' if is_cancelling else 'changing'} your {step.label}"


def in_context(deps: Deps, state: UserState, step: Step, message: Message, warnings: Iterable[str]) -> Message:
    """Add to a step's message what has changed since its last card, and how it stands among the user's others."""
    old, new, lead = step.history.previous, step.proposal, ""
    # Another provider's card stands alone: some forbid showing their prices beside a rival's.
    old = old if step.history.previous_was_shown else None
    if step.booking and old and new and old.values != new.values:
        old = None  # another change is wanted now, and its card sets that beside the booking itself
    if old and new and (old.operation, old.venue.provider) == (new.operation, new.venue.provider) and not new.edit:
        lead = cards.what_changed(deps, step, old, new)
    trip, waiting = tracker.of_trip(state, step), state.awaiting_answers(deps.clock())
    others = [_awaited(it) for it in waiting if it.id != step.id and not (trip and plan_of(it.id) == plan_of(step.id))]
    also = f"Also waiting, and not answered by this: {some(others)}." if message.asks and others else ""
    if not new:  # a card shows this in its rows
        lead = lines(*(row.line for row in changes.of_step(deps, state, step)))
    elif step.has_just_fired:  # this is no change to whatever card it had before
        lead = options.not_free(step) if step.repeat else ""
    warnings = (*warnings, *details.before_the_card(deps, step))
    cautions = filter(None, (*warnings, other_clock(step), *_replacing(state, step), *message.warnings))
    return about(step, message).but(
        body=lines(lead, message.body),
        actions=(*message.actions, *shortcuts.on_a_step(deps, state, step)),
        tracker=trip,
        warnings=tuple(cautions),
        footer=lines(message.footer, also),
    )


def _replacing(state: UserState, step: Step) -> list[str]:
    if step.booking or (old := state.replaced_by(step)) is None:
        return []
    stands = f"This is a new booking. Your {old.label} stands until you cancel it,"
    if step.hand_off:
        return [f"{stands} so ask me to if you no longer want it."]
    if step.proposal is None:
        return [f"{stands} which I'll offer once this is booked."]
    terms = (old.purchase.offer and old.purchase.offer.cancellation) or "I don't know if there is a fee"
    return [f"{stands} which I'll offer once this is booked.", f"Cancelling that one: {terms.rstrip('.')}."]


def draw(deps: Deps, state: UserState, step: Step, *, in_full: bool = False) -> Message:
    """Draw the message that says where a step stands, and what it waits for."""
    if step.attempt and step.attempt.referred:
        return _referral(deps, step, step.attempt.claim)
    if step.attempt:
        return plain(unknown_outcome(deps, step))
    if step.booking and step.is_untracked:
        return _what_became_of_it(deps, state, step, step.booking)
    if step.proposal and step.proposal.edit:
        return standing.completed(deps, state, step.proposal.edit, profile.card(step.proposal, step.proposal.edit))
    if step.proposal:
        return cards.card(deps, state, step, step.proposal)
    if step.request.questions:
        return _questions(step)
    if step.search.setback:
        return _setback(deps, step)
    if step.hand_off:
        return _hand_off(deps, step, step.hand_off)
    if step.state is State.QUEUED:
        return plain(f"I'll come to your {step.label} once what is before it is settled.")
    if step.deferral and step.state is State.DEFERRED:
        return _deferral(deps, state, step, step.deferral)
    if step.search.offers and step.request.goal is Goal.QUOTE:
        return options.price_list(deps, state, step)
    if step.search.offers:
        return options.to_pick_from(deps, step, in_full=in_full)
    if step.booking:
        return status(step, step.booking)
    return _setback(deps, step)


def unknown_outcome(deps: Deps, step: Step) -> str:
    operation = step.attempt.claim.proposal.operation if step.attempt else BOOK
    if step.is_a_tool_call:
        return outside.unknown_outcome(step)
    if step.attempt and step.attempt.pending:
        return f"Your {step.label} is pending. I won't send it again, and will tell you as soon as I can see it."
    return (
        f"The outcome is unknown: {whom(deps, step)} may or may not have acted on my request to"
        f" {operation} your {step.label}. I won't send it again. I'm looking it up, and will tell you what I find."
    )


def _questions(step: Step) -> Message:
    def asked(question: Question) -> tuple[Asked, str, list[Action]]:
        field = Asked(
            name=question.field, type=question.type, inputs=people.inputs_for(question.parts), heading=question.heading
        )
        answer = partial(Answer, step=step.id, field=question.field)
        return field, question.text, [Action(label=it.label, command=answer(given=it.given)) for it in question.choices]

    return questions(map(asked, step.request.questions))


def _referral(deps: Deps, step: Step, claim: Claim) -> Message:
    if step.is_a_tool_call:
        return _settling(step, claim.key, outside.how_did_it_go(step), outside.WAYS_TO_SETTLE)
    adapter, operation = deps.adapter_at(claim.proposal.venue), claim.proposal.operation
    mutation = adapter.mutations.get(operation) if adapter else None
    advice = f" {mutation.how_to_check}" if mutation and mutation.how_to_check else ""
    text = (
        f"The outcome is unknown still: {whom(deps, step)} can't tell me whether my request to"
        f" {operation} your {step.label} went through.{advice} Please check with them. What do they say?"
    )
    choices = (
        ("Keep looking", "unknown"),
        ("They confirm that it did not go through", "absent"),
        ("They confirm that it worked", "done"),
    )
    return _settling(step, claim.key, text, choices)


def _what_became_of_it(deps: Deps, state: UserState, step: Step, booking: Booking) -> Message:
    text = f"Your {step.label} is booked on your word alone. Has anything changed?"
    if step.tracking.silence and step.tracking.heard_at:
        since = describe_time(step.tracking.heard_at, state.chat.local_zone)
        text = (
            f"I've had no news of your {step.label} since {since}, so it is unresolved. {step.tracking.silence}"
            f" The last I knew: {booking.summary} I'll keep trying. Do you know what happened?"
        )
    begun = booking.starts_at is None or booking.starts_at <= deps.clock()
    choices = [
        ("No news", "unknown"),
        *([("It took place, and went fine", "done")] if begun else ()),
        ("It fell through, and I need another", "absent"),
        ("It is cancelled", "cancelled"),
    ]
    return _settling(step, booking.reference, text, choices)


def _settling(step: Step, key: str, text: str, choices: Iterable[tuple[str, Any]]) -> Message:
    actions = (Action(label=label, command=Settle(step=step.id, key=key, outcome=it)) for label, it in choices)
    return choice("outcome", text, actions)


def next_steps(deps: Deps, step: Step, booking: Booking, news: str) -> Message:
    """Give news of a booking that still stands, with what can be done about it."""
    mutations = deps.provider_at(step.venue).adapter.mutations
    possible = [name for name in booking.suggests or mutations if name in mutations and name != BOOK]
    actions = [
        Action(label=f"{name.capitalize()} it", command=Retry(step=step.id, operation=name))
        for name in possible
        if not mutations[name].revises
    ]
    changeable = "Or tell me what to change it to. " if any(mutations[name].revises for name in possible) else ""
    footer = f"{changeable}Nothing changes until you confirm a card."
    return about(step, Message(kind=Kind.NOTICE, body=news, footer=footer, actions=numbered(actions)))


def _hand_off(deps: Deps, step: Step, offer: Offer) -> Message:
    text = lines(
        f"I can't book {offer.seller or title_of(deps, step.venue)} for you, so nothing is booked yet.",
        f"For your {step.label}: {offer.do_it_yourself}",
        *(f"When: {it}" for it in times_in(step.request.values).values() if _is_some_hours(it)),
        f"Address: {offer.where}" if offer.where else None,
        *(f"{term.label}: {term.text}" for term in offer.terms + offer.notes),
    )
    choices = (("I booked it", "done"), ("It didn't work out", "absent"), ("Not yet", "unknown"))
    question = 'How did it go? To record a booking, choose "I booked it". I\'ll then ask for any details that I lack.'
    if kept := _particulars_kept(step):
        text = f"For your {step.label}, I've kept {kept}.\nIf you have yet to book it: {offer.do_it_yourself}"
        question = 'Only you can mark it as booked. To do so, choose "I booked it".'
    return _settling(step, offer.key, question, choices).but(
        body=text, mode=step.venue.mode if step.venue else None, links=web_addresses(offer.do_it_yourself or "")
    )


def _particulars_kept(step: Step) -> str:
    """Quote the time and cost that the user has given for what they book themselves."""
    given = {"time": step.request.given.get(BOOKED_FOR.name), "cost": step.request.given.get(COST)}
    return " and ".join(f'the {what} "{it.heard or it.words}"' for what, it in given.items() if it and it.words)


def _is_some_hours(wanted: When | Window) -> bool:
    """Say whether this is a part of a day, which a step's label leaves out."""
    return isinstance(wanted, Window) and not wanted.around and _hours_of(wanted) is not None


def _deferral(deps: Deps, state: UserState, step: Step, deferral: Deferred) -> Message:
    return plain(
        f"{title_of(deps, step.venue)} can't reserve ahead, so nothing is booked. I've kept your {step.label}, and"
        f" will ask you on {describe_time(deferral.wakes_at, state.chat.local_zone)} with a fresh price"
        f" (now it is {deferral.price}). It is booked only if you confirm then, and Sayso must be running to ask."
    )


def _setback(deps: Deps, step: Step) -> Message:
    actions = [Action(label="Try again", command=Retry(step=step.id, operation=step.search.operation))]
    if step.search.failure is Failure.UNLINKED and step.venue:
        linking = Link(provider=step.venue.provider)
        actions = [Action(label=f"Link my {title_of(deps, step.venue)} account", command=linking)]
        actions += _elsewhere(deps, step, step.venue)
    elif step.search.failure in (Failure.INVALID, Failure.UNSERVED):
        actions = []
    elif step.search.failure is Failure.UNAVAILABLE and step.unbooked:
        actions += _further_ahead(deps, step)
    actions = list(misses.ways_out(deps, step)) or actions
    outcome = "I changed nothing."
    if step.unbooked:
        actions.append(Action(label="Forget it", command=Decline(step=step.id)))
        nothing = "Nothing is saved" if step.draft else "Nothing is booked for this"
        outcome = f"{nothing}, and I've kept the request. Say what to change, or no to drop it."
        outcome = outside.NOT_MADE if step.is_a_tool_call else outcome
    return Message(kind=Kind.ERROR, body=lines(step.search.setback, outcome), actions=numbered(actions))


def _elsewhere(deps: Deps, step: Step, venue: Venue) -> Iterator[Action]:
    for it in deps.alternatives_to(venue):
        if not it.adapter.hand_off:
            again = Retry(step=step.id, operation=BOOK, provider=it.adapter.name)
            yield Action(label=f"Try {it.adapter.title} again", command=again)


def _further_ahead(deps: Deps, step: Step) -> Iterator[Action]:
    """Offer a wider search where one can span days, or else other times for a visit, to save guessing at them."""
    is_a_visit = step.domain in deps.domains and deps.domains[step.domain].seller
    for name, field in deps.fields(step.domain).items():
        held = step.request.values[name].value if name in step.request.values else None
        tries: dict[str, When | Window] = {}
        if isinstance(field, WindowField) and field.span == "any" and isinstance(held, Window):
            start = max(Window.whole(held.day, held.zone).start, deps.clock())
            wider = Window(start=start, end=Window.whole(held.day + _FURTHER_AHEAD, held.zone).start, zone=held.zone)
            if wider.end > held.end:
                tries["Show the next free times"] = wider.but(hours=_hours_of(held))
            elif held.hours:
                tries["Show other times of day"] = held.but(hours=None)
        elif is_a_visit and isinstance(held, When) and held.at:
            asked = held.at.astimezone(ZoneInfo(held.zone))
            others = (When(at=asked + by, zone=held.zone) for by in _OTHER_TIMES if asked + by > deps.clock())
            tries = {f"Try around {it}": it for it in others}
        for label, value in tries.items():
            yield Action(label=label, command=Answer(step=step.id, field=name, given=Given(value=value)))


def _hours_of(window: Window) -> tuple[time, time] | None:
    """Return the part of each day that a window asks for, unless any will do."""
    if window.hours or window.is_whole_day or window.end - window.start >= timedelta(days=1):
        return window.hours
    start, end = (it.astimezone(ZoneInfo(window.zone)).time() for it in (window.start, window.end))
    return start, end
