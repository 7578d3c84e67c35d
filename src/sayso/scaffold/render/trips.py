"""A trip as a whole: what changing or cancelling all of it will cost, and where it stands after a no."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sayso.core import costs, offers, stays
from sayso.core.costs import Cost, Sum
from sayso.core.message_parts import Row, Section
from sayso.core.messages import Kind, Message, plan_of
from sayso.core.plans import Step
from sayso.core.proposal import CANCEL, Proposal
from sayso.core.state import UserState
from sayso.kit import Mode, Offer, describe_day, describe_time
from sayso.scaffold.render import tracker
from sayso.scaffold.render.text import capitalised, lines, listed, plain

_UNKNOWN = Sum(has_unknown=True)


class Part(NamedTuple):
    """One booking of a trip, and what is to become of it."""

    booking: Step
    change: Step | None = None
    """The booking itself, or the step that is to replace it. It has a setback if the provider offered nothing."""
    cancellation: Offer | None = None
    """The terms on which it would be cancelled, with or without a replacement."""
    follows: bool = False
    """It has no change of its own yet, but is linked to a booking that has."""

    @property
    def is_cancelled(self) -> bool:
        return self.change == self.booking and self.cancellation is not None

    @property
    def offer(self) -> Offer | None:
        """Return the offer on its card or, where the user has yet to pick one, the cheapest."""
        if self.change is None or self.change.request.questions:
            return None
        return self.change.proposal.offer if self.change.proposal else offers.cheapest(self.change)


def cost_of_changing(parts: Sequence[Part], lead: str = "") -> Message:
    """Give a row for each booking, and the total, before the first of their cards."""
    changing = [part for part in parts if part.change or part.follows]
    only_cancels = all(part.change.search.operation == CANCEL for part in parts if part.change)
    total = _cancellation_total(changing) if only_cancels else _change_total(changing)
    modes = {part.booking.venue.mode for part in changing if part.booking.venue}
    whole = tracker.trip_or_plan([part.booking for part in parts])
    return Message(
        kind=Kind.TEXT,
        body=lead,
        title=f"What {'cancelling' if only_cancels else 'changing'} your {whole} will cost",
        mode=None if Mode.LIVE in modes else next(iter(modes), None),
        rows=(*map(_row, parts), total),
        warnings=tuple(warning for part in parts for warning in _gone_without(part)),
        footer="Nothing happens until you confirm it. I'll show one card at a time, each with its exact terms.",
    )


def _gone_without(part: Part) -> Iterator[str]:
    """Say what a change would lose that no price shows."""
    for name, reason in part.offer.unmet.items() if part.offer else ():
        yield f"Your {part.booking.noun} would go without the {name.replace('_', ' ')}. {reason}"


def _row(part: Part) -> Row:
    booking, change, offer = part.booking, part.change, part.offer
    row = Row(label=capitalised(booking.noun), text="Stays as it is", note=tracker.placed(booking))
    if booking.purchase.users_word:
        label = "Booked elsewhere" if booking.is_from_elsewhere else row.label
        return row.but(label=label, text="Left to you, and not in the total")
    if part.follows:
        return row.but(text="Follows the rest, so I'll price it then")
    if change is None:
        return row
    if setback := change.search.setback:
        return row.but(text=setback.rstrip("."))
    if part.is_cancelled and part.cancellation:
        return row.but(text=_refund_and_loss(costs.if_cancelled([(booking, part.cancellation)])))
    wanted = change.request.amendment.label if change.request.amendment else tracker.placed(change)
    if offer is None:
        return row.but(text="I can't price it yet", note=wanted)
    notes = [wanted, *([] if change.proposal else ["the cheapest of those you can pick from"])]
    notes += _replacing(part, offer) if change != booking else ()
    return row.but(text=_more_or_less(_difference(part)), note="; ".join(notes))


def _replacing(part: Part, offer: Offer) -> list[str]:
    old = "I can't tell what cancelling the old one costs"
    if part.cancellation:
        lost = costs.if_cancelled([(part.booking, part.cancellation)]).lost
        old = f"cancelling the old one loses {lost}" if lost else "the old one is free to cancel"
    price = costs.all_in(offer)
    return ["a new booking" + (f" for {price}" if price else ""), old]


def _refund_and_loss(cost: Cost) -> str:
    if not _is_known(cost):
        return "Not known: its provider does not say what you would lose"
    named = {"back": cost.refunded, "in credit": cost.credit, "lost": cost.lost}
    return capitalised(", ".join(f"{amount} {name}" for name, amount in named.items() if amount) or "costs nothing")


def _is_known(cost: Cost) -> bool:
    return not any(it.has_unknown for it in (cost.refunded, cost.credit, cost.lost))


def _difference(part: Part) -> Sum:
    """Work out how much more the trip will have cost once this part is changed."""
    booking, offer = part.booking, part.offer
    if offer is None:
        return _UNKNOWN
    if part.change == booking and not part.is_cancelled:
        refunds = [offer.refund.amount] if offer.refund and offer.refund.cash else []
        return costs.all_in(offer).minus(Sum.of(refunds))
    added = Sum() if part.is_cancelled else costs.all_in(offer)
    if part.cancellation is None:
        return added.plus(_UNKNOWN)
    after = costs.if_cancelled([(booking, part.cancellation)]).total
    return added.plus(after).minus(costs.of_steps([booking]).total)


def _more_or_less(difference: Sum) -> str:
    amounts = (it for it in difference.amounts if it.amount)
    known = [f"{it.but(amount=abs(it.amount))} {'more' if it.amount > 0 else 'less'}" for it in amounts]
    if not known:
        return "Not known yet" if difference.has_unknown else "Nothing more"
    return listed(known) + (", besides what is not known yet" if difference.has_unknown else "")


def _change_total(parts: Sequence[Part]) -> Row:
    total = Sum()
    for part in parts:
        total = total.plus(_difference(part))
    # A new booking is priced afresh when its turn comes, and a list has yet to be picked from.
    is_exact = all(part.change == part.booking and part.booking.proposal for part in parts)
    label = "Total" if is_exact and not total.has_unknown else "Estimated total"
    return Row(label=label, text=_more_or_less(total), section=Section.TOTAL)


def _cancellation_total(parts: Sequence[Part]) -> Row:
    quoted = [(part.booking, part.cancellation) for part in parts if part.cancellation]
    known = [it for it in quoted if _is_known(costs.if_cancelled([it]))]
    text = _refund_and_loss(costs.if_cancelled(known))
    if len(known) == len(parts):
        return Row(label="Total", text=text, section=Section.TOTAL)
    text = f"{text}, besides what is not known" if known else "Not known"
    return Row(label="Estimated total", text=text, section=Section.TOTAL)


def after_a_no(state: UserState, booking: Step, said: str, left: Iterable[Step]) -> Message:
    """Add to the answer to a no what else is left as it is, how the trip stands, and any nights that it now wastes."""
    names = [f"your {step.label}" for step in left]
    also = f"I've also left {listed(names)} as booked." if names else ""
    booked = (step for step in state.plans[plan_of(booking.id)].steps.values() if step.booking and not step.ending)
    settled = (step for step in booked if not any(it.request.replaces == step.id for it in state.open_steps()))
    warnings = tuple(misfit(it) for step in settled for it in stays.misfits(state, step))
    return plain(lines(said, also), booking).but(tracker=tracker.of_trip(state, booking), warnings=warnings)


def cautions(state: UserState, step: Step, proposal: Proposal) -> list[str]:
    """Warn that a card differs from the booking that it replaces, or would leave nights that fit no journey."""
    old = state.replaced_by(step) if step.unbooked else None
    misfits = stays.misfits_if_booked(state, step, proposal.values, proposal.offer)
    return [*(_not_as_booked(old, proposal.offer) if old else ()), *map(misfit, misfits)]


def _not_as_booked(old: Step, offer: Offer) -> tuple[str, ...]:
    """Say how a replacement at the same place differs from the booking, where the same thing is not to be had."""
    booked = old.purchase.offer
    if not (booked and booked.where) or booked.seller or str(booked.where) != str(offer.where):
        return ()
    if booked.key == offer.key:
        return ()
    if booked.title != offer.title:
        return (f"This is at the same place, but is not what you have booked, which is: {booked.title}.",)
    now = {term.label: term.text for term in offer.terms}
    first = next((term for term in booked.terms if now.get(term.label, term.text) != term.text), None)
    differs = (
        f" {first.label}: {now[first.label].rstrip('.')}, where you have {first.text.rstrip('.')}." if first else ""
    )
    return (f"This is at the same place, but is not the same as what you have booked.{differs}",)


def misfit(crossing: stays.Crossing) -> str:
    stay, leg, day = crossing.stay.step, crossing.leg.occasion, describe_day(crossing.stay.days[crossing.field])
    if crossing.arrives:
        return f"Your {stay.noun} starts on {day}, but you don't arrive until {describe_time(leg.local_end)}."
    return f"Your {stay.noun} runs until {day}, but you leave on {describe_time(leg.local_start)}."


def not_shifted(step: Step) -> str:
    if step.purchase.users_word:
        return f"I can't move your {step.label}. If you do, tell me its new time."
    if step.booking:
        return f"I can't move your {step.label} now, so it stays as it is."
    return f"I've left your {step.label} as it is. To move it, tell me its new time."
