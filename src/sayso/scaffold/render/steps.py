"""Every message about a step but its card and receipt, drawn from its state alone and alike in every domain."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sayso.core.entries import Deferred
from sayso.core.lifecycle import BOOKED, UNRESOLVED, State
from sayso.core.messages import Action, Answer, Asked, Decline, Kind, Link, Message, Pick, Retry, Row, Settle, plan_of
from sayso.core.offers import moment_asked_for
from sayso.core.plans import Step
from sayso.core.proposal import BOOK, Claim, Venue
from sayso.core.request import Given, Goal, Question
from sayso.core.state import UserState
from sayso.core.text import one_line
from sayso.kit import Booking, Failure, Money, Offer, Place, When, Window, WindowField, describe_time
from sayso.reports.calendar import calendar_of
from sayso.scaffold.deps import Deps
from sayso.scaffold.render import cards, changes, misses, profile, value_rows
from sayso.scaffold.render.providers import title_of, whom
from sayso.scaffold.render.text import about, lines, plain

OPTIONS_SHOWN = 8
_MOST_NAMED = 2
_FURTHER_AHEAD = timedelta(days=14)


def status_line(state: UserState) -> str:
    """State what is and is not booked, whatever anyone has just said."""
    steps = [step for step in state.open_steps() if not step.incidental]
    groups = {
        "Booked": [step.label for step in steps if step.state in BOOKED and not step.requested],
        "Requested": [step.label for step in steps if step.state in BOOKED and step.requested],
        "Outcome unknown": [step.label for step in steps if step.state in UNRESOLVED],
        "Not booked": [step.label for step in steps if step.unbooked],
    }
    said = [f"{heading}: {some(labels)}." for heading, labels in groups.items() if labels]
    return " ".join(said) or "Nothing is booked right now."


def some(labels: list[str]) -> str:
    """Name the newest few, and count the rest."""
    named = labels if len(labels) <= _MOST_NAMED + 1 else [*labels[-_MOST_NAMED:], f"{len(labels) - _MOST_NAMED} more"]
    return "; ".join(named)


def plan_standing(state: UserState, step: Step) -> str:
    """For a plan of several steps, say which are booked and which are not, with the running total."""
    parts = [it for it in state.plans[plan_of(step.id)].steps.values() if it.stands or not it.ending]
    if sum(it.request.replaces is None for it in parts) < 2:
        return ""
    groups = {
        "Booked": [it.label for it in parts if it.stands and not (it.attempt or it.requested)],
        "Requested": [it.label for it in parts if it.stands and it.requested and not it.attempt],
        "Outcome unknown": [it.label for it in parts if it.attempt],
        "Not booked": [it.label for it in parts if it.unbooked],
    }
    said = [f"{heading}: {'; '.join(labels)}." for heading, labels in groups.items() if labels]
    amounts = [charge.amount for it in state.plans[plan_of(step.id)].steps.values() for charge in it.purchase.charges]
    said += [f"Total so far: {total(amounts)}."] if amounts else []
    if (card := step.proposal) and card.operation == BOOK and amounts:
        said.append(f"With this one: {total([*amounts, card.offer.price.high if card.offer.price else None])}.")
    return lines(*said)


def other_clock(step: Step) -> str:
    """Warn that an hour was read on the user's own clock, for want of a place, where the business has another."""
    offer = step.proposal.offer if step.proposal else next(iter(step.search.offers), None)
    values = [item.value for item in step.request.values.values()]
    times = (it for it in values if isinstance(it, When) or (isinstance(it, Window) and not it.is_whole_day))
    wanted = next(times, None)
    if not (wanted and step.unbooked and offer and offer.seller and offer.itinerary):
        return ""
    visit = offer.itinerary[0]
    ours, theirs = (visit.starts_at.astimezone(ZoneInfo(zone)) for zone in (wanted.zone, visit.zone))
    if ours.utcoffset() == theirs.utcoffset() or any(isinstance(it, Place) for it in values):
        return ""
    return (
        f"I took your time as {ours.tzname()}, but {offer.seller} goes by {theirs.tzname()}."
        ' To go by its clock, name the town, as in "near New York".'
    )


