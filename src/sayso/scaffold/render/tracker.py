"""What is and is not booked, as a tracker: for one trip, for all that is open, or for the latest plans."""

from collections.abc import Collection, Container, Iterable, Iterator

from sayso.core import costs
from sayso.core.lifecycle import State
from sayso.core.message_parts import Standing, TrackedStep, Tracker
from sayso.core.messages import Message, plan_of
from sayso.core.plans import Plan, Step
from sayso.core.proposal import BOOK, CANCEL
from sayso.core.request import places_in
from sayso.core.standing import standing_of
from sayso.core.state import UserState
from sayso.kit import Term
from sayso.reports.plans import reference_of
from sayso.scaffold.render.text import capitalised, lines, some

NOTHING_BOOKED = "Nothing is booked right now."
_NOTHING_OPEN = "I am following no booking right now. An outside tool has acted only where you have my receipt."
_BEFORE_A_REFUND = ", before any refund on the booking that is replaced"
_MOST_OPEN_STEPS = 5


def of_trip(state: UserState, step: Step) -> Tracker | None:
    """Track the plan that a step is part of, if it has others, with its running total."""
    steps = state.plans[plan_of(step.id)].steps.values()
    replaced = {it.request.replaces for it in steps if it.booking}
    parts = [it for it in steps if not it.ending or (it.booking and it.id not in replaced)]
    if sum(it.request.replaces is None for it in steps if it.booking or not it.ending) < 2:
        return None
    # A replacement is a note on its booking, until its own turn comes.
    waiting = {it.id for it in parts if it.unbooked and it.request.replaces and it.id != step.id}
    to_replace = {it.request.replaces for it in parts if it.unbooked}
    shown = (_tracked(it).but(note=_to_come(it, it.id in to_replace)) for it in parts if it.id not in waiting)
    return Tracker(title=f"Your {trip_or_plan(steps)}", steps=tuple(shown), totals=tuple(_totals(steps, step)))


def trip_or_plan(steps: Collection[Step]) -> str:
    """Say what to call some steps together. Visits to businesses and outside tools alone make no trip."""
    visits = {it.domain for it in steps if it.seller or any(offer.seller for offer in it.search.offers)}
    return "plan" if all(it.domain in visits or it.is_a_tool_call for it in steps) else "trip"


def with_what_stands(message: Message, state: UserState) -> Message:
    """State beneath a message what is and is not booked, whatever anyone has just said."""
    steps = [step for step in state.open_steps() if not step.incidental]
    if not steps:
        return message.but(
            footer=lines(message.footer, _NOTHING_OPEN if state.chat.has_called_tools else NOTHING_BOOKED)
        )
    newest = sorted(steps, key=lambda step: step.seq)[-_MOST_OPEN_STEPS:]
    shown = tuple(_tracked(step) for step in steps if step in newest)
    return message.but(tracker=Tracker(title="Where things stand", steps=shown, left_out=len(steps) - len(shown)))


def with_what_is_new(message: Message, state: UserState, drawn: Container[str] = ()) -> Message:
    """State what stands in full only if some of it is in doubt, or has moved since the user wrote.

    Otherwise one line says that nothing has happened, since a model may have said that it has. The steps in `drawn`
    are about to get messages of their own.
    """
    steps = [step for step in state.open_steps() if not step.incidental]
    asked_in = state.chat.turn.message if state.chat.turn else 0
    has_moved = any(step.seq > asked_in and step.id not in drawn for step in steps)
    if not steps or has_moved or any(step.attempt or step.tracking.silence for step in steps):
        return with_what_stands(message, state)
    waiting = [step.label for step in steps if step.unbooked and step.id not in drawn]
    not_yet = f" Not booked yet: {some(waiting)}." if waiting else ""
    return message.but(footer=lines(message.footer, f"This reply does not make or change a booking.{not_yet}"))


def of_plans(plans: Iterable[Plan]) -> Tracker:
    steps = (_tracked(step).but(reference=reference_of(step)) for plan in plans for step in plan.steps.values())
    return Tracker(title="Your latest plans", steps=tuple(steps))


def placed(step: Step) -> str:
    """Return a step's label, with the area of a place to stay at, since its name alone may be that of several."""
    offer, area = step.picked, next(iter(places_in(step.request.values)), None)
    is_picked = step.booking or step.attempt or step.proposal
    if not (is_picked and area and offer and offer.where) or offer.seller:
        return step.label  # which names the area itself until a place is picked
    return f"{step.label}, near {str(area).partition(',')[0]}"


def _tracked(step: Step) -> TrackedStep:
    spent = costs.of_steps([step])
    cost = str(spent.total) if spent.total.amounts and spent.total else ""
    if step.ending and not step.stands:
        sums = {"lost": spent.lost, "in credit": spent.credit}
        cost = ", ".join(f"{amount} {what}" for what, amount in sums.items() if amount)
        if spent.lost.has_unknown and not any(it.amount for it in spent.paid.amounts):
            cost = "any fee is unknown"
    title = capitalised(placed(step))
    if step.purchase.users_word and not step.is_from_elsewhere:  # whose label says so
        title += ", on your word"
    standing = Standing.AWAITING if _is_a_queued_call(step) else standing_of(step)  # a call is never "booked"
    return TrackedStep(title=title, standing=standing, cost=cost)


def _is_a_queued_call(step: Step) -> bool:
    return step.is_a_tool_call and step.state is State.QUEUED


def _to_come(step: Step, is_being_replaced: bool) -> str:
    if _is_a_queued_call(step):
        return "on a later card of its own"
    if step.proposal and step.proposal.operation == CANCEL:
        return "to be cancelled if you confirm"
    is_changing = step.booking and step.is_changing and not step.attempt
    if is_being_replaced:
        return "to be replaced if you confirm"
    return "to be changed if you confirm" if is_changing else ""


def _totals(steps: Collection[Step], step: Step) -> Iterator[Term]:
    """Yield what the trip has cost, and what it will have if this step's card is confirmed.

    What comes back from a booking that is replaced is known only on the card that cancels it, so it is counted then.
    """
    steps = [it for it in steps if not it.is_a_tool_call]
    so_far = costs.of_steps(steps).total
    if not any(it.amount for it in so_far.amounts):
        return
    replaced = {it.request.replaces for it in steps if it.stands}
    is_paid_twice = any(it.id in replaced and it.stands for it in steps)
    yield Term(label="Total so far", text=f"{so_far}{_BEFORE_A_REFUND if is_paid_twice else ''}")
    if (card := step.proposal) is None or step.is_a_tool_call:
        return
    if card.operation == BOOK:
        is_paid_twice |= any(it.id == step.request.replaces and it.stands for it in steps)
        total = so_far.plus(costs.all_in(card.offer))
        yield Term(label="With this one", text=f"{total}{_BEFORE_A_REFUND if is_paid_twice else ''}")
    elif card.operation == CANCEL:
        others = costs.of_steps(it for it in steps if it.id != step.id).total
        total = others.plus(costs.if_cancelled([(step, card.offer)]).total)
        if not total.has_unknown:
            yield Term(label="Once this is cancelled", text=str(total))
