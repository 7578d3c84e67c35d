"""Shows the user where a step stands and what it waits for, from its state alone and alike in every domain."""

from collections.abc import Iterator
from datetime import datetime

from sayso.core import entries as facts
from sayso.core.conversation import IDLE_LIMIT
from sayso.core.lifecycle import BOOKED, UNRESOLVED
from sayso.core.messages import Action, Answer, Asked, Decline, Kind, Message, Pick, Retry, Row
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal, Inquiry
from sayso.core.state import UserState
from sayso.kit import Booking, Offer, describe_time
from sayso.scaffold import cards, requests
from sayso.scaffold.work import OvertakenError, Work
from sayso.store import Transaction

OPTIONS_SHOWN = 8


def show(work: Work, step_id: str, lead: str = "", *, prompted: bool = True) -> None:
    with work.edit() as tx:
        show_in(work, tx, step_id, lead, prompted=prompted)


def show_in(work: Work, tx: Transaction, step_id: str, lead: str = "", *, prompted: bool = True) -> None:
    step = tx.state.step(step_id)
    if step is None or step.ending:
        raise OvertakenError(step_id)
    message = _draw(work, tx.state, step)
    if step.proposal and step.previous and step.previous.operation == step.proposal.operation:
        lead = lines(lead, cards.what_changed(work.world, step, step.previous, step.proposal))
    if message.asks and (others := [other.label for other in waiting(tx.state, tx.now) if other.id != step.id]):
        message = message.but(
            footer=lines(message.footer, f"Also waiting, and not answered by this: {'; '.join(others)}.")
        )
    work.send(tx, about(step, message.but(body=lines(lead, message.body))), prompted=prompted)
    if step.goal is Goal.QUOTE and not step.questions and not step.setback:
        inquiry = Inquiry(domain=step.domain, given=step.given)
        tx.append(facts.SessionChanged(session=tx.state.chat.session.but(inquiry=inquiry)))
        requests.drop(tx, step, "only a price was asked for")


async def show_again(work: Work, step: Step, lead: str = "") -> None:
    """As a card that the user did not just ask for, renewed first if it has expired."""
    if step.proposal and step.proposal.expires_at <= work.now:
        with work.edit_step(step) as tx:
            requests.void(tx, step.id, "it expired")
        await requests.renew(work, work.step(step.id), step.proposal.operation)
        lead = lines(lead, "The last card expired, so I asked again.")
    show(work, step.id, lead, prompted=False)


async def show_next(work: Work) -> None:
    """Once one thing is settled, bring up whatever was waiting behind it."""
    if step := next(waiting(work.state, work.now), None):
        await show_again(work, step, f"Still waiting: your {step.label}.")


def notify(work: Work, tx: Transaction, step: Step, text: str) -> None:
    work.send(tx, about(step, Message(kind=Kind.NOTICE, body=text)))


def waiting(state: UserState, now: datetime) -> Iterator[Step]:
    """Steps that recently asked the user something, and have had no answer."""
    return (s for s in state.open_steps() if (s.proposal or s.questions) and now - s.moved_at < IDLE_LIMIT)


def status_line(state: UserState) -> str:
    """What is so, whatever anyone has just said."""
    steps = [step for step in state.open_steps() if step.goal is not Goal.QUOTE]
    groups = {
        "Booked": [step.label for step in steps if step.state in BOOKED],
        "Outcome unknown": [step.label for step in steps if step.state in UNRESOLVED],
        "Not booked": [step.label for step in steps if requests.is_unbooked(step)],
    }
    said = [f"{heading}: {'; '.join(labels)}." for heading, labels in groups.items() if labels]
    return " ".join(said) or "Nothing is booked right now."


def about(step: Step, message: Message) -> Message:
    return message.but(step=step.id, domain=step.domain)


def lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))


def progress(step: Step, booking: Booking) -> str:
    details = (f"{term.label}: {term.text}" for term in booking.details)
    return lines(f"Your {step.label}: {booking.summary}", *details)