def total(amounts: Sequence[Money | None]) -> str:
    """Add up amounts, keeping currencies apart."""
    sums: dict[str, Money] = {}
    for amount in filter(None, amounts):
        so_far = sums.get(amount.currency)
        sums[amount.currency] = amount.but(amount=amount.amount + so_far.amount) if so_far else amount
    return " plus ".join([*map(str, sums.values()), *(["an unknown amount"] if None in amounts else ())])


def progress(step: Step, booking: Booking) -> str:
    details = (f"{term.label}: {term.text}" for term in booking.details)
    return lines(f"Your {step.label}: {booking.summary}", booking.progress, *details)


def status(step: Step, booking: Booking) -> Message:
    return plain(lines(progress(step, booking), f"Reference: {booking.reference}"), step)


def vouched(step: Step, booking: Booking) -> Message:
    return plain(f"Your {step.label}: {booking.summary}", step)


def self_booked(state: UserState, step: Step, booking: Booking) -> Message:
    noted = plain(f"Noted: {step.label}. {booking.summary}", step)
    return noted.but(calendar=calendar_of(step), footer=plan_standing(state, step))


def in_context(deps: Deps, state: UserState, step: Step, message: Message, warnings: Iterable[str]) -> Message:
    """Add to a step's message what has changed since its last card, and how it stands among the user's others."""
    old, new, lead = step.history.previous, step.proposal, ""
    # Another provider's card stands alone: some forbid showing their prices beside a rival's.
    old = old if step.history.previous_was_shown else None
    if old and new and (old.operation, old.venue.provider) == (new.operation, new.venue.provider) and not new.edit:
        lead = cards.what_changed(deps, step, old, new)
    others = [other.label for other in state.awaiting_answers(deps.clock()) if other.id != step.id]
    also = f"Also waiting, and not answered by this: {some(others)}." if message.asks and others else ""
    if not new:  # a card shows this in its rows
        lead = lines(*(f"{row.label}: {row.text} {row.mark}" for row in changes.of_step(deps, state, step)))
    cautions = lines(*warnings, other_clock(step), _replacing(state, step))
    footer = lines(plan_standing(state, step), cautions, message.footer, also)
    return about(step, message.but(body=lines(lead, message.body), footer=footer))


def _replacing(state: UserState, step: Step) -> str:
    if step.booking or (old := state.replaced_by(step)) is None:
        return ""
    stands = f"This is a new booking. Your {old.label} stands until you cancel it,"
    if step.proposal is None:
        return f"{stands} so ask me to if you no longer want it."
    terms = (old.purchase.offer and old.purchase.offer.cancellation) or "unknown"
    return f"{stands} which I'll offer once this is booked.\nCancelling that one: {terms.rstrip('.')}."


def draw(deps: Deps, state: UserState, step: Step) -> Message:
    """Draw the message that says where a step stands, and what it waits for."""
    if step.attempt and step.attempt.referred:
        return _referral(deps, step, step.attempt.claim)
    if step.attempt:
        return plain(unknown_outcome(deps, step))
    if step.booking and step.is_untracked:
        return _what_became_of_it(deps, state, step, step.booking)
    if step.proposal and step.proposal.edit:
        return profile.card(step.proposal, step.proposal.edit)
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
    if step.search.offers:
        return _quote(deps, state, step) if step.request.goal is Goal.QUOTE else _options(deps, step)
    if step.booking:
        return status(step, step.booking)
    return _setback(deps, step)


