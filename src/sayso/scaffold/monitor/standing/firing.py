"""What watches and repeats share: opening a step, bringing it up, and telling the user without waking them."""

from sayso.core import entries as facts
from sayso.core import notices, offers
from sayso.core.messages import plan_of
from sayso.core.plans import Step, StepRequest
from sayso.core.proposal import BOOK
from sayso.core.standing_requests.kinds import Repeat, Watch
from sayso.scaffold.planning import present, revisions, search, transitions
from sayso.scaffold.render import labels
from sayso.scaffold.render.standing import words
from sayso.scaffold.render.text import notice
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction


def open_step(work: UnitOfWork, tx: Transaction, saved: Watch | Repeat, request: StepRequest) -> str:
    """Add a step with this request: to a plan of its own, or beside the booking that it would replace."""
    plan_id = request.replaces and plan_of(request.replaces)
    step_id = transitions.add(work, tx, saved.domain, words.intent_of(saved), plan_id)
    step = tx.state.plans[plan_of(step_id)].steps[step_id].but(request=request)
    provider = search.provider_for(work, step)
    tx.append(step.but(venue=provider.venue, label=labels.of_request(provider.adapter, request.values)).as_revised())
    return step_id


async def bring_up(work: UnitOfWork, step: Step) -> None:
    """Search afresh for what has fired, and show its card. Whoever comes second says nothing."""
    if amendment := step.request.amendment:
        await revisions.amend(work, step, amendment.operation, {})
    else:
        await revisions.renew(work, step, BOOK)
    step = work.step(step.id)
    repeat = work.state.chat.profile.standing.get(step.repeat or "")
    if isinstance(repeat, Repeat) and not (step.hand_off or step.request.questions):
        offer = offers.nearest_in_time(step, repeat.like)
        if offer and (step.proposal is None or (repeat.like and step.proposal.offer.key != offer.key)):
            await revisions.pick(work, step, BOOK, offer.key, by_user=False)
    await work.edit(present.show_if_untold, step.id)


def tell(work: UnitOfWork, tx: Transaction, text: str) -> None:
    """Send a notice that can wait for the morning, or behind a card."""
    until = notices.quiet_until(tx.state.chat, tx.now) or notices.held_until(tx.state, tx.now, urgent=False)
    if until:
        tx.append(facts.Held(message=notice(text), until=until))
    else:
        work.send(tx, notice(text))


def end(work: UnitOfWork, tx: Transaction, request: Watch | Repeat, text: str) -> None:
    tx.append(facts.StandingEnded(request=request.id, reason=text))
    tell(work, tx, text)