def status(step: Step, booking: Booking) -> Message:
    return about(step, Message(kind=Kind.TEXT, body=lines(progress(step, booking), f"Reference: {booking.reference}")))


def _draw(work: Work, state: UserState, step: Step) -> Message:
    if step.attempt:
        return Message(kind=Kind.TEXT, body=unknown_outcome(work, step))
    if step.proposal:
        return cards.card(work.world, state, step, step.proposal)
    if step.questions:
        return _questions(step)
    if step.setback:
        return _setback(step)
    if step.offers:
        return _quote(work, state, step) if step.goal is Goal.QUOTE else _options(work, step)
    if step.booking:
        return status(step, step.booking)
    return _setback(step)


def unknown_outcome(work: Work, step: Step) -> str:
    operation = step.attempt.claim.proposal.operation if step.attempt else BOOK
    return (
        f"The outcome is unknown: {work.world.title_of(step.venue)} may or may not have acted on my request to"
        f" {operation} your {step.label}. I won't send it again. I'm looking it up, and will tell you what I find."
    )


def _questions(step: Step) -> Message:
    text: list[str] = []
    actions: list[Action] = []
    for question in step.questions:
        text.append(question.text)
        for choice in question.choices:
            actions.append(
                Action(label=choice.label, command=Answer(step=step.id, field=question.field, given=choice.given))
            )
            text.append(f"  {len(actions)}. {choice.label}")
    asked = tuple(Asked(name=question.field, type=question.type) for question in step.questions)
    return Message(kind=Kind.QUESTION, body=lines(*text), fields=asked, actions=tuple(actions))


def _setback(step: Step) -> Message:
    again = Action(label="Try again", command=Retry(step=step.id, operation=step.operation))
    if step.booking:
        return Message(
            kind=Kind.ERROR, body=lines(step.setback, "Your booking stands.", "  1. Try again"), actions=(again,)
        )
    return Message(
        kind=Kind.ERROR,
        body=lines(
            step.setback, "Nothing is booked. I've kept your request, so you can change it or:", "  1. Try again"
        ),
        actions=(again, Action(label="Forget it", command=Decline(step=step.id))),
    )


def _options(work: Work, step: Step) -> Message:
    offers = step.offers[:OPTIONS_SHOWN]
    picks = (
        Action(label=offer.title, command=Pick(step=step.id, operation=step.operation, key=offer.key))
        for offer in offers
    )
    listed = (f"  {number}. {offer.title}: {_in_brief(offer)}" for number, offer in enumerate(offers, start=1))
    heading = f"{work.world.title_of(step.venue)} has these for your {step.label}:"
    footer = "Picking one shows its card, and books nothing."
    mode = step.venue.mode if step.venue else None
    return Message(kind=Kind.OPTIONS, body=lines(heading, *listed), mode=mode, footer=footer, actions=tuple(picks))


def _quote(work: Work, state: UserState, step: Step) -> Message:
    offers = step.offers[:OPTIONS_SHOWN]
    expiry = min((offer.expires_at for offer in offers if offer.expires_at), default=None)
    holds = "No price is guaranteed."
    if expiry:
        minutes = max(round((expiry - work.now).total_seconds() / 60), 1)
        holds = f"These prices hold for {minutes} min, until {describe_time(expiry, state.chat.local_zone)}."
    values = cards.value_rows(work.world.fields(step.domain), step.values, work.now)
    return Message(
        kind=Kind.TEXT,
        title=f"{work.world.title_of(step.venue)}'s prices",
        mode=step.venue.mode if step.venue else None,
        rows=(*values, *(Row(label=offer.title, text=_in_brief(offer)) for offer in offers)),
        footer=f"{holds} Nothing is booked or reserved.",
    )


def _in_brief(offer: Offer) -> str:
    price = str(offer.price) if offer.price else "price unknown"
    return " · ".join((price, *(f"{term.label}: {term.text}" for term in offer.terms + offer.notes)))