def unknown_outcome(deps: Deps, step: Step) -> str:
    operation = step.attempt.claim.proposal.operation if step.attempt else BOOK
    if step.attempt and step.attempt.pending:
        return f"Your {step.label} is pending. I won't send it again, and will tell you as soon as I can see it."
    return (
        f"The outcome is unknown: {whom(deps, step)} may or may not have acted on my request to"
        f" {operation} your {step.label}. I won't send it again. I'm looking it up, and will tell you what I find."
    )


def questions(asked: Iterable[tuple[Asked, str, Iterable[Action]]]) -> Message:
    """Put several questions in one message. Choices are numbered straight through, so a number means one thing."""
    fields, text = [], []
    actions: list[Action] = []
    for field, question, choices in asked:
        fields.append(field)
        text.append(question)
        for choice in choices:
            actions.append(choice)
            text.append(f"  {len(actions)}. {choice.label}")
    return Message(kind=Kind.QUESTION, body=lines(*text), fields=tuple(fields), actions=tuple(actions))


def _questions(step: Step) -> Message:
    def answers(question: Question) -> Iterator[Action]:
        for choice in question.choices:
            yield Action(label=choice.label, command=Answer(step=step.id, field=question.field, given=choice.given))

    return questions((Asked(name=q.field, type=q.type), q.text, answers(q)) for q in step.request.questions)


