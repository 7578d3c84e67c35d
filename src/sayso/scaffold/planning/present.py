"""Puts a step in front of the user, one at a time, and says what else is waiting."""

from collections.abc import Iterator
from datetime import datetime

from sayso.core import entries as facts
from sayso.core import notices
from sayso.core.conversation import IDLE_LIMIT
from sayso.core.lifecycle import State
from sayso.core.messages import Kind, Message
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal, Inquiry
from sayso.core.state import UserState
from sayso.scaffold.planning import caps, revisions, transitions
from sayso.scaffold.planning.profile import edits
from sayso.scaffold.render import cards, steps
from sayso.scaffold.render.steps import about, lines
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction


def show(work: UnitOfWork, step_id: str, lead: str = "", *, prompted: bool = True, returned: bool = False) -> None:
    with work.edit() as tx:
        show_in(work, tx, step_id, lead, prompted=prompted, returned=returned)


def show_in(
    work: UnitOfWork, tx: Transaction, step_id: str, lead: str = "", *, prompted: bool = True, returned: bool = False
) -> None:
    step = tx.state.step(step_id)
    if step is None or step.ending:
        raise OvertakenError(step_id)
    message = steps.draw(work.deps, tx.state, step)
    if returned and message.card:
        message = cards.as_returned(message)
    if (old_booking := tx.state.replaced_by(step)) and not step.booking:
        cancelling = (
            "which I'll offer once this is booked" if step.proposal else "so ask me to if you no longer want it"
        )
        stands = f"This is a new booking. Your {old_booking.label} stands until you cancel it, {cancelling}."
        terms = (old_booking.purchase.offer and old_booking.purchase.offer.cancellation) or "unknown"
        fee = f"Cancelling that one: {terms.rstrip('.')}." if step.proposal else ""
        message = message.but(footer=lines(stands, fee, message.footer))
    message = message.but(footer=lines(*_cap_warnings(work, tx, step), steps.other_clock(step), message.footer))
    lead, old, new = lines(lead, *map(steps.news, step.follow_up.news)), step.history.previous, step.proposal
    # Another provider's card stands alone: some forbid showing their prices beside a rival's.
    if old and new and (old.operation, old.venue.provider) == (new.operation, new.venue.provider) and not new.edit:
        lead = lines(lead, cards.what_changed(work.deps, step, old, new))
    if message.asks and (others := [other.label for other in waiting(tx.state, tx.now) if other.id != step.id]):
        also = f"Also waiting, and not answered by this: {steps.some(others)}."
        message = message.but(footer=lines(message.footer, also))
    message = message.but(footer=lines(steps.plan_standing(tx.state, step), message.footer))
    work.send(tx, about(step, message.but(body=lines(lead, message.body))), prompted=prompted)
    if step.request.goal is Goal.QUOTE and not step.request.questions and not step.search.setback:
        close_quote(tx, step)


def _cap_warnings(work: UnitOfWork, tx: Transaction, step: Step) -> Iterator[str]:
    """Where there is no card to show them: on a hand-off, and on prices, for the lowest that would pass a cap."""
    if step.hand_off and step.state is not State.REPORTED:  # we cannot stop them, but can say so
        offers = [step.hand_off]
    elif step.request.goal is Goal.QUOTE and not (step.request.questions or step.search.setback):
        priced = (offer for offer in step.search.offers[: steps.OPTIONS_SHOWN] if offer.price)
        offers = sorted(priced, key=lambda offer: offer.price.high.amount if offer.price else 0)
    else:
        return
    for offer in offers:
        if over := [check.text for check in caps.checks(work, tx, step, BOOK, offer) if check.over]:
            which = "" if step.hand_off else f" with {offer.title}{' or anything dearer' * (offer is not offers[-1])}"
            yield from (f"Mind your cap{which}. {text}." for text in over)
            return


def close_quote(tx: Transaction, step: Step) -> None:
    """Its request is kept, for a booking to start from."""
    inquiry = Inquiry(domain=step.domain, given=step.request.given)
    tx.append(facts.SessionChanged(session=tx.state.chat.session.but(inquiry=inquiry)))
    transitions.drop(tx, step, "only a price was asked for")


async def show_again(work: UnitOfWork, step: Step, lead: str = "", *, anew: bool = False) -> None:
    """As a card that the user did not just ask for. It is proposed anew if it has expired."""
    proposal = step.proposal
    expired = proposal is not None and proposal.expires_at <= work.now
    if proposal and (expired or anew):
        with work.edit_step(step) as tx:
            transitions.void(tx, step.id, "it expired" if expired else "the user's rules or spending had changed")
            if proposal.edit:
                edits.propose_again(work, tx, step, proposal.edit)
        if not proposal.edit:
            await revisions.renew(work, work.step(step.id), proposal.operation)
        lead = lines(lead, "The last card expired, so here is a fresh one." * expired)
    show(work, step.id, lead, prompted=False, returned=step.follow_up.shown > 0)


def notify(work: UnitOfWork, tx: Transaction, step: Step, text: str, *, urgent: bool = False) -> None:
    """Send a notice, or hold it behind a fresh card. One that answers what the user wrote after that card is sent."""
    notice, focus = about(step, Message(kind=Kind.NOTICE, body=text)), tx.state.chat.focus
    is_asked_for = work.message is not None and focus is not None and work.message > focus.seq
    if not is_asked_for and (until := notices.held_until(tx.state, tx.now, urgent=urgent)):
        tx.append(facts.Held(message=notice, until=until))
    else:
        work.send(tx, notice)


def waiting(state: UserState, now: datetime) -> Iterator[Step]:
    """Steps that recently asked the user something, and have had no answer."""
    recent = (
        it
        for it in state.open_steps()
        if (now - it.moved_at < IDLE_LIMIT or not it.follow_up.shown) and it.request.goal is not Goal.QUOTE
    )
    return (
        step
        for step in recent
        if step.proposal
        or step.request.questions
        or ((step.search.offers or step.hand_off) and not step.follow_up.shown)
    )
