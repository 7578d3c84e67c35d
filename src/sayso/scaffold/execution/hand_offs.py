"""A hand-off: the user books it themselves, tells us how it went, and we keep their word for it."""

from datetime import datetime

from sayso.core import entries as facts
from sayso.core import itinerary
from sayso.core.plans import Step
from sayso.core.proposal import BOOK
from sayso.core.request import Given, Question
from sayso.kit import Booking, Failure, Money, Occasion, Offer, Stage, When, Window
from sayso.resolve import amounts
from sayso.scaffold import fields
from sayso.scaffold.execution import settlement
from sayso.scaffold.planning import present, search
from sayso.scaffold.planning.revisions import Changes
from sayso.scaffold.render import labels
from sayso.scaffold.render.news import Remark
from sayso.scaffold.render.questions import BOOKED_FOR, COST, COST_UNKNOWN, Doubt, ask, for_the_cost
from sayso.scaffold.unit_of_work import UnitOfWork
from sayso.store import Transaction

PARTICULARS = (BOOKED_FOR.name, COST)


async def report(work: UnitOfWork, step: Step, *, booked: bool) -> None:
    if booked:
        await work.log_step(step, facts.Reported(step=step.id))
        await take_particulars(work, work.step(step.id), {})
    else:
        await work.log_step(step, step.set_back(BOOK, Failure.UNAVAILABLE, Remark.ACKNOWLEDGED.value))
    if work.step(step.id).unbooked:
        await work.edit(present.show, step.id)


async def keep_particulars(work: UnitOfWork, step: Step, offer: Offer, changes: Changes) -> None:
    """Keep a time or cost that is given before the user has pressed "I booked it", which no model can do for them."""
    revised = step.with_request(given=_with_particulars(step, changes)).as_revised()
    await work.log_step(step, revised, facts.HandedOff(step=step.id, offer=offer))


async def take_particulars(work: UnitOfWork, step: Step, changes: Changes) -> None:
    """Take when it is for and what it costs. Once both are known, it counts as booked on the user's word."""
    if (offer := step.hand_off) is None:
        return
    given = _with_particulars(step, changes)
    when, questions = await _time(work, step, given.get(BOOKED_FOR.name, Given()))
    if isinstance(cost := _cost(work, offer, given.get(COST)), Question):
        questions, cost = (*questions, cost), None
    revised, domain = step.with_request(given=given, questions=questions), work.deps.domains.get(step.domain)
    if when and when.at and offer.seller and domain:
        revised = revised.but(label=labels.of_visit(domain, step.request.values, offer.seller, when))
    booking = _booking(step, offer, when, cost, work.now) if when and not questions else None
    await work.edit_step(_log_particulars, step, revised.as_revised(), booking)


def remind(work: UnitOfWork, tx: Transaction, step: Step) -> None:
    tx.append(facts.Reminded(step=step.id))
    if step.hand_off:
        present.show(work, tx, step.id, Remark.NOT_HEARD_BACK.value, prompted=False)
    elif step.booking and step.booking.starts_at and step.booking.starts_at > tx.now:
        present.notify(work, tx, step, Remark.REMINDER.about(step))


def _log_particulars(
    work: UnitOfWork, tx: Transaction, step: Step, revised: facts.Revised, booking: Booking | None
) -> None:
    tx.append(revised)
    if booking:
        settlement.self_booked(work, tx, step, booking)


def _with_particulars(step: Step, changes: Changes) -> dict[str, Given]:
    return fields.merge(step.request.given, {name: it for name, it in changes.items() if name in PARTICULARS})


async def _time(work: UnitOfWork, step: Step, said: Given) -> tuple[When | None, tuple[Question, ...]]:
    values = [item.value for item in step.request.values.values()]
    asked_for = next((value for value in values if isinstance(value, When)), None)
    if asked_for and said == Given():
        return asked_for, ()
    named = [When(at=it.around, zone=it.zone) for it in values if isinstance(it, Window) and it.around]
    if named and said == Given():  # they may have had to take another, so it is only offered
        return None, (ask(BOOKED_FOR, Doubt.MISSING, options=named),)
    days = (value for value in values if isinstance(value, Window) and (value.is_whole_day or value.around))
    context = search.context_of(work, resolved=dict(step.request.values))
    reading = await fields.read(BOOKED_FOR, said.but(earlier=said.earlier or next(days, asked_for)), context)
    return reading.value if isinstance(reading.value, When) else None, reading.questions


def _cost(work: UnitOfWork, offer: Offer, given: Given | None) -> Money | Question | None:
    if given is None:
        return offer.price.high if offer.price else for_the_cost()
    if given.words.casefold() in (COST_UNKNOWN.casefold(), "unknown"):
        return None
    usual = amounts.currency_in(work.state.chat.local_zone)
    try:
        cost = amounts.read_amount("0" if given.words.casefold() in amounts.NOTHING else given.words, usual)
    except ValueError as error:
        return for_the_cost(str(error))
    return cost if cost.amount >= 0 else for_the_cost()


def _booking(step: Step, offer: Offer, when: When, cost: Money | None, now: datetime) -> Booking:
    start = when.at or now
    planned = itinerary.of_offer(offer, step.request.values, now)
    occasion = planned[0] if planned else Occasion(starts_at=start, ends_at=start, zone=when.zone)
    occasion = occasion.but(starts_at=start, ends_at=start + (offer.journey or itinerary.USUAL_LENGTH))
    if offer.where:
        occasion = occasion.but(origin=offer.where, destination=offer.where)
    booking = settlement.on_their_word(Stage.BOOKED, Remark.SELF_BOOKED.value)
    return booking.but(itinerary=(occasion,), starts_at=start, over_at=occasion.ends_at, charged=cost)