def _referral(deps: Deps, step: Step, claim: Claim) -> Message:
    text = (
        f"The outcome is unknown still: {whom(deps, step)} can't tell me whether my request to"
        f" {claim.proposal.operation} your {step.label} went through. Please check with them. What do they say?"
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
    return questions([(Asked(name="outcome", type="choice"), text, actions)])


def next_steps(deps: Deps, step: Step, booking: Booking, news: str) -> Message:
    """Give news of a booking that still stands, with what can be done about it."""
    mutations = deps.provider_at(step.venue).adapter.mutations
    possible = [name for name in booking.suggests or mutations if name in mutations and name != BOOK]
    actions = [
        Action(label=f"{name.capitalize()} it", command=Retry(step=step.id, operation=name))
        for name in possible
        if not mutations[name].revises
    ]
    listed = (f"  {number}. {action.label}" for number, action in enumerate(actions, start=1))
    changeable = "Or tell me what to change it to. " if any(mutations[name].revises for name in possible) else ""
    footer = f"{changeable}Nothing changes until you confirm a card."
    return about(step, Message(kind=Kind.NOTICE, body=lines(news, *listed), footer=footer, actions=tuple(actions)))


def _hand_off(deps: Deps, step: Step, offer: Offer) -> Message:
    text = lines(
        f"I can't book {offer.seller or title_of(deps, step.venue)} for you, so nothing is booked yet.",
        f"For your {step.label}: {offer.do_it_yourself}",
        f"Address: {offer.where}" if offer.where else None,
        *(f"{term.label}: {term.text}" for term in offer.terms + offer.notes),
        "How did it go?",
    )
    choices = (("I booked it", "done"), ("It didn't work out", "absent"), ("Not yet", "unknown"))
    return _settling(step, offer.key, text, choices).but(mode=step.venue.mode if step.venue else None)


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
    listed = [f"  {number}. {action.label}" for number, action in enumerate(actions, start=1)]
    if ways := list(misses.ways_out(deps, step)):
        actions, listed = (
            [action for action, _ in ways],
            [f"  {number}. {way[1]}" for number, way in enumerate(ways, 1)],
        )
    standing = "I changed nothing."
    if step.unbooked:
        actions.append(Action(label="Forget it", command=Decline(step=step.id)))
        standing = "Nothing is booked for this, and I've kept the request. Say what to change, or no to drop it."
    return Message(kind=Kind.ERROR, body=lines(step.search.setback, standing, *listed), actions=tuple(actions))


def _elsewhere(deps: Deps, step: Step, venue: Venue) -> Iterator[Action]:
    for it in deps.serving(step.domain):
        if it.venue != venue and it.venue.mode is venue.mode and not it.adapter.hand_off:
            again = Retry(step=step.id, operation=BOOK, provider=it.adapter.name)
            yield Action(label=f"Try {it.adapter.title} again", command=again)


def _further_ahead(deps: Deps, step: Step) -> Iterator[Action]:
    """Offer a wider search where one can span days, so that the user need not guess at them one by one."""
    for name, field in deps.fields(step.domain).items():
        held = step.request.values[name].value if name in step.request.values else None
        if isinstance(field, WindowField) and field.span == "any" and isinstance(held, Window):
            start = max(Window.whole(held.day, held.zone).start, deps.clock())
            wider = Window(start=start, end=Window.whole(held.day + _FURTHER_AHEAD, held.zone).start, zone=held.zone)
            if wider.end > held.end:
                answer = Answer(step=step.id, field=name, given=Given(value=wider))
                yield Action(label="Show the next free times", command=answer)


def _options(deps: Deps, step: Step) -> Message:
    offers = step.search.offers[:OPTIONS_SHOWN]
    names = [listed_as(offer) for offer in offers]
    picks = (
        Action(
            label=name if names.count(name) == 1 else f"{name}, {offer.title if offer.seller else _cost(offer)}",
            command=Pick(step=step.id, operation=step.search.operation, key=offer.key),
        )
        for name, offer in zip(names, offers, strict=True)
    )
    listed = (f"  {number}. {one_line(listed_as(it))}: {_in_brief(it)}" for number, it in enumerate(offers, start=1))
    whose = "There are these" if offers[0].seller else f"{title_of(deps, step.venue)} has these"
    heading = f"{whose} for your {step.request.amendment.label if step.request.amendment else step.label}:"
    notes = [f"I couldn't reach {name}." for name in step.search.unreached]
    notes += (f"Your rule: {rule}." for rule in step.search.shaped_by)
    footer = lines(*notes, "Picking one shows its card, and books nothing.")
    mode = step.venue.mode if step.venue else None
    return Message(
        kind=Kind.OPTIONS, body=lines(_not_free(step), heading, *listed), mode=mode, footer=footer, actions=tuple(picks)
    )


def _not_free(step: Step) -> str:
    """Say that the very time asked for is not among a business's free times."""
    wanted, visits = (
        moment_asked_for(step),
        [it.itinerary[0] for it in step.search.offers if it.seller and it.itinerary],
    )
    return (
        f"Nothing is free at {wanted}." if wanted and visits and all(it.starts_at != wanted.at for it in visits) else ""
    )


def _quote(deps: Deps, state: UserState, step: Step) -> Message:
    offers = step.search.offers[:OPTIONS_SHOWN]
    expiry = min((offer.expires_at for offer in offers if offer.expires_at), default=None)
    holds = "No price is guaranteed."
    if expiry:
        minutes = max(round((expiry - deps.clock()).total_seconds() / 60), 1)
        holds = f"These prices hold for {minutes} min, until {describe_time(expiry, state.chat.local_zone)}."
    values = value_rows.of_values(deps.fields(step.domain), step.request.values, deps.clock())
    return Message(
        kind=Kind.TEXT,
        title=f"{title_of(deps, step.venue)}'s prices",
        mode=step.venue.mode if step.venue else None,
        rows=(*values, *(Row(label=listed_as(offer), text=_in_brief(offer)) for offer in offers)),
        footer=f"{holds} Nothing is booked or reserved.",
    )


def listed_as(offer: Offer) -> str:
    if offer.seller and offer.itinerary:
        return f"{describe_time(offer.itinerary[0].starts_at, offer.itinerary[0].zone)}, {offer.seller}"
    return offer.title


def _cost(offer: Offer) -> str:
    if offer.price is None:
        return "price unknown"
    return str(offer.price) if offer.price.high.amount else "nothing to pay now"


def _in_brief(offer: Offer) -> str:
    details = [offer.summary] if offer.summary else [f"{t.label}: {t.text}" for t in offer.terms + offer.notes]
    return one_line(" · ".join((_cost(offer), *details)))
