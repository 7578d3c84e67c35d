"""Puts a step, or news of one, in front of the user. It calls no provider."""

from sayso.core import entries as facts
from sayso.core import notices
from sayso.core.lifecycle import State
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Goal, Inquiry
from sayso.scaffold.planning import caps, transitions
from sayso.scaffold.render import cards, news, options, steps
from sayso.scaffold.render.caps import warning
from sayso.scaffold.render.text import about, lines, notice
from sayso.scaffold.unit_of_work import OvertakenError, UnitOfWork
from sayso.store import Transaction


def show(
    work: UnitOfWork,
    tx: Transaction,
    step_id: str,
    lead: str = "",
    *,
    prompted: bool = True,
    returned: bool = False,
    in_full: bool = False,
) -> None:
    """Send the step as it now stands, after the lead and any news of it that the user has yet to be told."""
    step = tx.state.step(step_id)
    if step is None or step.ending:
        raise OvertakenError(step_id)
    message = steps.draw(work.deps, tx.state, step, in_full=in_full)
    if returned and message.card:
        message = cards.as_returned(message)
    message = steps.in_context(work.deps, tx.state, step, message, _cap_warnings(work, tx, step))
    body = lines(lead, *map(news.untold, step.follow_up.news), message.body)
    work.send(tx, message.but(body=body), prompted=prompted)
    if _is_a_price_list(step):
        close_quote(tx, step)


async def volunteer(work: UnitOfWork, step_id: str, lead: str = "") -> None:
    """Show a step that the user did not just ask for."""
    await work.edit(show, step_id, lead, prompted=False)


def show_if_untold(work: UnitOfWork, tx: Transaction, step_id: str) -> None:
    if (step := tx.state.step(step_id)) and step.follow_up.events:
        show(work, tx, step_id, prompted=False)


def log_and_show(work: UnitOfWork, tx: Transaction, step: Step, fact: facts.StepFact) -> None:
    """Move a step, and show the user where that leaves it."""
    tx.append(fact)
    show(work, tx, step.id, prompted=False)


def notify(work: UnitOfWork, tx: Transaction, step: Step, text: str, *, urgent: bool = False) -> None:
    """Send a notice, or hold it behind a fresh card. One that answers what the user wrote after that card is sent."""
    message, focus = about(step, notice(text)), tx.state.chat.focus
    is_asked_for = work.message is not None and focus is not None and work.message > focus.seq
    if not is_asked_for and (until := notices.held_until(tx.state, tx.now, urgent=urgent)):
        tx.append(facts.Held(message=message, until=until))
    else:
        work.send(tx, message)


def close_quote(tx: Transaction, step: Step) -> None:
    """End a step that only asked for prices. Its request is kept in the session, for a booking to start from."""
    inquiry = Inquiry(domain=step.domain, given=step.request.given)
    tx.append(facts.SessionChanged(session=tx.state.chat.session.but(inquiry=inquiry)))
    transitions.drop(tx, step, "only a price was asked for")


def _is_a_price_list(step: Step) -> bool:
    return step.request.goal is Goal.QUOTE and not (step.request.questions or step.search.setback)


def _cap_warnings(work: UnitOfWork, tx: Transaction, step: Step) -> list[str]:
    """Warn of caps where there is no card to show them: on a hand-off, or for the lowest price that would pass one."""
    offers = []
    if step.hand_off and step.state is not State.REPORTED:  # we cannot stop them, but can say so
        offers = [step.hand_off]
    elif _is_a_price_list(step):
        priced = (offer for offer in step.search.offers[: options.OPTIONS_SHOWN] if offer.price)
        offers = sorted(priced, key=lambda offer: offer.price.high.amount if offer.price else 0)
    for offer in offers:
        if over := [check for check in caps.checks(work, tx, step, BOOK, offer) if check.over]:
            return [warning(it, None if step.hand_off else offer, or_dearer=offer is not offers[-1]) for it in over]
    return []
